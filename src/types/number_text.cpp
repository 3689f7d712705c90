#include "types/number_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.hpp"

namespace weir {
namespace {

constexpr std::int64_t saturated_exponent = 1'000'000'000'000'000;

/// Removes a sign, if there is one, and tells whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

/// For a number that is not zero.
bool is_below_one(const NumberParts& parts) {
  if (!parts.whole.empty()) return std::ssize(parts.whole) + parts.exponent <= 0;
  return parts.exponent <= static_cast<std::int64_t>(parts.fraction.find_first_not_of('0'));
}

}  // namespace

void append_double(std::string& out, double value) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : (value < 0 ? "-Infinity" : "Infinity");
    return;
  }
  const double size = std::abs(value);
  const bool plain = size == 0 || (size >= 1e-3 && size < 1e7);
  std::array<char, 32> buffer{};
  char* const first = buffer.data();
  const auto notation = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string_view text(first, std::to_chars(first, first + buffer.size(), value, notation).ptr);

  const std::string_view digits = text.substr(0, text.find('e'));
  out += digits;
  if (!digits.contains('.')) out += ".0";
  if (plain) return;
  std::string_view exponent = text.substr(digits.size() + 1);
  out += take_sign(exponent) ? "E-" : "E";
  out += exponent.substr(exponent.find_first_not_of('0'));
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && is_digit(text[1])) text.remove_prefix(1);
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<double> parse_double(std::string_view text) {
  text = trim(text);
  const std::optional<NumberParts> parts = split_number(text);
  const bool negative = take_sign(text);
  double value = 0;
  if (parts) {
    const std::errc error = std::from_chars(text.data(), text.data() + text.size(), value).ec;
    if (error != std::errc() && !is_below_one(*parts)) return std::nullopt;
  } else if (text == "Infinity") {
    value = std::numeric_limits<double>::infinity();
  } else if (text == "NaN") {
    return std::numeric_limits<double>::quiet_NaN();
  } else {
    return std::nullopt;
  }
  return negative ? -value : value;
}

std::optional<NumberParts> split_number(std::string_view text) {
  NumberParts parts;
  parts.negative = take_sign(text);
  parts.whole = take_digits(text);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    parts.fraction = take_digits(text);
  }
  if (parts.whole.empty() && parts.fraction.empty()) return std::nullopt;
  while (parts.whole.starts_with('0')) parts.whole.remove_prefix(1);

  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const bool negative = take_sign(text);
    const std::string_view digits = take_digits(text);
    if (digits.empty()) return std::nullopt;
    for (const char c : digits)
      parts.exponent = std::min(parts.exponent * 10 + (c - '0'), saturated_exponent);
    if (negative) parts.exponent = -parts.exponent;
  }
  if (!text.empty()) return std::nullopt;
  return parts;
}

}  // namespace weir
