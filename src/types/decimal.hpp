#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/arena.hpp"
#include "types/value.hpp"

namespace weir {

enum class Rounding : std::uint8_t { refuse, half_up };

/// An exact number: an integer of up to limits::decimal_digits digits, and how many of them follow
/// the point. Operations that would need more digits give no result. None allocates.
class Decimal {
 public:
  /// Zero.
  Decimal() = default;
  explicit Decimal(std::int64_t integer);

  /// Reads `-12.50`, `+.5` or `1.25e3`. The scale is the number of digits written after the point,
  /// less the exponent, and never negative. Zeros at the end are dropped only to stay in the limit.
  static std::optional<Decimal> parse(std::string_view text);

  [[nodiscard]] int scale() const { return scale_; }
  /// Digits without leading zeros; 1 for zero.
  [[nodiscard]] int digits() const;
  [[nodiscard]] bool is_zero() const;

  /// The same number with exactly `scale`, if it then has at most `precision` digits.
  [[nodiscard]] std::optional<Decimal> fitted(int precision, int scale, Rounding rounding) const;

  /// Rounded towards zero, if that fits.
  [[nodiscard]] std::optional<std::int64_t> to_int64() const;
  [[nodiscard]] double to_double() const;
  /// Plain digits, with the scale kept: `-12.50`.
  void append_to(std::string& out) const;

  /// By value: 1.0 equals 1.00.
  std::strong_ordering operator<=>(const Decimal& other) const;
  bool operator==(const Decimal& other) const { return (*this <=> other) == 0; }

  /// A Value that points at a copy in the arena.
  [[nodiscard]] Value stored_in(Arena& arena) const {
    Decimal& copy = arena.array<Decimal>(1).front();
    copy = *this;
    return Value::of_decimal(&copy);
  }

 private:
  std::array<std::uint64_t, 4> magnitude_{};
  std::int32_t scale_ = 0;
  bool negative_ = false;
};

}  // namespace weir
