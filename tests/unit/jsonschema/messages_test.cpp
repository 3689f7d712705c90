#include <vector>

#include "jsonschema/support.hpp"

namespace weir::jsonschema {
namespace {

struct Case {
  std::string_view schema;
  std::string_view instance;
  std::string_view path;
  std::string_view keyword;
  std::string_view message;
};

TEST(Messages, SayWhereWhatWasWantedAndWhatWasFound) {
  constexpr std::string_view payment = R"({"oneOf":[
      {"properties":{"kind":{"const":"cash"},"amount":{"type":"number"}},"required":["kind"]},
      {"properties":{"kind":{"const":"card"},"amount":{"minimum":1}},"required":["kind","number"]}]})";
  const std::vector<Case> cases = {
      {R"({"required":["currency"]})", "{}", "/currency", "required",
       R"(required field "currency" is missing)"},
      {R"({"items":{"required":["a/b","c","d","e"]}})", R"([1,{"c":1}])", "/1/a~1b", "required",
       R"(/1: required fields "a/b", "d" and "e" are missing)"},
      {R"({"properties":{"amount":{"minimum":0}}})", R"({"x":[[]],"amount":-3})", "/amount", "minimum",
       "/amount: must be at least 0 (minimum), found the number -3"},
      {R"({"properties":{"customer":{"type":"object"}}})", R"({"customer":"x"})", "/customer", "type",
       R"(/customer: expected type object, found the string "x")"},
      {R"({"type":["null","integer"]})", "1.5", "", "type",
       "expected type integer or null, found the number 1.5"},
      {R"({"exclusiveMaximum":1e2})", "100", "", "exclusiveMaximum",
       "must be less than 1e2 (exclusiveMaximum), found the number 100"},
      {R"({"multipleOf":0.01})", "0.001", "", "multipleOf",
       "must be a multiple of 0.01 (multipleOf), found the number 0.001"},
      {R"({"enum":["EUR","USD",null]})", R"("eur")", "", "enum",
       R"(must be one of "EUR", "USD" or null (enum), found the string "eur")"},
      {R"({"const":[1]})", "[2]", "", "const", "must be [1] (const), found [2]"},
      {R"({"maxLength":1})", R"("é\n")", "", "maxLength",
       R"(must have at most 1 character (maxLength), found 2 in the string "é\n")"},
      {R"({"pattern":"^a"})", R"("b")", "", "pattern", R"(must match "^a" (pattern), found the string "b")"},
      {R"({"format":"date"})", R"("soon")", "", "format",
       R"(must be a valid date such as "2024-05-17" (format), found the string "soon")"},
      {R"({"minItems":2})", "[1]", "", "minItems", "must have at least 2 items (minItems), found 1"},
      {R"({"contains":false})", "[1]", "", "contains",
       "must have at least 1 matching item (contains), found 0"},
      {R"({"uniqueItems":true})", "[3,1,3,1]", "", "uniqueItems",
       "must have no equal items (uniqueItems), found that items 0 and 2 are equal"},
      {R"({"prefixItems":[true],"items":false})", "[1,2]", "/1", "items",
       "/1: no item is allowed at this position (items), found the number 2"},
      {R"({"additionalProperties":false})", R"({"a":true})", "/a", "additionalProperties",
       "/a: this field is not allowed (additionalProperties), found true"},
      {R"({"unevaluatedProperties":false})", R"({"a":{}})", "/a", "unevaluatedProperties",
       "/a: this field is not allowed (unevaluatedProperties), found an object"},
      {R"({"maxProperties":0})", R"({"a":1})", "", "maxProperties",
       "must have at most 0 fields (maxProperties), found 1"},
      {R"({"dependentRequired":{"a":["b"]}})", R"({"a":1})", "/b", "dependentRequired",
       R"(field "b" is missing although "a" is present (dependentRequired))"},
      {R"({"propertyNames":{"pattern":"^a"}})", R"({"b":1})", "/b", "propertyNames",
       R"(/b: the field name "b" is not allowed (propertyNames): must match "^a" (pattern), found the string "b")"},
      {R"({"not":{"type":"null"}})", "null", "", "not",
       "must not match the excluded schema (not), found null"},
      {"false", "1", "", "false", "the schema is false, which allows no value, found the number 1"},
      {R"({"oneOf":[true,false,true]})", "1", "", "oneOf",
       "must match exactly one alternative (oneOf), found the number 1, which matches numbers 1 and 3"},
      {R"({"anyOf":[{"type":"string"},{"type":"null"}]})", "1", "", "anyOf",
       "no alternative matches (anyOf): expected type string or null, found the number 1"},
      {R"({"items":{"anyOf":[{"type":"null"},{"minimum":5}]}})", "[1]", "/0", "anyOf",
       "/0: no alternative matches (anyOf); the closest is number 2: must be at least 5 (minimum), found the "
       "number 1"},
      {payment, R"({"amount":0,"kind":"card"})", "", "oneOf",
       "no alternative matches (oneOf); the closest is number 2: /amount: must be at least 1 (minimum), "
       "found the number 0"},
      {payment, R"({"kind":"card"})", "", "oneOf",
       R"(no alternative matches (oneOf); the closest is number 2: required field "number" is missing)"},
      {R"({"not":{"properties":{"a":{"const":1}}}})", R"({"a":2,"a":1})", "/a", "properties",
       R"(/a: the field "a" is repeated with different values, so the verdict would depend on which is read (properties))"},
  };
  for (const Case& test : cases) {
    const Violation found =
        check(compile(test.schema, {.assert_formats = true}), test.instance).value_or(Violation{});
    EXPECT_EQ(found.message, test.message) << test.schema;
    EXPECT_EQ(found.path, test.path) << test.schema;
    EXPECT_EQ(found.keyword, test.keyword) << test.schema;
  }
}

