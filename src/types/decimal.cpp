#include "types/decimal.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <limits>

#include "base/limits.hpp"
#include "types/number_text.hpp"

namespace weir {
namespace {

constexpr int max_digits = limits::decimal_digits;

/// Holds the product of two decimals, or the sum of two that were brought to one scale.
using Integer = boost::multiprecision::int512_t;
constexpr int integer_digits = 2 * max_digits + 1;
static_assert(integer_digits <= std::numeric_limits<Integer>::digits10);

/// Any number of this many digits fits one 64-bit word.
constexpr int word_digits = 19;

template <class Number, std::size_t highest>
constexpr std::array<Number, highest + 1> powers_of_ten() {
  std::array<Number, highest + 1> powers{1};
  for (std::size_t i = 1; i <= highest; ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}

constexpr auto word_powers = powers_of_ten<std::uint64_t, word_digits>();

const auto& wide_powers() {
  static const auto powers = powers_of_ten<Integer, integer_digits>();
  return powers;
}

/// `word` with `zeros` more zeros, if that is still a word.
std::optional<std::uint64_t> shifted(std::uint64_t word, int zeros) {
  if (zeros < 0 || zeros > word_digits || __builtin_mul_overflow(word, word_powers[zeros], &word)) {
    return std::nullopt;
  }
  return word;
}

/// The digits of a number in text, read across the point. Zeros go on for ever at both ends.
class Digits {
 public:
  explicit Digits(const NumberParts& parts)
      : head_(parts.whole), tail_(parts.fraction), scale_(std::ssize(tail_) - parts.exponent) {
    while (head_.empty() && tail_.starts_with('0')) tail_.remove_prefix(1);
  }

  /// From the first that is not zero to the last that was written.
  [[nodiscard]] std::int64_t count() const { return std::ssize(head_) + std::ssize(tail_); }
  [[nodiscard]] std::int64_t scale() const { return scale_; }
  /// How many digits the number has when it is cut or padded to `scale`.
  [[nodiscard]] std::int64_t count_at(std::int64_t scale) const {
    return count() == 0 ? 0 : count() + scale - scale_;
  }

  unsigned operator[](std::int64_t index) const {
    if (index < 0 || index >= count()) return 0;
    return (index < std::ssize(head_) ? head_[index] : tail_[index - std::ssize(head_)]) - '0';
  }

  [[nodiscard]] bool only_zeros_from(std::int64_t index) const {
    for (index = std::max<std::int64_t>(index, 0); index < count(); ++index) {
      if ((*this)[index] != 0) return false;
    }
    return true;
  }

  template <class Number>
  [[nodiscard]] Number first(std::int64_t length) const {
    Number number = 0;
    for (std::int64_t i = 0; i < length; ++i) number = number * 10U + (*this)[i];
    return number;
  }

 private:
  std::string_view head_;
  std::string_view tail_;
  std::int64_t scale_;
};

/// Room for the digits of any magnitude, and an exponent after them.
using DigitBuffer = std::array<char, max_digits + 8>;

}  // namespace

struct Decimal::Wide {
  static Integer magnitude(const Decimal& number) {
    if (number.is_small()) return number.magnitude_[0];
    Integer value = 0;
    for (std::size_t i = number.magnitude_.size(); i > 0; --i)
      value = (value << 64U) + number.magnitude_[i - 1];
    return value;
  }

  /// The number times ten to the `scale`, which is at least its own.
  static Integer unscaled(const Decimal& number, int scale) {
    Integer value = magnitude(number);
    if (scale > number.scale_) value *= wide_powers()[scale - number.scale_];
    return number.negative_ ? -value : value;
  }

