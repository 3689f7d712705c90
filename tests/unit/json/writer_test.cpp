#include "json/writer.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <random>
#include <string>
#include <vector>

namespace weir::json {
namespace {

void expect_digits(std::int64_t number) {
  Buffer out;
  append_integer(out, number);
  ASSERT_EQ(out.view(), std::to_string(number));
}

TEST(JsonWriter, WritesIntegersOfEveryLength) {
  for (std::int64_t number = -10; number <= 10'000; ++number) expect_digits(number * 10'001);
  for (std::int64_t power = 1; power <= std::numeric_limits<std::int64_t>::max() / 10; power *= 10) {
    for (const std::int64_t number : {power - 1, power, power + 1, power * 10, -power}) expect_digits(number);
  }
  expect_digits(std::numeric_limits<std::int64_t>::min());
  expect_digits(std::numeric_limits<std::int64_t>::max());
  std::mt19937_64 random(1);
  for (int count = 0; count < 20'000; ++count)
    expect_digits(static_cast<std::int64_t>(random() >> (count % 64)));
}

TEST(JsonWriter, FindsWhatNeedsAnEscapeWhereverItIs) {
  const std::vector<std::pair<char, std::string>> specials = {
      {'"', R"(\")"}, {'\\', R"(\\)"},  {'\0', R"(\u0000)"}, {'\x1f', R"(\u001f)"},
      {' ', " "},     {'\x7f', "\x7f"}, {'\xc3', "\xc3"}};
  const std::string letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  for (std::size_t size = 1; size <= letters.size(); ++size) {
    for (std::size_t at = 0; at < size; ++at) {
      for (const auto& [special, written] : specials) {
        std::vector<char> exact(letters.data(), letters.data() + size);
        exact[at] = special;
        Buffer out;
        append_string(out, {exact.data(), exact.size()});
        ASSERT_EQ(out.view(), '"' + letters.substr(0, size).replace(at, 1, written) + '"');
      }
    }
  }
}

}  // namespace
}  // namespace weir::json
