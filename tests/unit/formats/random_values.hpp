#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.hpp"
#include "formats/common/coercion.hpp"
#include "types/decimal.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

namespace weir::formats {

/// Types, values and damaged bytes for property tests. A seed always gives the same ones.
class RandomValues {
 public:
  explicit RandomValues(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }

  /// Named F0, F1 and so on.
  std::vector<Field> fields(int depth) {
    std::vector<Field> made(1 + below(5));
    for (std::size_t i = 0; i < made.size(); ++i)
      made[i] = {.name = "F" + std::to_string(i), .type = type(depth)};
    return made;
  }

  Type type(int depth) {
    const auto last = static_cast<std::size_t>(depth > 0 ? TypeKind::structure : TypeKind::timestamp);
    switch (const auto kind = static_cast<TypeKind>(1 + below(last))) {
      case TypeKind::decimal: {
        const std::size_t precision = 1 + below(76);
        return Type::decimal(static_cast<int>(precision), static_cast<int>(below(precision + 1)));
      }
      case TypeKind::array: return Type::array(type(depth - 1));
      case TypeKind::map: return Type::map(Type(TypeKind::string), type(depth - 1));
      case TypeKind::structure: return Type::structure(fields(depth - 1));
      default: return Type(kind);
    }
  }

  /// Never NULL itself. Fields may be, and elements and a map's values too if `null_items`.
  Value value(const Type& of, Arena& arena, bool null_items = true) {
    switch (of.kind()) {
      case TypeKind::boolean: return Value::of_boolean(below(2) == 0);
      case TypeKind::double_precision: return Value::of_double(std::bit_cast<double>(engine_()));
      case TypeKind::decimal: return decimal(of).stored_in(arena);
      case TypeKind::string: return Value::of_text(arena.copy(text()));
      case TypeKind::bytes: return Value::of_text(arena.copy(mutated(text())));
      case TypeKind::array:
      case TypeKind::map:
      case TypeKind::structure: return nested(of, arena, null_items);
      default: {
        const IntegerRange range = range_of(of.kind());
        return Value::of_integer(
            std::clamp(static_cast<std::int64_t>(engine_()) >> below(64), range.min, range.max));
      }
    }
  }

  /// With a few bytes changed, added or taken out.
  std::string mutated(std::string_view original) {
    std::string bytes(original);
    for (std::size_t edits = 1 + below(3); edits > 0; --edits) {
      const std::size_t at = below(bytes.size() + 1);
      const auto byte = static_cast<char>(below(2) == 0 ? below(16) : below(256));
      const std::size_t removed = below(2);
      bytes.replace(at, removed, below(3), byte);
    }
    return bytes;
  }

 private:
  std::string text() {
    constexpr auto pieces = std::to_array<std::string_view>({"a", "plain text", "\"", "\n", "é", "€", "😀"});
    std::string made;
    for (std::size_t count = below(8); count > 0; --count) made += pieces[below(pieces.size())];
    return made;
  }

  Decimal decimal(const Type& of) {
    std::string digits = below(2) == 0 ? "-0" : "0";
    for (std::size_t count = below(of.precision() + 1); count > 0; --count)
      digits += static_cast<char>('0' + below(10));
    return *Decimal::parse(digits + "e-" + std::to_string(of.scale()));
  }

  Value nested(const Type& of, Arena& arena, bool null_items) {
    const bool is_struct = of.is(TypeKind::structure);
    const std::span<Value> items = arena.array<Value>(of.fields().size() * (is_struct ? 1 : below(4)));
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (of.is(TypeKind::map) && i % 2 == 0) {
        items[i] = Value::of_text(arena.copy(text() + std::to_string(i)));
      } else if ((!is_struct && !null_items) || below(5) != 0) {
        items[i] = value(of.fields()[i % of.fields().size()].type, arena, null_items);
      }
    }
    return Value::of_items(items);
  }

  std::mt19937_64 engine_;
};

/// Bit for bit, with a decimal's scale and a map's order.
inline bool are_identical(Value a, Value b, const Type& type) {
  if (a.is_null() || b.is_null()) return a.is_null() == b.is_null();
  if (type.is(TypeKind::string) || type.is(TypeKind::bytes)) return a.as_text() == b.as_text();
  if (type.is(TypeKind::decimal))
    return a.as_decimal() == b.as_decimal() && a.as_decimal().scale() == b.as_decimal().scale();
  if (type.is(TypeKind::double_precision))
    return std::bit_cast<std::uint64_t>(a.as_double()) == std::bit_cast<std::uint64_t>(b.as_double());
  if (!type.is_nested()) return a.as_integer() == b.as_integer();
  if (a.as_items().size() != b.as_items().size()) return false;
  for (std::size_t i = 0; i < a.as_items().size(); ++i) {
    if (!are_identical(a.as_items()[i], b.as_items()[i], type.fields()[i % type.fields().size()].type))
      return false;
  }
  return true;
}

}  // namespace weir::formats
