#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "json/value.hpp"

namespace weir::jsonschema {

/// A set of types of value, one bit each.
using Types = std::uint32_t;

namespace types {

constexpr Types bit(json::Kind kind, bool plain_integer = false) {
  return Types{1} << (std::to_underlying(kind) | (plain_integer ? 8U : 0U));
}

inline constexpr Types null = bit(json::Kind::null);
inline constexpr Types boolean = bit(json::Kind::boolean);
inline constexpr Types string = bit(json::Kind::string);
inline constexpr Types array = bit(json::Kind::array);
inline constexpr Types object = bit(json::Kind::object);
/// Written without a fraction or an exponent: the integers of draft 4.
inline constexpr Types plain_integer = bit(json::Kind::number, true);
/// Such as 1.0 and 1e3. It takes arithmetic to tell, so of() never gives it.
inline constexpr Types other_integer = plain_integer << 1U;
inline constexpr Types integer = plain_integer | other_integer;
inline constexpr Types number = integer | bit(json::Kind::number);
inline constexpr Types all = null | boolean | string | array | object | number;

[[gnu::always_inline]] inline Types of(json::Value value) {
  return bit(value.kind(), value.is_plain_integer());
}

/// Wider types come before the ones they include.
inline constexpr auto names = std::to_array<std::pair<std::string_view, Types>>({
    {"object", object},
    {"array", array},
    {"string", string},
    {"number", number},
    {"integer", integer},
    {"boolean", boolean},
    {"null", null},
});

/// Zero if there is no type of that name.
constexpr Types named(std::string_view name) {
  for (const auto& [known, set] : names) {
    if (name == known) return set;
  }
  return 0;
}

}  // namespace types
}  // namespace weir::jsonschema
