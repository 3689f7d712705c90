#include "json/skeletons.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>
#include <set>
#include <string>
#include <vector>

#include "json/integers.hpp"
#include "json/parser.hpp"

namespace weir::json {
namespace {

using namespace std::string_literals;

/// All that a reader can learn of a text. It parses an exact heap copy, so that AddressSanitizer sees any
/// read outside it.
std::string nodes_of(Parser& parser, std::string_view text) {
  const std::vector<char> exact(text.begin(), text.end());
  const std::optional<Value> root = parser.parse({exact.data(), exact.size()});
  if (!root) return fmt::format("error at {}: {}", parser.error().offset, parser.error().message);
  std::string out;
  for (const Node& node : std::span(root->node(), root->node()->extent)) {
    const Value value(&node);
    const bool is_container = value.is(Kind::object) || value.is(Kind::array);
    std::int64_t usual = 0;
    if (read_usual_integer(value, usual)) {
      EXPECT_EQ(std::to_string(usual), value.text());
    }
    out += fmt::format("{} {} {} {} {} <{}>\n", +node.kind, +node.extent, node.size, value.is_plain_integer(),
                       value.to_int64().value_or(-1), is_container ? "" : value.text());
  }
  return out;
}

Shape shape_in(Parser& parser, std::string_view text) { return shape_of(parser.parse(text).value()); }

void teach(Parser& parser, std::string_view text) {
  for (int count = 0; count < 6; ++count) ASSERT_TRUE(parser.parse(text));
}

/// Each `@` is a scalar.
const std::vector<std::string>& skeletons() {
  static const std::vector<std::string> all = {
      R"({"a":@,"b":@})",
      R"({"a":@,"b":{"c":@}})",
      R"({"a":@,"b": @})",
      R"({"a":@})",
      R"({"a":@} )",
      R"({"a name of more than two blocks' length":[@,@,{},[]],"\u0061\"":@,"":@,"":@})",
      " {\t\"fourteen byt\": @ ,\r\n\"é\":[ @ ] }\n",
      "[@]",
      "[@,@]",
      "[[@],@]",
  };
  return all;
}

/// Nearly half are not valid.
std::string any_scalar(std::mt19937& random) {
  static const std::vector<std::string> in_numbers = {"0", "1",  "7", "42", "9999999", "12345678",
                                                      ".", ".5", "-", "+",  "e",       "E3"};
  static const std::vector<std::string> in_strings = {"a",
                                                      " ",
                                                      "fifteen letters",
                                                      "é",
                                                      "東",
                                                      "😀",
                                                      R"(\")",
                                                      R"(\\)",
                                                      R"(\n)",
                                                      R"(\u00e9)",
                                                      R"(\ud83d\ude00)",
                                                      R"(\ud800)",
                                                      "}",
                                                      ",",
                                                      "\x7f",
                                                      "\\",
                                                      "\"",
                                                      "\t",
                                                      "\0"s,
                                                      "\xc3",
                                                      "\xed\xa0\x80",
                                                      R"(\u12)"};
  static const std::vector<std::string> others = {"null", "true", "false", "nul", "truex",
                                                  "",     "{}",   "[1]",   "NaN", " 1"};
  const auto some = [&](const std::vector<std::string>& pieces, std::size_t sound) {
    std::string text;
    for (std::size_t count = random() % 5; count > 0; --count)
      text += pieces[random() % (random() % 4 == 0 ? pieces.size() : sound)];
    return text;
  };
  switch (random() % 7) {
    case 0: return others[random() % others.size()];
    case 1:
    case 2:
    case 3: return (random() % 4 == 0 ? "" : "3") + some(in_numbers, 6);
    default: return '"' + some(in_strings, 15) + '"';
  }
}

std::string any_text(std::mt19937& random) {
  std::string text;
  for (const char c : skeletons()[random() % skeletons().size()])
    text += c == '@' ? any_scalar(random) : std::string(1, c);
  const std::size_t at = random() % text.size();
  switch (random() % 16) {
    case 0: return text.substr(0, at);
    case 1: return text.erase(at, 1);
    case 2: return text + "\0 }x"s[random() % 4];
    default: return text;
  }
}

TEST(Skeletons, GiveWhatTheGeneralParserGives) {
  std::mt19937 random(1);
  std::size_t matched = 0;
  std::size_t refused = 0;
  for (int round = 0; round < 20; ++round) {
    Parser seasoned;
    for (int count = 0; count < 900; ++count) {
      const std::string text = any_text(random);
      Parser fresh;
      const std::string expected = nodes_of(fresh, text);
      ASSERT_EQ(nodes_of(seasoned, text), expected) << text;
      if (expected.starts_with("error")) {
        ++refused;
      } else if (count % 9 == 0 && text.starts_with('{') && shape_in(seasoned, text) != unknown_shape) {
        ++matched;
      }
    }
  }
  EXPECT_GT(matched, 300U);
  EXPECT_GT(refused, 3000U);
}

TEST(Skeletons, ObjectsShareAShapeOnlyIfTheirNamesLieAlike) {
  Parser parser;
  const std::vector<std::string> texts = {R"({"a":1,"b":2})", R"({"b":1,"a":2})", R"({"a":[1],"b":2})",
                                          R"({"a":1})"};
  std::set<Shape> shapes = {unknown_shape};
  for (const std::string& text : texts) {
    teach(parser, text);
    EXPECT_TRUE(shapes.insert(shape_in(parser, text)).second) << text;
  }
  EXPECT_EQ(shape_in(parser, R"({"a":"x","b":null})"), shape_in(parser, texts.front()));

  Parser other;
  teach(other, R"({"c":1,"d":2})");
  EXPECT_FALSE(shapes.contains(shape_in(other, R"({"c":1,"d":2})")));

  Arena arena;
  EXPECT_EQ(shape_of(parser.parse(texts.front())->without(std::vector{"a"s}, arena)), unknown_shape);
}

TEST(Skeletons, AreGivenUpWhereTheNamesAreDataAndTriedAgainLater) {
  Parser parser;
  for (int count = 0; count < 2000; ++count)
    ASSERT_TRUE(parser.parse(fmt::format(R"({{"user-{}":1}})", count)));
  teach(parser, R"({"a":1})");
  EXPECT_EQ(shape_in(parser, R"({"a":1})"), unknown_shape);
  int count = 0;
  while (count < 70'000 && shape_in(parser, R"({"a":1})") == unknown_shape) ++count;
  EXPECT_LT(count, 70'000);
}

TEST(Skeletons, TakeBoundedMemory) {
  Parser parser;
  const auto text_of = [](int number) {
    return fmt::format(R"({{"{}":1,"{}{}":2}})", number % 10, number, std::string(4000, 'n'));
  };
  std::size_t known = 0;
  for (int number = 0; number < 100; ++number) {
    teach(parser, text_of(number));
    if (shape_in(parser, text_of(number)) != unknown_shape) ++known;
  }
  EXPECT_GT(known, 3U);
  EXPECT_LT(known * 4000, Skeletons::memory_bytes);
}

}  // namespace
}  // namespace weir::json
