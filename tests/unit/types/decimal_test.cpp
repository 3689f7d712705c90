#include "types/decimal.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "base/limits.hpp"

namespace weir {
namespace {

constexpr int most = limits::decimal_digits;

std::string text_of(const std::optional<Decimal>& number) {
  if (!number) return "none";
  std::string text;
  number->append_to(text);
  return text;
}

Decimal number(std::string_view text) { return Decimal::parse(text).value(); }

TEST(Decimal, Parses) {
  const std::string nines(most, '9');
  const std::string zeros(1'000'000, '0');
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"0", "0"},
      {"-0.00", "0.00"},
      {"-12.50", "-12.50"},
      {"+.5", "0.5"},
      {"3.", "3"},
      {"007.10", "7.10"},
      {"1.25e3", "1250"},
      {"1.250E+1", "12.50"},
      {"125e-5", "0.00125"},
      {"18446744073709551616", "18446744073709551616"},
      {nines, nines},
      {"-." + nines, "-0." + nines},
      {nines + ".000", nines},
      {"1e75", "1" + std::string(75, '0')},
      {"1e-76", "0." + std::string(75, '0') + "1"},
      {"0e999999999", "0"},
      {"0e-999999999", "0." + std::string(most, '0')},
      {zeros + "1", "1"},
      {"1." + zeros, "1." + std::string(most - 1, '0')},
      {"1" + zeros + "e-1000000", "1." + std::string(most - 1, '0')},
      {"0." + zeros + "5e1000001", "5"},
  };
  for (const auto& [text, expected] : cases)
    EXPECT_EQ(text_of(Decimal::parse(text)), expected) << text.substr(0, 99);

  const std::vector<std::string> refused = {"",
                                            "-",
                                            ".",
                                            "e5",
                                            "1e",
                                            "1e+",
                                            " 1",
                                            "1 ",
                                            "1.2.3",
                                            "--1",
                                            "0x10",
                                            "NaN",
                                            "1e76",
                                            "1e-77",
                                            "1e999999999",
                                            "1e-999999999",
                                            "1e" + nines,
                                            nines + "9",
                                            nines + ".1",
                                            "1" + zeros,
                                            "1." + zeros + "1"};
  for (const std::string& text : refused) EXPECT_FALSE(Decimal::parse(text)) << text.substr(0, 99);
}

TEST(Decimal, RoundsTextOfAnyLength) {
  EXPECT_EQ(text_of(Decimal::parse_rounded("0." + std::string(1000, '6'), 3)), "0.667");
  EXPECT_EQ(text_of(Decimal::parse_rounded("-9.995", 2)), "-10.00");
  EXPECT_EQ(text_of(Decimal::parse_rounded("-0.004", 2)), "0.00");
  EXPECT_EQ(text_of(Decimal::parse_rounded("0.005", 2)), "0.01");
  EXPECT_EQ(text_of(Decimal::parse_rounded("9e-999999999", 2)), "0.00");
  EXPECT_EQ(text_of(Decimal::parse_rounded(std::string(most, '9') + ".5", 0)), "none");
}

TEST(Decimal, BecomesAnInteger) {
  using Range = std::numeric_limits<std::int64_t>;
  EXPECT_EQ(text_of(Decimal(Range::min())), "-9223372036854775808");
  EXPECT_EQ(number("-9223372036854775808.9").to_int64(), Range::min());
  EXPECT_EQ(number("9223372036854775807.9").to_int64(), Range::max());
  EXPECT_EQ(number("-0.9").to_int64(), 0);
  EXPECT_EQ(number("1e-30").to_int64(), 0);
  EXPECT_FALSE(number("9223372036854775808").to_int64());
  EXPECT_FALSE(number("-9223372036854775809").to_int64());
  EXPECT_FALSE(number("18446744073709551617").to_int64());
  EXPECT_EQ(number("-18446744073709551617.5").to_wrapped_int64(), -1);
}

