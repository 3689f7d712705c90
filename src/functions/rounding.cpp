#include "functions/rounding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <compare>
#include <string_view>
#include <utility>

#include "types/number_text.hpp"

namespace weir::functions {
namespace {

using NumberBuffer = std::array<char, 48>;

std::string_view scientific(std::int64_t digits, std::int64_t exponent, NumberBuffer& buffer) {
  return {buffer.data(), fmt::format_to(buffer.data(), "{}e{}", digits, exponent)};
}

/// For a number that loses digits which are not all zero, and how they compare with half a unit.
bool goes_away_from_zero(Towards direction, bool negative, std::strong_ordering against_half) {
  switch (direction) {
    case Towards::zero: return false;
    case Towards::floor: return negative;
    case Towards::ceiling: return !negative;
    case Towards::nearest: return negative ? std::is_gt(against_half) : std::is_gteq(against_half);
  }
  std::unreachable();
}

}  // namespace

std::optional<Decimal> rounded(const Decimal& number, std::int64_t places, Towards direction) {
  const int scale = number.scale();
  if (places >= scale) return number;
  NumberBuffer buffer{};
  // Either is empty if it is greater than any decimal.
  const std::optional<Decimal> unit = Decimal::parse(scientific(1, -places, buffer));
  const std::optional<Decimal> half = Decimal::parse(scientific(5, -places - 1, buffer));

  const Decimal lost = unit ? *number.remainder(*unit, scale) : number;
  if (lost.is_zero()) return number;
  const bool negative = number < Decimal();
  const std::optional<Decimal> cut = number.minus(lost, scale);
  const auto against_half = half ? (negative ? lost.negated() : lost) <=> *half : std::strong_ordering::less;
  if (!goes_away_from_zero(direction, negative, against_half)) return cut;
  if (!unit) return std::nullopt;
  return cut->plus(negative ? unit->negated() : *unit, scale);
}

std::optional<double> rounded(double number, std::int64_t places, Towards direction) {
  if (!std::isfinite(number)) return std::nullopt;
  if (number == 0) return 0.0;
  NumberBuffer buffer{};
  char* const first = buffer.data();
  char* const end = std::to_chars(first, first + buffer.size(), number, std::chars_format::scientific).ptr;
  const NumberParts parts = *split_number(std::string_view(first, end));
  const std::int64_t lost_digits = std::ssize(parts.fraction) - parts.exponent - places;
  if (lost_digits <= 0) return number;

  // A double has at most 17 digits, so losing 18 is the same as losing more.
  std::int64_t digits = parts.whole.front() - '0';
  for (const char digit : parts.fraction) digits = digits * 10 + (digit - '0');
  std::int64_t unit = 1;
  for (std::int64_t i = std::min<std::int64_t>(lost_digits, 18); i > 0; --i) unit *= 10;
  const std::int64_t lost = digits % unit;
  digits /= unit;
  if (lost != 0 && goes_away_from_zero(direction, parts.negative, 2 * lost <=> unit)) ++digits;
  if (digits == 0) return 0.0;
  return parse_double(scientific(parts.negative ? -digits : digits, -places, buffer));
}

}  // namespace weir::functions
