#include "json/parser.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <vector>

#include "base/limits.hpp"
#include "json/writer.hpp"

namespace weir::json {
namespace {

using namespace std::string_literals;

/// The text written again, or the error. It parses an exact heap copy, so that AddressSanitizer
/// sees any read past the end.
std::string reread(std::string_view text) {
  const std::vector<char> exact(text.begin(), text.end());
  Parser parser;
  const std::optional<Value> value = parser.parse({exact.data(), exact.size()});
  if (!value) return std::to_string(parser.error().offset) + ": " + parser.error().message;
  std::string out;
  append_value(out, *value);
  return out;
}

struct Case {
  std::string text;
  std::string expected;
};

TEST(JsonParser, AcceptsAllOfTheGrammar) {
  for (const auto& [text, expected] : std::vector<Case>{
           {" {\t\"a\" :\r\n[ 1 , true , null , \"x \" , { } , [ ] ] } ",
            R"({"a":[1,true,null,"x ",{},[]]})"},
           {"123456789012345678901234567890", "123456789012345678901234567890"},
           {"[1e999999999999,-0,0.10,-1.5E-400]", "[1e999999999999,-0,0.10,-1.5E-400]"},
           {R"({"\u0065vent":"\"\\\/\b\f\n\r\t"})", R"({"event":"\"\\/\b\f\n\r\t"})"},
           {R"(["\ud83d\ude00","plain","\u0000","\\"])", R"(["😀","plain","\u0000","\\"])"},
           {R"(["\ud800","\udc00x","\ud800\u0041"])", R"(["�","�x","�A"])"},
           {R"({"":0,"":1})", R"({"":0,"":1})"},
           {"false", "false"},
           {"\"\"", "\"\""},
       }) {
    EXPECT_EQ(reread(text), expected);
  }
}

TEST(JsonParser, SaysWhereAndWhyItRefuses) {
  for (const auto& [text, expected] : std::vector<Case>{
           {"", "0: the text is empty"},
           {" \n", "0: the text is empty"},
           {"{} x", R"(3: trailing text after the value: "x")"},
           {"{}{}", R"(2: trailing text after the value: "{")"},
           {"{}\0"s, R"(2: trailing text after the value: "\u0000")"},
           {R"({"a":1,})", R"(7: expected a field name in double quotes, found "}")"},
           {"{'a':1}", "1: expected a field name in double quotes, found a single quote"},
           {R"({"a" 1})", R"(5: expected ":", found "1")"},
           {R"({"a":1)", R"(6: expected "," or "}", found the end of the text)"},
           {R"({"a":)", "5: expected a value, found the end of the text"},
           {R"(["a""b"])", R"(4: expected "," or "]", found a string)"},
           {"[1,]", R"(3: expected a value, found "]")"},
           {"[1}", R"(2: expected "," or "]", found "}")"},
           {"[NaN]", R"(1: expected a value, found "NaN")"},
           {"truee", R"(0: expected a value, found "truee")"},
           {"[01]", R"(1: "01" is not a valid number)"},
           {"[1.]", R"(1: "1." is not a valid number)"},
           {"-", R"(0: "-" is not a valid number)"},
           {"1e+", R"(0: "1e+" is not a valid number)"},
           {R"(["a","\x"])", R"(6: "\x" is not a valid escape)"},
           {R"("\u12g4")", R"(1: "\u12g4" is not a valid escape)"},
           {R"("\u12")", R"(1: "\u12" is not a valid escape)"},
           {R"({"a":"b\")", "5: the text ends inside a string"},
           {"\"a\tb\"", R"(2: a string holds the unescaped control character \t)"},
           {"\"caf\xE9\"", "4: byte 0xE9 is not valid UTF-8"},
           {"\"\xED\xA0\x80\"", "1: byte 0xED is not valid UTF-8"},
           {"\xEF\xBB\xBF{}", "0: expected a value, found a byte-order mark"},
       }) {
    EXPECT_EQ(reread(text), expected);
  }
}

TEST(JsonParser, NestsUpToTheLimit) {
  const std::string deepest = std::string(limits::json_depth, '[') + std::string(limits::json_depth, ']');
  EXPECT_EQ(reread(deepest), deepest);
  EXPECT_EQ(reread("[" + deepest + "]"), "512: nested deeper than the limit of 512 levels");
  EXPECT_EQ(reread(std::string(1'000'000, '[')), "512: nested deeper than the limit of 512 levels");
}

TEST(JsonParser, OneParserServesTextsOfAnySize) {
  Parser parser;
  for (const std::size_t elements : {1, 400'000, 2, 5000, 1}) {
    std::string text = "[";
    for (std::size_t i = 0; i < elements; ++i) text += "0,";
    text += R"("\n"])";
    const std::optional<Value> array = parser.parse(text);
    ASSERT_TRUE(array);
    EXPECT_EQ(array->size(), elements + 1);
  }
}

TEST(JsonValue, ConvertsNumbersOnRequest) {
  Parser parser;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(parser.parse("-9223372036854775808")->to_int64(), std::numeric_limits<std::int64_t>::min());
  EXPECT_EQ(parser.parse("9223372036854775808")->to_int64(), std::nullopt);
  EXPECT_EQ(parser.parse("1.0")->to_int64(), std::nullopt);
  EXPECT_EQ(parser.parse("0.1")->to_double(), 0.1);
  EXPECT_EQ(parser.parse("-1e+999")->to_double(), -infinity);
  EXPECT_EQ(parser.parse("1e-99999999999")->to_double(), 0.0);
  const std::string tiny = "0." + std::string(400, '0') + "1";
  const std::string huge = "1" + std::string(400, '0') + "e-2";
  EXPECT_EQ(parser.parse(tiny)->to_double(), 0.0);
  EXPECT_EQ(parser.parse(huge)->to_double(), infinity);
}

TEST(JsonValue, ReadsIntegersOfEveryLengthAtEveryPlace) {
  Parser parser;
  for (std::size_t indent = 0; indent < 10; ++indent) {
    for (std::int64_t number = 9; number < 1'000'000'000'000; number = (number * 10) + (number % 7)) {
      const std::string digits = std::to_string(number);
      const std::string text = std::string(indent, ' ') + "[" + digits + "]";
      EXPECT_EQ((*parser.parse(text)->elements().begin()).to_int64(), number);
      for (const char* wrong : {"0", "/", ";", "\xC3\xBF"}) {
        EXPECT_FALSE(parser.parse(std::string(indent, ' ') + "[" + wrong + digits + "]"));
      }
    }
  }
}

TEST(JsonValue, FindsTheLastMemberOfAName) {
  Parser parser;
  const Value object = *parser.parse(R"({"a":{"b":1},"b":[2],"a":3})");
  EXPECT_EQ(object.find("a")->text(), "3");
  EXPECT_TRUE(object.find("b")->is(Kind::array));
  EXPECT_FALSE(object.find("c"));
}

}  // namespace
}  // namespace weir::json