TEST(Decimal, DividesOnlyExactly) {
  EXPECT_EQ(text_of(number("1").divided_by(number("-8"), 4)), "-0.1250");
  EXPECT_EQ(text_of(number("1").divided_by(number("8"), 2)), "none");
  EXPECT_EQ(text_of(number("1").divided_by(number("3"), 70)), "none");
  EXPECT_EQ(text_of(number("1e75").divided_by(number("1e-76"), most)), "none");
  EXPECT_EQ(text_of(number("0").divided_by(number("1e-76"), 1)), "0.0");
  EXPECT_EQ(text_of(number("1").divided_by(number("0.0"), 2)), "none");
  EXPECT_EQ(text_of(number("1").remainder(number("0.0"), 2)), "none");
}

/// Pencil-and-paper arithmetic, which shares nothing with Decimal.
struct Paper {
  std::vector<int> digits;  // least significant first, each with the number's sign
  int scale = 0;

  [[nodiscard]] int sign() const { return digits.empty() ? 0 : (digits.back() < 0 ? -1 : 1); }

  /// Carries, until every place holds one digit of one sign.
  [[nodiscard]] Paper carried() const {
    for (const int direction : {1, -1}) {
      Paper result{.scale = scale};
      int carry = 0;
      for (std::size_t i = 0; i < digits.size() || carry > 0; ++i) {
        const int sum = carry + (i < digits.size() ? digits[i] * direction : 0);
        const int digit = (sum % 10 + 10) % 10;
        result.digits.push_back(digit * direction);
        carry = (sum - digit) / 10;
      }
      while (!result.digits.empty() && result.digits.back() == 0) result.digits.pop_back();
      if (carry == 0) return result;
    }
    std::abort();
  }

  [[nodiscard]] Paper rounded(int to) const {
    Paper result = *this;
    int dropped = 0;
    for (; result.scale < to; ++result.scale) result.digits.insert(result.digits.begin(), 0);
    for (; result.scale > to; --result.scale) {
      result.digits.push_back(0);
      dropped = result.digits.front();
      result.digits.erase(result.digits.begin());
    }
    if (std::abs(dropped) >= 5) result.digits.front() += sign();
    return result.carried();
  }

  [[nodiscard]] Paper plus(const Paper& other, int factor = 1) const {
    Paper sum = rounded(std::max(scale, other.scale));
    const Paper addend = other.rounded(sum.scale);
    sum.digits.resize(std::max(sum.digits.size(), addend.digits.size()));
    for (std::size_t i = 0; i < addend.digits.size(); ++i) sum.digits[i] += factor * addend.digits[i];
    return sum.carried();
  }

  [[nodiscard]] Paper times(const Paper& other) const {
    Paper product{std::vector<int>(digits.size() + other.digits.size()), scale + other.scale};
    for (std::size_t i = 0; i < digits.size(); ++i) {
      for (std::size_t j = 0; j < other.digits.size(); ++j)
        product.digits[i + j] += digits[i] * other.digits[j];
    }
    return product.carried();
  }

  /// "none" if it does not fit.
  [[nodiscard]] std::string text(int precision = most) const {
    if (std::ssize(digits) > precision || scale > most) return "none";
    std::string out;
    for (int i = 0; i < std::max(static_cast<int>(digits.size()), scale + 1); ++i) {
      if (i == scale && i > 0) out += '.';
      out += static_cast<char>('0' + (i < std::ssize(digits) ? std::abs(digits[i]) : 0));
    }
    if (sign() < 0) out += '-';
    std::ranges::reverse(out);
    return out;
  }

  [[nodiscard]] std::string exact_text(int to, int precision = most) const {
    return rounded(to).plus(*this, -1).sign() == 0 ? rounded(to).text(precision) : "none";
  }
};

class DecimalProperty : public testing::Test {
 protected:
  static constexpr int rounds = 1500;

