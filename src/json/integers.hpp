#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "json/value.hpp"

namespace weir::json {

/// Reads a plain integer of up to sixteen digits, such as an id or a time in milliseconds. It may decline any
/// value, and Value::to_int64() then has the answer. That is slower, since GCC returns an optional through
/// memory.
[[gnu::always_inline]] inline bool read_usual_integer(Value value, std::int64_t& number) {
  constexpr std::size_t word = ShortNumber::max_size;
  if (!value.is_plain_integer()) return false;
  const std::string_view digits = value.text();
  if (value.node()->short_number != 0) {
    number = ShortNumber(digits.end(), digits.size()).value();
    return true;
  }
  if (digits.size() > 2 * word || digits.front() == '-') return false;
  if (digits.size() <= word) {
    number = 0;
    for (const char digit : digits) number = (number * 10) + (digit - '0');
    return true;
  }
  const std::size_t leading = digits.size() - word;
  std::uint64_t front = 0;
  std::memcpy(&front, digits.begin(), word);
  const auto moved = std::bit_cast<std::array<char, word>>(front << (8 * (word - leading)));
  number =
      (ShortNumber(moved.end(), leading).value() * 100'000'000) + ShortNumber(digits.end(), word).value();
  return true;
}

}  // namespace weir::json
