#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/arena.hpp"
#include "expr/comparer.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

namespace weir::functions {

enum class Extreme : std::uint8_t { least, greatest };

/// Gives every value of one type a place, as Java's collections do: -0.0 comes before 0.0, NaN after
/// every number, and NULL last. Nested values go part by part.
class TotalOrder {
 public:
  explicit TotalOrder(const Type& type);

  /// Values that hold maps must be canonical.
  std::weak_ordering operator()(Value left, Value right, Arena& arena) const;

  /// The same value, with the entries of each map in it sorted by key.
  Value canonical(Value value, Arena& arena) const {
    return has_map_ ? with_sorted_maps(value, arena) : value;
  }

  /// Among the values that are not NULL; NULL if there are none.
  Value find(Extreme extreme, std::span<const Value> values, Arena& arena) const;

  /// For each value, the position of the first that equals it. It sorts, since chosen data could make
  /// a hash table take quadratic time.
  std::span<const std::size_t> first_equals(std::span<const Value> values, Arena& arena) const;

 private:
  Value with_sorted_maps(Value value, Arena& arena) const;

  TypeKind kind_;
  bool has_map_;
  std::optional<expr::Comparer> scalar_;
  std::vector<TotalOrder> parts_;  // an element; a key and a value; or the fields
};

}  // namespace weir::functions
