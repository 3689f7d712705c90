#include "jsonschema/number.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <limits>

#include "json/writer.hpp"

namespace weir::jsonschema {
namespace {

/// This many digits fit a signed 64-bit word, and one more fits an unsigned one.
constexpr std::size_t word_digits = 18;
constexpr std::int64_t vast_exponent = 2'000'000'000'000'000'000;

using BigInteger =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

template <class Integer>
Integer to_integer(std::string_view digits) {
  Integer value = 0;
  for (const char c : digits) {
    if (c != '.') value = (value * 10) + (c - '0');
  }
  return value;
}

/// Whether `divisor` divides `digits` followed by `zeros` zeros. It reduces after each `run` digits,
/// so the remainder never grows much beyond the divisor.
template <class Integer>
bool divides(std::string_view divisor, std::string_view digits, std::int64_t zeros, std::size_t run) {
  const auto modulus = to_integer<Integer>(divisor);
  Integer remainder = 0;
  for (std::size_t at = 0; at < digits.size(); at += run) {
    const std::string_view part = digits.substr(at, run);
    std::uint64_t scale = 1;
    for (const char c : part) scale *= c == '.' ? 1 : 10;
    remainder = ((remainder * scale) + to_integer<std::uint64_t>(part)) % modulus;
  }
  for (; zeros > 0 && remainder != 0; --zeros) remainder = (remainder * 10) % modulus;
  return remainder == 0;
}

/// Appends `digits` plus `addend`, which is far smaller.
void append_sum(std::string& out, std::string_view digits, std::int64_t addend) {
  const std::size_t start = out.size();
  out += '0';
  out += digits;
  for (std::size_t at = out.size() - 1; addend != 0; --at) {
    const std::int64_t sum = (out[at] - '0') + addend;
    const std::int64_t digit = ((sum % 10) + 10) % 10;
    out[at] = static_cast<char>('0' + digit);
    addend = (sum - digit) / 10;
  }
  out.erase(start, out.find_first_not_of('0', start) - start);
}

}  // namespace

Number::Number(std::string_view text) : text_(text) {
  constexpr std::size_t none = std::string_view::npos;
  std::size_t first = none;
  std::size_t last = 0;
  std::size_t point = none;
  std::size_t end = 0;
  for (; end < text.size() && text[end] != 'e' && text[end] != 'E'; ++end) {
    if (text[end] == '.') point = end;
    if (text[end] > '0') {
      first = std::min(first, end);
      last = end;
    }
  }
  if (first == none) return;

  point = std::min(point, end);
  sign_ = text.front() == '-' ? -1 : 1;
  digits_ = text.substr(first, last - first + 1);
  count_ = digits_.size() - (first < point && point < last ? 1 : 0);
  shift_ = static_cast<std::int64_t>(point) - static_cast<std::int64_t>(last) - (last < point ? 1 : 0);
  exponent_ = shift_;
  if (end == text.size()) return;

  power_ = text.substr(std::min(text.find_first_not_of("+-0", end + 1), text.size()));
  const std::int64_t power = power_.size() > word_digits ? vast_exponent : to_integer<std::int64_t>(power_);
  exponent_ += text[end + 1] == '-' ? -power : power;
}

std::size_t Number::to_count() const {
  if (static_cast<std::size_t>(exponent_) + count_ > word_digits)
    return std::numeric_limits<std::size_t>::max();
  auto value = to_integer<std::uint64_t>(digits_);
  for (std::int64_t zeros = 0; zeros < exponent_; ++zeros) value *= 10;
  return value;
}

std::strong_ordering Number::compare(const Number& bound) const {
  if (sign_ != bound.sign_ || sign_ == 0) return sign_ <=> bound.sign_;
  return sign_ > 0 ? compare_magnitude(bound) : bound.compare_magnitude(*this);
}

std::strong_ordering Number::compare_magnitude(const Number& bound) const {
  const std::int64_t leading = exponent_ + static_cast<std::int64_t>(count_);
  const std::int64_t bound_leading = bound.exponent_ + static_cast<std::int64_t>(bound.count_);
  if (leading != bound_leading) return leading <=> bound_leading;
  for (std::size_t i = 0, j = 0; i < digits_.size() && j < bound.digits_.size(); ++i, ++j) {
    if (digits_[i] == '.') ++i;
    if (bound.digits_[j] == '.') ++j;
    if (digits_[i] != bound.digits_[j]) return digits_[i] <=> bound.digits_[j];
  }
  return count_ <=> bound.count_;
}

bool Number::is_multiple_of(const Number& divisor) const {
  if (sign_ == 0) return true;
  // The digits do not end in 0, so they cannot absorb a further division by ten.
  if (exponent_ < divisor.exponent_) return false;
  if (divisor.digits_ == "1") return true;
  // Zeros only supply factors of 2 and 5, and the divisor has fewer than four of either per digit.
  const std::int64_t zeros =
      std::min(exponent_ - divisor.exponent_, 4 * static_cast<std::int64_t>(divisor.count_));
  if (divisor.count_ > word_digits) return divides<BigInteger>(divisor.digits_, digits_, zeros, word_digits);
  return divides<std::uint64_t>(divisor.digits_, digits_, zeros, word_digits + 1 - divisor.count_);
}

void Number::append_canonical(std::string& out) const {
  if (sign_ < 0) out += '-';
  for (const char c : digits_) {
    if (c != '.') out += c;
  }
  out += 'e';
  if (power_.size() <= word_digits) {
    json::append_integer(out, exponent_);
    return;
  }
  if (exponent_ < 0) out += '-';
  append_sum(out, power_, exponent_ < 0 ? -shift_ : shift_);
}

}  // namespace weir::jsonschema