  /// The number that `value` stands for at scale `from`, at scale `to`.
  static std::optional<Decimal> make(const Integer& value, int from, int to,
                                     Rounding rounding = Rounding::refuse) {
    if (to < 0 || to > max_digits) return std::nullopt;
    Integer size = abs(value);
    if (to < from) {
      const Integer& unit = wide_powers()[from - to];
      const Integer rest = size % unit;
      if (rest != 0 && rounding == Rounding::refuse) return std::nullopt;
      size /= unit;
      if (rest * 2 >= unit) ++size;
    }
    const int zeros = std::max(to - from, 0);
    if (size >= wide_powers()[max_digits - zeros]) return std::nullopt;
    if (zeros > 0) size *= wide_powers()[zeros];

    Decimal number;
    number.scale_ = to;
    number.negative_ = value < 0 && size != 0;
    for (std::uint64_t& word : number.magnitude_) {
      word = low_word(size);
      size >>= 64U;
    }
    return number;
  }

  /// `digits` cut or padded to `scale`, with one added to the last place if `round_up`.
  static std::optional<Decimal> make(const Digits& digits, bool negative, int scale, bool round_up) {
    const std::int64_t length = digits.count_at(scale);
    const unsigned carry = round_up ? 1 : 0;
    if (length <= word_digits) return Decimal(digits.first<std::uint64_t>(length) + carry, scale, negative);
    if (length > max_digits) return std::nullopt;
    const Integer size = digits.first<Integer>(length) + carry;
    return make(negative ? -size : size, scale, scale);
  }

  static std::uint64_t low_word(const Integer& size) {
    return static_cast<std::uint64_t>(size & std::numeric_limits<std::uint64_t>::max());
  }