TEST(Messages, StayShort) {
  const std::string huge = repeat("x", 100'000);
  const Schema schema =
      compile(R"({"additionalProperties":{"enum":[)" + repeat('"' + repeat("y", 500) + "\",", 50) + "1]}}");
  const Violation found = check(schema, "{\"" + huge + "\":\"" + huge + "\"}").value();
  EXPECT_LT(found.message.size(), 1000);
  EXPECT_TRUE(has(found.message, "or 41 more (enum)"));
  EXPECT_EQ(found.path, "/" + huge);
}

TEST(Messages, RefuseAnInvalidSchema) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"{\n  \"é\": 1,}", "the inline schema is not valid JSON: line 2, column 10: expected a field name"},
      {"", "line 1, column 1: the text is empty"},
      {"[]", "the inline schema: a schema must be an object or a boolean, found an array"},
      {R"({"properties":{"a":{"type":"strng"}}})",
       R"(the inline schema, at /properties/a/type: unknown type "strng" | did you mean "string"?)"},
      {R"({"properties":{"a":"string"}})", R"(| write {"type": "string"})"},
      {R"({"required":"a"})",
       R"(at /required: "required" needs an array of field names, found the string "a")"},
      {R"({"$defs":{"unused":{"minLength":-1}}})",
       "at /$defs/unused/minLength: \"minLength\" needs an integer that is not negative"},
      {R"({"multipleOf":0})", "needs a number above 0"},
      {R"({"minimum":"1"})", "needs a number"},
      {R"({"minimum":1e9999999999999999})", "needs an exponent within the limit"},
      {R"({"exclusiveMinimum":true})", "the form of draft 4"},
      {R"({"items":[true]})", R"(use "prefixItems")"},
      {R"({"anyOf":[]})", "at least one schema"},
      {R"({"$ref":1})", "needs a string"},
      {R"({"$schema":"http://json-schema.org/draft-03/schema#"})",
       R"(at /$schema: unknown "$schema" "http://json-schema.org/draft-03/schema#")"},
      {R"({"pattern":"(a"})", R"(at /pattern: the pattern "(a" is not valid: a group is not closed)"},
      {R"({"patternProperties":{"\\Z":true}})", R"(at /patternProperties/\Z: the pattern "\Z" is not valid)"},
      {R"({"pattern":"\\p{Nonsense}"})", "cannot be used: unknown property"},
      {R"({"pattern":"(?<=a+)b"})", "cannot be used: length of lookbehind"},
      {R"({"$ref":"#/$defs/adress","$defs":{"address":true}})",
       R"(there is no entry "adress" | did you mean "address"?)"},
      {R"({"$ref":"#nowhere"})", R"(there is no anchor "nowhere")"},
      {R"({"$ref":"#"})", "refers back to itself"},
      {R"({"items":{"$ref":"#/$defs/a"},"$defs":{"a":{"not":{"anyOf":[{"$ref":"#/$defs/a"}]}}}})",
       "at /$defs/a/not/anyOf/0: the schema refers back"},
  };
  for (const auto& [schema, message] : cases) EXPECT_TRUE(has(refusal([&] { compile(schema); }), message));
}

TEST(Messages, WarnOfWhatIsIgnored) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {R"({"requird":["a"]})",
       R"(at /requird: "requird" is ignored: it is not a keyword; did you mean "required"?)"},
      {R"({"additionalItems":false})", "it is not a keyword in draft 2020-12"},
      {R"({"nullable":true})", R"(add "null" to "type")"},
      {R"({"type":"string","type":"null"})", R"("type" is repeated)"},
      {R"({"format":"datetime"})", R"(did you mean "date-time"?)"},
      {R"({"$schema":"http://json-schema.org/draft-07/schema","$ref":"#/$defs/a","$defs":{"a":true},"minimum":1})",
       R"("$ref" overrides)"},
  };
  for (const auto& [text, warning] : cases) {
    const Schema schema = compile(text, {.assert_formats = true});
    ASSERT_EQ(schema.warnings().size(), 1) << text;
    EXPECT_TRUE(has(schema.warnings().front(), warning));
  }
  const Schema quiet =
      compile(R"({"title":"","description":"","default":1,"examples":[],"$comment":"","x-owner":"",
      "readOnly":true,"deprecated":true,"$ref":"https://json-schema.org/draft/2020-12/schema"})");
  EXPECT_EQ(quiet.warnings(), std::vector<std::string>());
}

}  // namespace
}  // namespace weir::jsonschema