  int below(int bound) { return static_cast<int>(random_() % static_cast<unsigned>(bound)); }

  /// Short, about one word long or of any length; often with runs of zeros or nines.
  Paper any() {
    const int bound = std::array{5, 23, most + 1}[below(3)];
    const int sign = below(2) == 0 ? 1 : -1;
    const int run = std::array{-1, -1, 0, 9}[below(4)];
    Paper paper{std::vector<int>(below(bound)), below(bound)};
    for (int& digit : paper.digits) digit = sign * (run < 0 || below(10) == 0 ? below(10) : run);
    return paper.carried();
  }

 private:
  std::mt19937 random_{76};
};

TEST_F(DecimalProperty, ConversionsAgreeWithPaper) {
  for (int round = 0; round < rounds; ++round) {
    const Paper paper = any();
    const std::string text = paper.text();
    const int precision = 1 + below(below(2) == 0 ? 22 : most);
    const int scale = below(precision + 1);
    SCOPED_TRACE(text + " to " + std::to_string(precision) + ", " + std::to_string(scale));
    const Decimal decimal = number(text);
    ASSERT_EQ(text_of(decimal), text);
    ASSERT_EQ(decimal.digits(), std::max<std::ptrdiff_t>(1, std::ssize(paper.digits)));
    ASSERT_EQ(decimal.to_double(), std::strtod(text.c_str(), nullptr));
    ASSERT_EQ(text_of(decimal.fitted(precision, scale, Rounding::half_up)),
              paper.rounded(scale).text(precision));
    ASSERT_EQ(text_of(decimal.fitted(precision, scale, Rounding::refuse)),
              paper.exact_text(scale, precision));
    ASSERT_EQ(text_of(Decimal::parse_rounded(text, scale)),
              paper.rounded(std::min(scale, paper.scale)).text());
  }
}

TEST_F(DecimalProperty, ArithmeticAgreesWithPaper) {
  for (int round = 0; round < rounds; ++round) {
    const Paper a = any();
    const Paper b = any();
    SCOPED_TRACE(a.text() + " and " + b.text());
    const Decimal x = number(a.text());
    const Decimal y = number(b.text());
    const int scale = std::max(a.scale, b.scale);
    const int product_scale = std::min(a.scale + b.scale, most);
    ASSERT_TRUE((x <=> y) == (a.plus(b, -1).sign() <=> 0));
    ASSERT_EQ(text_of(x.plus(y, scale)), a.plus(b).text());
    ASSERT_EQ(text_of(x.minus(y, scale)), a.plus(b, -1).text());
    ASSERT_EQ(text_of(x.times(y, product_scale)), a.times(b).exact_text(product_scale));
  }
}

TEST_F(DecimalProperty, DivisionUndoesMultiplication) {
  int checked = 0;
  for (int round = 0; round < rounds; ++round) {
    const Paper quotient = any();
    const Paper divisor = any();
    if (divisor.sign() == 0 || quotient.times(divisor).text() == "none") continue;
    SCOPED_TRACE(quotient.text() + " and " + divisor.text());
    const Decimal y = number(divisor.text());
    ASSERT_EQ(text_of(number(quotient.times(divisor).text()).divided_by(y, quotient.scale)), quotient.text());

    // Without its first digit, the divisor is smaller than itself.
    const Paper multiple = Paper{quotient.digits}.times(divisor);
    Paper rest = Paper{{divisor.digits.begin(), divisor.digits.end() - 1}, divisor.scale}.carried();
    if (rest.sign() * multiple.sign() < 0) rest = Paper().plus(rest, -1);
    if (multiple.plus(rest).text() == "none") continue;
    ASSERT_EQ(text_of(number(multiple.plus(rest).text()).remainder(y, divisor.scale)), rest.text());
    ++checked;
  }
  EXPECT_GT(checked, rounds / 3);
}

}  // namespace
}  // namespace weir
