#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "types/number_text.hpp"
#include "types/temporal.hpp"

namespace weir {
namespace {

using Doubles = std::numeric_limits<double>;
using Integers = std::numeric_limits<std::int64_t>;

template <class Number>
std::string written(void (*append)(std::string&, Number), std::type_identity_t<Number> value) {
  std::string text;
  append(text, value);
  return text;
}

TEST(NumberText, WritesDoublesAsJavaDoesAndReadsThemBack) {
  const std::vector<std::pair<double, std::string>> cases = {{0.0, "0.0"},
                                                             {-0.0, "-0.0"},
                                                             {1, "1.0"},
                                                             {100, "100.0"},
                                                             {0.1 + 0.2, "0.30000000000000004"},
                                                             {0.001, "0.001"},
                                                             {0.00099, "9.9E-4"},
                                                             {9999999.5, "9999999.5"},
                                                             {1e7, "1.0E7"},
                                                             {-1.25e100, "-1.25E100"},
                                                             {Doubles::max(), "1.7976931348623157E308"},
                                                             {-Doubles::min(), "-2.2250738585072014E-308"},
                                                             {-Doubles::infinity(), "-Infinity"}};
  for (const auto& [value, text] : cases) {
    EXPECT_EQ(written(append_double, value), text);
    EXPECT_EQ(parse_double(text), value);
  }
  EXPECT_EQ(written(append_double, Doubles::quiet_NaN()), "NaN");
}

TEST(NumberText, ReadsDoubles) {
  EXPECT_EQ(parse_double(" +.5e1\n"), 5);
  EXPECT_EQ(parse_double("4.9e-324"), Doubles::denorm_min());
  EXPECT_EQ(parse_double("1e-999999999999999999999"), 0);
  EXPECT_EQ(parse_double("0." + std::string(1000, '0') + "1e5"), 0);
  EXPECT_TRUE(std::isnan(parse_double("NaN").value()));
  for (const char* text : {"", "-", "+-1", "1e", "1,5", "0x1p3", "inf", "nan", "1 2", "1e309", "0.001e999"}) {
    EXPECT_FALSE(parse_double(text)) << text;
  }
}

TEST(NumberText, ReadsIntegers) {
  EXPECT_EQ(parse_integer("+007"), 7);
  EXPECT_EQ(parse_integer("-9223372036854775808"), Integers::min());
  for (const char* text : {"", "+", "+-1", " 1", "1.0", "1e3", "9223372036854775808"}) {
    EXPECT_FALSE(parse_integer(text)) << text;
  }
}

TEST(Temporal, ReadsTimestamps) {
  constexpr std::int64_t new_year = 1'767'225'600'000;
  const std::vector<std::pair<std::string, std::int64_t>> cases = {
      {"2026", new_year},
      {"2026-01", new_year},
      {"2026-01-01", new_year},
      {"2026-01-01T01", new_year + 3'600'000},
      {"2026-01-01 00:01", new_year + 60'000},
      {"2026-01-01t00:00:01.5z", new_year + 1500},
      {"2026-01-01T00:00:00.1239999999999999", new_year + 123},
      {"2026-01-01T04:45:00+0445", new_year},
      {"2026-01-01T04:45:00+04:45", new_year},
      {"2025-12-31T16:00-08", new_year},
      {"2025-12-31T23:59:60.2Z", new_year - 1},
      {"1969-12-31T23:59:59.999Z", -1},
      {"2000-02-29", 951'782'400'000},
      {"0001-01-01", -62'135'596'800'000},
  };
  for (const auto& [text, millis] : cases) EXPECT_EQ(temporal::parse_timestamp(text), millis) << text;
  for (const char* text :
       {"", "26", "20260", "2026-", "2026-1-1", "2026-00", "2026-13", "2026-01-00", "1900-02-29",
        "2026-04-31", "2026T10:00:00", "2026-01T10:00", "2026T10-01:00", "2026-01-01T", "2026-01-01T24:00",
        "2026-01-01T10:60", "2026-01-01T10:00:00.", "2026-01-01T10:00+1", "2026-01-01T10:00Zx"}) {
    EXPECT_FALSE(temporal::parse_timestamp(text)) << text;
  }
}

TEST(Temporal, ReadsDatesAndTimes) {
  EXPECT_EQ(temporal::parse_date("1970-02"), 31);
  EXPECT_EQ(temporal::parse_date("1969-12-31"), -1);
  EXPECT_FALSE(temporal::parse_date("1970-01-01T00:00"));
  EXPECT_EQ(temporal::parse_time("00:01"), 60'000);
  EXPECT_EQ(temporal::parse_time("23:59:59.9999"), 86'399'999);
  for (const char* text : {"", "10", "1:00", "24:00", "10:00Z"})
    EXPECT_FALSE(temporal::parse_time(text)) << text;
}

TEST(Temporal, WritesAsJavaDoes) {
  EXPECT_EQ(written(temporal::append_timestamp, 10), "1970-01-01T00:00:00.010");
  EXPECT_EQ(written(temporal::append_timestamp, -1), "1969-12-31T23:59:59.999");
  EXPECT_EQ(written(temporal::append_timestamp, Integers::max()), "+292278994-08-17T07:12:55.807");
  EXPECT_EQ(written(temporal::append_timestamp, Integers::min()), "-292275055-05-16T16:47:04.192");
  EXPECT_EQ(written(temporal::append_date, 11'016), "2000-02-29");
  EXPECT_EQ(written(temporal::append_time, 5'999), "00:00:05");
  EXPECT_EQ(written(temporal::append_time, 3'660'000), "01:01");
}

}  // namespace
}  // namespace weir
