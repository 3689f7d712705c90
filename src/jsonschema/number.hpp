#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace weir::jsonschema {

/// The exact value of a JSON number, as a view of its text. No operation takes longer for a larger
/// exponent.
class Number {
 public:
  explicit Number(std::string_view text);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] int sign() const { return sign_; }
  [[nodiscard]] bool is_whole() const { return sign_ == 0 || exponent_ >= 0; }
  [[nodiscard]] std::size_t significant_digits() const { return count_; }
  /// The power of ten of the last significant digit. One that is written with more than 18 digits
  /// is held as a value that is merely beyond every bound a schema can have.
  [[nodiscard]] std::int64_t exponent() const { return exponent_; }

  /// For a whole number that is not negative. Anything too large gives the largest size_t.
  [[nodiscard]] std::size_t to_count() const;

  /// Exact when the exponent of `bound` is within limits::bound_exponent.
  [[nodiscard]] std::strong_ordering compare(const Number& bound) const;
  [[nodiscard]] bool is_multiple_of(const Number& divisor) const;

  /// Appends text that is the same for two numbers exactly when they are equal.
  void append_canonical(std::string& out) const;

 private:
  [[nodiscard]] std::strong_ordering compare_magnitude(const Number& bound) const;

  std::string_view text_;
  std::string_view digits_;  // from the first digit that is not 0 to the last; may hold the point
  std::string_view power_;   // the digits of the written exponent, without leading zeros
  std::size_t count_ = 0;
  std::int64_t shift_ = 0;  // the power of ten of the last digit, before the written exponent
  std::int64_t exponent_ = 0;
  int sign_ = 0;
};

}  // namespace weir::jsonschema
