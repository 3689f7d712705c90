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
  /// As parse(), but digits beyond `max_scale` are rounded half up, however many there are.
  static std::optional<Decimal> parse_rounded(std::string_view text, int max_scale);

  [[nodiscard]] int scale() const { return scale_; }
  /// Digits without leading zeros; 1 for zero.
  [[nodiscard]] int digits() const;
  [[nodiscard]] bool is_zero() const;

  /// The same number with exactly `scale`, if it then has at most `precision` digits.
  [[nodiscard]] std::optional<Decimal> fitted(int precision, int scale, Rounding rounding) const;

  // Arithmetic is exact. The result has the given scale; there is none if that would take rounding
  // or too many digits, or if the divisor is zero.
  [[nodiscard]] std::optional<Decimal> plus(const Decimal& other, int scale) const;
  [[nodiscard]] std::optional<Decimal> minus(const Decimal& other, int scale) const;
  [[nodiscard]] std::optional<Decimal> times(const Decimal& other, int scale) const;
  [[nodiscard]] std::optional<Decimal> divided_by(const Decimal& other, int scale) const;
  /// Has the sign of this number.
  [[nodiscard]] std::optional<Decimal> remainder(const Decimal& other, int scale) const;
  [[nodiscard]] Decimal negated() const;

  /// Rounded towards zero, if that fits.
  [[nodiscard]] std::optional<std::int64_t> to_int64() const;
  /// Rounded towards zero and cut to the low 64 bits, as Java narrows.
  [[nodiscard]] std::int64_t to_wrapped_int64() const;
  /// The nearest double.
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
  /// The wide-integer paths. Their library stays out of this header.
  struct Wide;

  Decimal(std::uint64_t magnitude, int scale, bool negative)
      : magnitude_{magnitude}, scale_(scale), negative_(negative && magnitude != 0) {}
  [[nodiscard]] bool is_small() const { return (magnitude_[1] | magnitude_[2] | magnitude_[3]) == 0; }

  // Least significant first. The scale is at most limits::decimal_digits, and zero is not negative.
  std::array<std::uint64_t, 4> magnitude_{};
  std::int32_t scale_ = 0;
  bool negative_ = false;
};

}  // namespace weir
