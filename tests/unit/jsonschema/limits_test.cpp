#include "jsonschema/limits.hpp"

#include <vector>

#include "jsonschema/support.hpp"

namespace weir::jsonschema {
namespace {

/// `count` copies of `item` with commas between, where "@" is a copy's number and "%" the next one's.
std::string numbered(std::string_view item, std::size_t count) {
  std::string out;
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) out += ',';
    for (const char c : item)
      out += c == '@' || c == '%' ? std::to_string(c == '@' ? i : i + 1) : std::string(1, c);
  }
  return out;
}

TEST(Limits, TheDeepestRecordFitsARecursiveSchema) {
  const Schema schema = compile(R"({"$ref":"#/$defs/node","unevaluatedProperties":false,"$defs":{"node":
      {"oneOf":[{"type":"null"},{"type":"object","allOf":[{"type":"object","anyOf":[{"properties":{"a":{"$ref":"#"}}}]}]}]}}})");
  const auto nest = [](const char* core) {
    return repeat(R"({"a":)", limits::json_depth) + core + repeat("}", limits::json_depth);
  };
  EXPECT_EQ(verdict(schema, nest("null")), "valid");
  const std::string message = verdict(schema, nest("1"));
  EXPECT_TRUE(has(message, "/a/a: expected type object or null, found the number 1"));
  EXPECT_LT(message.size(), 400);
}

TEST(Limits, TheDeepestSchemaCompilesAndPassesItsMetaschema) {
  const std::string text =
      repeat(R"({"items":)", limits::json_depth) + "false" + repeat("}", limits::json_depth);
  EXPECT_TRUE(
      has(verdict(compile(text), repeat("[", limits::json_depth) + "1" + repeat("]", limits::json_depth)),
          "no item is allowed"));
  EXPECT_EQ(verdict(compile(R"({"$ref":"https://json-schema.org/draft/2020-12/schema"})"), text), "valid");
}

TEST(Limits, ADynamicLoopEndsAtTheDepthLimit) {
  for (const std::string loop :
       {R"("not":{"$dynamicRef":"#a"})", R"("oneOf":[{"$dynamicRef":"#a"}],"unevaluatedProperties":false)",
        R"("dependentSchemas":{"a":{"$dynamicRef":"#a"}})"}) {
    const Violation found = check(compile(R"({"$dynamicAnchor":"a",)" + loop + "}"), R"({"a":1})").value();
    EXPECT_EQ(found.message, "cannot be validated: the schema reached the limit of 3,072 nested subschemas");
    EXPECT_EQ(found.keyword, "limit");
  }
}

TEST(Limits, TheLargestStackFramesFitAtTheDepthLimit) {
  const Schema schema = compile(repeat(R"({"unevaluatedProperties":true,"oneOf":[)", 200) +
                                R"({"properties":{"a":{"$ref":"#"}}})" + repeat("]}", 200));
  EXPECT_TRUE(
      has(verdict(schema, repeat(R"({"a":)", 30) + "1" + repeat("}", 30)), "3,072 nested subschemas"));
}

TEST(Limits, ALongChainOfReferencesCostsNoDepth) {
  const Schema schema = compile(R"({"$ref":"#/$defs/0","$defs":{)" +
                                numbered(R"("@":{"$ref":"#/$defs/%"})", 5000) + R"(,"5000":{"minimum":1}}})");
  EXPECT_TRUE(has(verdict(schema, "0"), "(minimum)"));
}

TEST(Limits, ExponentialWorkIsAViolationEvenUnderNot) {
  const Schema schema = compile(R"({"not":{"$ref":"#/$defs/0"},"$defs":{)" +
                                numbered(R"("@":{"anyOf":[{"$ref":"#/$defs/%"},{"$ref":"#/$defs/%"}]})", 60) +
                                R"(,"60":{"type":"null"}}})");
  Validator validator(schema);
  json::Parser parser;
  EXPECT_EQ(validator.check(parser.parse("1").value()).value().message,
            "cannot be validated: the schema reached the limit of 1,001,000 steps");
  EXPECT_EQ(validator.check(parser.parse("null").value()).value().keyword, "not");
}

TEST(Limits, BacktrackingIsAViolationEvenUnderNot) {
  const std::string text = '"' + repeat("a", 60) + "!\"";
  EXPECT_TRUE(has(verdict(compile(R"({"pattern":"^(a+)+$"})"), text), "must match"));
  for (const char* schema : {R"({"pattern":"^(?=a)(a+)+$"})", R"({"not":{"pattern":"^(?=a)(a+)+$"}})"}) {
    EXPECT_TRUE(has(verdict(compile(schema), text), "(pattern) reached the limit of"));
  }
  EXPECT_TRUE(has(verdict(compile(R"({"patternProperties":{"^(?=a)(a+)+$":false}})"), "{" + text + ":1}"),
                  "(patternProperties) reached the limit of"));
  // Quadratic, although it never backtracks far from any one position.
  EXPECT_TRUE(has(verdict(compile(R"({"pattern":"(?=a*[bc])a"})"), '"' + repeat("a", 20'000) + '"'),
                  "reached the limit of"));
}

TEST(Limits, AMillionDigitsAreAnswered) {
  const std::string sevens = repeat("7", 1'000'000);
  EXPECT_EQ(verdict(compile(R"({"type":"integer","minimum":1e999999,"multipleOf":0.7})"), sevens + ".0"),
            "valid");
  EXPECT_TRUE(has(verdict(compile(R"({"multipleOf":3})"), sevens), "(multipleOf)"));
  EXPECT_TRUE(
      has(verdict(compile(R"({"uniqueItems":true})"), "[10e" + sevens + ",1e" + sevens.substr(1) + "8]"),
          "are equal"));
}

TEST(Limits, LargeListsAreNotSearchedForEachValue) {
  const std::string names = numbered(R"("n@")", 3000);
  const Schema wide = compile(R"({"required":[)" + names + R"(],"propertyNames":{"enum":[)" + names + "]}}");
  EXPECT_EQ(verdict(wide, "{" + numbered(R"("n@":1)", 3000) + "}"), "valid");
  EXPECT_EQ(verdict(wide, "{" + numbered(R"("n@":1)", 2999) + R"(,"n0":1})"),
            R"(required field "n2999" is missing)");
  EXPECT_TRUE(has(verdict(wide, "{}"), R"("n49" and 2,950 more are missing)"));

  const Schema unique = compile(R"({"uniqueItems":true})");
  EXPECT_TRUE(has(verdict(unique, "[" + numbered("@", 30'000) + ",7.0]"), "items 7 and 30000 are equal"));
}

TEST(Limits, ALargeRecordEarnsMoreSteps) {
  const Schema schema = compile(R"({"allOf":[)" + numbered(R"({"items":{"type":"integer"}})", 50) + "]}");
  EXPECT_EQ(verdict(schema, "[" + numbered("1", 30'000) + "]"), "valid");
}

}  // namespace
}  // namespace weir::jsonschema
