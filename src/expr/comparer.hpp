#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "base/arena.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

namespace weir::expr {

/// Compares values of one type with values of another, by a rule that is chosen once.
/// Numbers of any two types compare, and exactly unless one is a DOUBLE. So do DATE and TIMESTAMP.
/// Nested values compare part by part, and the fields of structs by name.
class Comparer {
 public:
  /// Empty if the types do not compare.
  static std::optional<Comparer> between(const Type& left, const Type& right);

  /// Neither is NULL. NaN is unordered, and so are nested values that differ. The arena is scratch.
  std::partial_ordering operator()(Value left, Value right, Arena& arena) const {
    if (scalar_ != nullptr) return scalar_(left, right);
    return same(left, right, arena) ? std::partial_ordering::equivalent : std::partial_ordering::unordered;
  }

  /// IS NOT DISTINCT FROM: NULL is the same as NULL, and NaN as NaN.
  bool same(Value left, Value right, Arena& arena) const;

 private:
  using Scalar = std::partial_ordering (*)(Value, Value);
  struct Part;

  bool add_part(const Type& left, const Type& right, std::size_t left_index = 0, std::size_t right_index = 0);
  bool add_fields(const Type& left, const Type& right);
  bool same_arrays(std::span<const Value> left, std::span<const Value> right, Arena& arena) const;
  bool same_maps(std::span<const Value> left, std::span<const Value> right, Arena& arena) const;
  bool same_structs(std::span<const Value> left, std::span<const Value> right, Arena& arena) const;

  Type left_;
  Type right_;
  Scalar scalar_ = nullptr;
  std::vector<Part> parts_;  // an element; a key and a value; or the fields
};

struct Comparer::Part {
  Comparer comparer;
  std::size_t left_index;  // of a field, or npos if only the other struct has it
  std::size_t right_index;
};

/// The places of a map's keys among its items, sorted by key and then by place. The key's type is
/// not nested.
std::span<std::size_t> sorted_keys(std::span<const Value> items, const Type& key, Arena& arena);

/// A map's items without the entries whose key comes again later. The key's type is not nested.
std::span<const Value> distinct_entries(std::span<const Value> items, const Type& key, Arena& arena);

}  // namespace weir::expr