  /// The magnitude's digits, at the start of `buffer`.
  static std::string_view write_digits(const Decimal& number, DigitBuffer& buffer) {
    char* const first = buffer.data();
    if (number.is_small())
      return {first, std::to_chars(first, first + buffer.size(), number.magnitude_[0]).ptr};
    char* end = first;
    for (Integer rest = magnitude(number); rest != 0; rest /= 10U) {
      *end++ = static_cast<char>('0' + low_word(rest % 10U));
    }
    std::reverse(first, end);
    return {first, end};
  }
};

Decimal::Decimal(std::int64_t integer)
    : Decimal(integer < 0 ? 0 - static_cast<std::uint64_t>(integer) : integer, 0, integer < 0) {}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  const std::optional<NumberParts> parts = split_number(text);
  if (!parts) return std::nullopt;
  const Digits digits(*parts);
  const std::int64_t room = std::min<std::int64_t>(max_digits, max_digits - digits.count_at(0));
  const auto scale = static_cast<int>(std::max<std::int64_t>(0, std::min(digits.scale(), room)));
  if (!digits.only_zeros_from(digits.count_at(scale))) return std::nullopt;
  return Wide::make(digits, parts->negative, scale, false);
}

std::optional<Decimal> Decimal::parse_rounded(std::string_view text, int max_scale) {
  const std::optional<NumberParts> parts = split_number(text);
  if (!parts) return std::nullopt;
  const Digits digits(*parts);
  const auto scale =
      static_cast<int>(std::clamp<std::int64_t>(digits.scale(), 0, std::clamp(max_scale, 0, max_digits)));
  return Wide::make(digits, parts->negative, scale, digits[digits.count_at(scale)] >= 5);
}

int Decimal::digits() const {
  const auto count =
      is_small() ? std::ranges::upper_bound(word_powers, magnitude_[0]) - word_powers.begin()
                 : std::ranges::upper_bound(wide_powers(), Wide::magnitude(*this)) - wide_powers().begin();
  return std::max(1, static_cast<int>(count));
}

bool Decimal::is_zero() const { return is_small() && magnitude_[0] == 0; }

std::optional<Decimal> Decimal::fitted(int precision, int scale, Rounding rounding) const {
  if (is_small() && scale <= max_digits) {
    if (const std::optional<std::uint64_t> word = shifted(magnitude_[0], scale - scale_)) {
      if (precision <= word_digits && *word >= word_powers[std::max(precision, 0)]) return std::nullopt;
      return Decimal(*word, scale, negative_);
    }
  }
  const std::optional<Decimal> result = Wide::make(Wide::unscaled(*this, scale_), scale_, scale, rounding);
  if (result && result->digits() > precision) return std::nullopt;
  return result;
}

std::optional<Decimal> Decimal::plus(const Decimal& other, int scale) const {
  const int common = std::max(scale_, other.scale_);
  return Wide::make(Wide::unscaled(*this, common) + Wide::unscaled(other, common), common, scale);
}

std::optional<Decimal> Decimal::minus(const Decimal& other, int scale) const {
  return plus(other.negated(), scale);
}

std::optional<Decimal> Decimal::times(const Decimal& other, int scale) const {
  const Integer product = Wide::unscaled(*this, scale_) * Wide::unscaled(other, other.scale_);
  return Wide::make(product, scale_ + other.scale_, scale);
}

std::optional<Decimal> Decimal::divided_by(const Decimal& other, int scale) const {
  if (other.is_zero()) return std::nullopt;
  const int dividend_scale = std::max(scale_, scale + other.scale_);
  // A dividend this long leaves a quotient that is too long, whatever the divisor.
  if (!is_zero() && digits() + dividend_scale - scale_ > integer_digits) return std::nullopt;
  const Integer dividend = Wide::unscaled(*this, dividend_scale);
  const Integer divisor = Wide::unscaled(other, other.scale_);
  if (dividend % divisor != 0) return std::nullopt;
  return Wide::make(dividend / divisor, dividend_scale - other.scale_, scale);
}

std::optional<Decimal> Decimal::remainder(const Decimal& other, int scale) const {
  if (other.is_zero()) return std::nullopt;
  const int common = std::max(scale_, other.scale_);
  return Wide::make(Wide::unscaled(*this, common) % Wide::unscaled(other, common), common, scale);
}

Decimal Decimal::negated() const {
  Decimal opposite = *this;
  opposite.negative_ = !negative_ && !is_zero();
  return opposite;
}

std::optional<std::int64_t> Decimal::to_int64() const {
  if (digits() - scale_ > word_digits) return std::nullopt;
  const std::int64_t value = to_wrapped_int64();
  // The whole part fits a word, so it wrapped only if its sign changed.
  if (value != 0 && (value < 0) != negative_) return std::nullopt;
  return value;
}

std::int64_t Decimal::to_wrapped_int64() const {
  const std::uint64_t whole = is_small() && scale_ <= word_digits
                                  ? magnitude_[0] / word_powers[scale_]
                                  : Wide::low_word(Wide::magnitude(*this) / wide_powers()[scale_]);
  return static_cast<std::int64_t>(negative_ ? 0 - whole : whole);
}

double Decimal::to_double() const {
  double size = 0;
  if (is_small() && magnitude_[0] >> std::numeric_limits<double>::digits == 0 && scale_ <= word_digits) {
    // Both sides are exact as doubles, so the one division rounds correctly.
    size = static_cast<double>(magnitude_[0]) / static_cast<double>(word_powers[scale_]);
  } else {
    DigitBuffer buffer{};
    char* end = buffer.data() + Wide::write_digits(*this, buffer).size();
    *end++ = 'e';
    end = std::to_chars(end, buffer.data() + buffer.size(), -scale_).ptr;
    std::from_chars(buffer.data(), end, size);
  }
  return negative_ ? -size : size;
}

void Decimal::append_to(std::string& out) const {
  DigitBuffer buffer{};
  const std::string_view text = Wide::write_digits(*this, buffer);
  const auto scale = static_cast<std::size_t>(scale_);
  const std::size_t written_fraction = std::min(scale, text.size());
  if (negative_) out += '-';
  out += text.size() > scale ? text.substr(0, text.size() - scale) : "0";
  if (scale == 0) return;
  out += '.';
  out.append(scale - written_fraction, '0');
  out += text.substr(text.size() - written_fraction);
}

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  if (negative_ != other.negative_) return other.negative_ <=> negative_;
  const int common = std::max(scale_, other.scale_);
  if (is_small() && other.is_small()) {
    const std::optional<std::uint64_t> mine = shifted(magnitude_[0], common - scale_);
    const std::optional<std::uint64_t> theirs = shifted(other.magnitude_[0], common - other.scale_);
    if (mine && theirs) return negative_ ? *theirs <=> *mine : *mine <=> *theirs;
  }
  return Wide::unscaled(*this, common).compare(Wide::unscaled(other, common)) <=> 0;
}

}  // namespace weir
