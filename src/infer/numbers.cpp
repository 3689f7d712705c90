#include "infer/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <optional>
#include <string>

#include "base/limits.hpp"
#include "types/number_text.hpp"

namespace weir::infer {
namespace {

/// A number without its sign, in a form that is the same however it was written.
struct Magnitude {
  explicit Magnitude(const NumberParts& parts) : digits(std::string(parts.whole).append(parts.fraction)) {
    const std::size_t zeros = std::min(digits.find_first_not_of('0'), digits.size());
    digits.erase(0, zeros);
    digits.erase(digits.find_last_not_of('0') + 1);
    if (!digits.empty()) point = std::ssize(parts.whole) - static_cast<std::int64_t>(zeros) + parts.exponent;
  }

  [[nodiscard]] bool is_whole() const { return point >= std::ssize(digits); }
  bool operator==(const Magnitude&) const = default;

  std::string digits;
  std::int64_t point = 0;  ///< How many of the digits stand before it.
};

/// Whether it is written out as the same number again.
bool survives_double(std::string_view text, const NumberParts& parts) {
  const std::int64_t digits = std::ssize(parts.whole) + std::ssize(parts.fraction);
  if (parts.exponent == 0 && digits <= std::numeric_limits<double>::digits10) return true;
  const std::optional<double> number = parse_double(text);
  if (!number) return false;
  const std::string shortest = fmt::to_string(*number);
  const std::optional<NumberParts> again = split_number(shortest);
  return again && Magnitude(*again) == Magnitude(parts);
}

}  // namespace

void Numbers::add(std::string_view text) {
  const NumberParts parts = split_number(text).value_or(NumberParts());
  const bool is_bigint = parse_integer(text).has_value();
  const bool is_integer = is_bigint || text.find_first_of(".eE") == std::string_view::npos;
  are_integers_ = are_integers_ && is_integer;
  fit_bigint_ = fit_bigint_ && is_bigint;
  fit_double_ = fit_double_ && is_integer == is_bigint && survives_double(text, parts);
  whole_digits_ = std::max(whole_digits_, std::ssize(parts.whole) + parts.exponent);
  scale_ = std::max(scale_, std::ssize(parts.fraction) - parts.exponent);
}

void Numbers::add(const Numbers& other) {
  are_integers_ = are_integers_ && other.are_integers_;
  fit_bigint_ = fit_bigint_ && other.fit_bigint_;
  fit_double_ = fit_double_ && other.fit_double_;
  whole_digits_ = std::max(whole_digits_, other.whole_digits_);
  scale_ = std::max(scale_, other.scale_);
}

Type Numbers::type() const {
  if (fit_bigint_) return Type(TypeKind::bigint);
  if (fit_double_) return Type(TypeKind::double_precision);
  if (whole_digits_ + scale_ > limits::decimal_digits) return Type(TypeKind::string);
  return Type::decimal(static_cast<int>(whole_digits_ + scale_), static_cast<int>(scale_));
}

bool Numbers::would_change(std::string_view text) const {
  if (fit_bigint_ && parse_integer(text)) return false;
  const std::optional<NumberParts> found = split_number(text);
  if (!found) return false;
  const NumberParts& parts = *found;
  if (fit_bigint_) return !Magnitude(parts).is_whole();
  if (fit_double_) return !survives_double(text, parts);
  const Magnitude magnitude(parts);
  return type().is(TypeKind::decimal) && std::ssize(magnitude.digits) - magnitude.point > scale_;
}

}  // namespace weir::infer
