#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/arena.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

namespace weir::formats {

struct IntegerRange {
  std::int64_t min;
  std::int64_t max;
  [[nodiscard]] bool holds(std::int64_t number) const { return number >= min && number <= max; }
};

/// The values of a type that is held as an integer. For any other type, none.
IntegerRange range_of(TypeKind kind);

/// Reads text as a type that is not nested: digits as a number, RFC 3339 or a count as a time,
/// Base64 as BYTES. Gives NULL if it is not of that type. A STRING is the text itself, unchecked.
Value parse_scalar(std::string_view text, const Type& type, Arena& arena);

/// Carries values between a field of a schema and a column whose type differs. Neither is nested.
/// Nothing is rounded or cut, except to a DOUBLE.
class Coercion {
 public:
  /// Empty if no value of the one type has a counterpart in the other.
  static std::optional<Coercion> between(const Type& from, const Type& to);

  /// Whether every value stays as it is, so that there is no need to call.
  [[nodiscard]] bool is_identity() const { return rule_ == nullptr; }

  /// For a value that is not NULL. Gives NULL if it has no counterpart.
  Value operator()(Value value, Arena& arena) const {
    return rule_ == nullptr ? value : rule_(value, from_, to_, arena);
  }

  /// Why it gave NULL: `expected INT, found the BIGINT 3000000000`.
  [[nodiscard]] std::string describe_failure(Value value) const;

 private:
  using Rule = Value (*)(Value value, const Type& from, const Type& to, Arena& arena);

  Type from_;
  Type to_;
  Rule rule_ = nullptr;
};

}  // namespace weir::formats
