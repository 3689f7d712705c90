#include <vector>

#include "jsonschema/support.hpp"

namespace weir::jsonschema {
namespace {

struct Case {
  std::string_view schema;
  std::vector<std::string_view> valid;
  std::vector<std::string_view> invalid;
};

void run(const std::vector<Case>& cases, const Options& options = {}) {
  for (const Case& test : cases) {
    // One validator takes them all, so nothing may carry over from one record to the next.
    Validator validator(compile(test.schema, options));
    json::Parser parser;
    for (const std::string_view text : test.invalid) {
      EXPECT_TRUE(validator.check(parser.parse(text).value())) << test.schema << " accepts " << text;
    }
    for (const std::string_view text : test.valid) {
      EXPECT_FALSE(validator.check(parser.parse(text).value())) << test.schema << " refuses " << text;
    }
  }
}

TEST(Keywords, OnValues) {
  run({
      {"true", {"1", "null", "{}"}, {}},
      {"false", {}, {"1", "null", "{}"}},
      {R"({"required":["a"]})", {"1", "[]", R"({"a":null})"}, {"{}", R"({"A":1})"}},
      {R"({"type":["string","null"]})", {R"("")", "null"}, {"0", "false", "[]"}},
      {R"({"enum":[1,"1",null,[1,{"a":2,"b":3}]]})",
       {"1.0", R"("1")", "null", R"([1e0,{"b":3,"a":2}])"},
       {"true", "2", R"("")", R"([1,{"a":2}])", "{}"}},
      {R"({"const":"a","enum":["a","b"]})", {R"("a")"}, {R"("b")"}},
      {R"({"minLength":2,"maxLength":3})", {R"("😀😀")", R"("ééé")"}, {R"("😀")", R"("abcd")"}},
      {R"({"prefixItems":[{"type":"string"}],"items":{"type":"integer"},"maxItems":3})",
       {"[]", R"(["a",1,2])"},
       {"[1]", R"(["a","b"])", R"(["a",1,2,3])"}},
      {R"({"contains":{"const":1},"minContains":2,"maxContains":3})", {"[1,0,1]"}, {"[1]", "[1,1,1,1]"}},
      {R"({"uniqueItems":true})",
       {R"([1,"1",true,[1],[[1]],[],{},"",null])", R"([["a","b"],["ab"]])"},
       {"[1,2,1.0]", "[0,-0.0]", R"([{"a":1,"b":2},{"b":2,"a":1}])"}},
      {R"({"properties":{"a":true},"patternProperties":{"^x":{"type":"null"}},"additionalProperties":false})",
       {R"({"a":1,"xy":null})"},
       {R"({"xy":1})", R"({"b":1})", R"({"":1})"}},
      {R"({"properties":{"":false,"aaaa":false,"12345678-a-12345678":false}})",
       {R"({"aaaaa":1,"12345678-b-12345678":1,"\u0000":1})"},
       {R"({"":1})", R"({"\u0061aaa":1})", R"({"12345678-a-12345678":1})"}},
      {R"({"dependentRequired":{"a":["b"]},"dependentSchemas":{"b":{"maxProperties":2}}})",
       {"{}", R"({"a":1,"b":1})"},
       {R"({"a":1})", R"({"a":1,"b":1,"c":1})"}},
  });
}

TEST(Keywords, ThatCombineSchemas) {
  run({
      {R"({"oneOf":[{"multipleOf":2},{"multipleOf":3}]})", {"2", "3"}, {"1", "6"}},
      {R"({"if":{"minimum":0},"then":{"const":1},"else":{"not":{"const":-1}}})", {"1", "-2"}, {"2", "-1"}},
      {R"({"anyOf":[true,{"properties":{"a":{"const":1}}}],"unevaluatedProperties":false})",
       {R"({"a":1})"},
       {R"({"a":2})", R"({"b":1})"}},
      {R"({"properties":{"a":true},"allOf":[{"unevaluatedProperties":false}]})", {"{}"}, {R"({"a":1})"}},
      {R"({"prefixItems":[true],"contains":{"type":"string"},"unevaluatedItems":false})",
       {R"([1,"a","b"])"},
       {R"([1,"a",2])"}},
      {R"({"$ref":"list","$defs":{"mine":{"$dynamicAnchor":"item","type":"string"},
           "list":{"$id":"list","items":{"$dynamicRef":"#item"},"$defs":{"any":{"$dynamicAnchor":"item"}}}}})",
       {R"(["a"])"},
       {"[1]"}},
  });
}

TEST(Keywords, OfEarlierDrafts) {
  run({{R"({"type":"integer","minimum":1,"exclusiveMinimum":true})", {"2"}, {"1", "2.0"}}},
      {.default_draft = Draft::draft4});
  run({{R"({"$ref":"#/definitions/a","maximum":1,"definitions":{"a":{"minimum":0}}})", {"5"}, {"-1"}},
       {R"({"items":[true],"additionalItems":false,"prefixItems":[false]})", {"[1]"}, {"[1,2]"}}},
      {.default_draft = Draft::draft7});
  run({{R"({"$recursiveAnchor":true,"$ref":"tree","unevaluatedProperties":false,"$defs":{"tree":
           {"$id":"tree","$recursiveAnchor":true,"properties":{"next":{"$recursiveRef":"#"}}}}})",
        {R"({"next":{}})"},
        {R"({"next":{"nxt":1}})"}}},
      {.default_draft = Draft::draft2019_09});
}

TEST(Keywords, NumbersAreExact) {
  run({
      {R"({"type":"integer"})",
       {"1.0", "1e400", "1.5e1", "-0.0", "1e999999999", "100e-2"},
       {"1e-400", "1.00000000000000000001"}},
      {R"({"maximum":123456789012345678901234567890})",
       {"123456789012345678901234567890.0", "-1e400", "1e-99999999999999999999999"},
       {"123456789012345678901234567891", "1e99999999999999999999999"}},
      {R"({"exclusiveMinimum":0,"exclusiveMaximum":1e400})",
       {"1e-400", "9.99e399"},
       {"0", "-0", "10e399", "0e999"}},
      {R"({"minimum":-10.25})", {"-10.25", "-1025e-2", "-10.2"}, {"-10.251", "-11"}},
      {R"({"multipleOf":0.1})", {"0.3", "1e308", "0", "-4.70"}, {"0.30000000000000004", "1e-999999999"}},
      {R"({"multipleOf":1.024})", {"1e999999999", "2.048", "128"}, {"1", "64"}},
      {R"({"multipleOf":7})", {"7e999999999", "864197523086419752308641975230"}, {"1e999999999", "3.5"}},
      {R"({"multipleOf":999999999999999999})",
       {"999999999999999999999999999999999999"},
       {"1999999999999999999"}},
      {R"({"multipleOf":1234567890123456789.01})",
       {"2469135780246913578.02"},
       {"2469135780246913578.03", "1e99"}},
      {R"({"maxLength":1e30,"minItems":2.0})", {R"("abc")", "[1,2]"}, {"[1]"}},
      {R"({"uniqueItems":true})",
       {"[9007199254740992,9007199254740993]", "[1e99999999999999999998,1e99999999999999999999]"},
       {"[10e99999999999999999999,1e100000000000000000000]", "[0.1e1000000000000000000,1e999999999999999999]",
        "[10e-1000000000000000000,1e-999999999999999999]"}},
  });
}

TEST(Keywords, RepeatedNamesFoolNothing) {
  run({
      {R"({"properties":{"a":{"type":"string"}}})",
       {R"({"a":"x","a":"y"})"},
       {R"({"a":1,"a":"x"})", R"({"a":"x","a":1})"}},
      {R"({"required":["a","b"]})", {R"({"a":1,"a":1,"b":1})"}, {R"({"a":1,"a":1})"}},
      {R"({"minProperties":2,"maxProperties":2})", {R"({"a":1,"b":1,"a":1})"}, {R"({"a":1,"a":1})"}},
      {R"({"not":{"properties":{"role":{"const":"admin"}}}})",
       {R"({"role":"user","role":"guest"})"},
       {R"({"role":"user","role":"admin"})", R"({"role":"admin","role":"user"})"}},
      {R"({"not":{"unevaluatedProperties":{"const":1}}})", {R"({"a":2,"a":3})"}, {R"({"a":2,"a":1})"}},
      {R"({"if":{"properties":{"kind":{"const":"card"}}},"then":{"required":["number"]}})",
       {R"({"kind":"cash"})"},
       {R"({"kind":"cash","kind":"card"})"}},
      {R"({"const":{"a":1}})", {R"({"a":1,"a":1.0})"}, {R"({"a":2,"a":1})", R"({"a":1,"a":2})"}},
      {R"({"uniqueItems":true})", {}, {R"([{"a":1},{"a":1,"a":1}])", R"([{"a":1},{"a":1,"a":2}])"}},
  });
}

TEST(Keywords, PatternsMeanWhatTheyDoInEcmaScript) {
  run({
      {R"({"pattern":"^a.$"})", {R"("a😀")"}, {R"("ab\n")", R"("a\r")", R"("a\u2028")"}},
      {R"({"pattern":"^\\d\\w\\s$"})", {R"("1_\ufeff")"}, {R"("٣a ")", R"("1é ")"}},
      {R"({"pattern":"^[^\\S\\n][\\w-.]\\-}$"})", {R"(" --}")", R"("\t.-}")"}, {R"("\na-}")", R"(" /-}")"}},
      {R"({"pattern":"^[[:alpha:]]$"})", {R"(":]")"}, {R"("b")"}},
      {R"({"pattern":"^[^]|[]"})", {R"("\n")"}, {R"("")"}},
      {R"({"pattern":"^\\ud83d\\ude00\\u{e9}\\x41[\\ud800-\\udfff]?$"})", {R"("😀éA")"}, {R"("😀eA")"}},
      {R"({"pattern":"^\\p{Lowercase_Letter}\\p{Script=Greek}\\P{Assigned}?$"})",
       {R"("éα")"},
       {R"("Éα")", R"("éαa")"}},
      {R"({"pattern":"^(?=.*\\d)(?!x).{03}(?<!z)$"})", {R"("a1b")"}, {R"("abc")", R"("x1b")", R"("a1z")"}},
      {R"({"pattern":"^(?<q>['*])(x)?a\\2\\k<q>$"})", {R"("'a'")", R"("*xax*")"}, {R"("'a*")"}},
      {R"({"pattern":"\\B"})", {R"("ab")"}, {R"("aéa")"}},
      {R"({"pattern":"^(?i:ab)c{1,2000}$"})", {R"("ABc")"}, {R"("ABC")"}},
  });
}

TEST(Keywords, FormatsAreAssertedOnRequest) {
  run({{R"({"format":"date"})", {R"("soon")"}, {}}});
  run(
      {
          {R"({"format":"date-time"})",
           {R"("2024-02-29T09:30:00.5+01:00")", R"("2016-12-31T23:59:60Z")", "1"},
           {R"("2023-02-29T09:30:00Z")", R"("2024-01-01T09:30:00")", R"("2024-01-01T09:30:60Z")",
            R"("2024-01-01T")"}},
          {R"({"format":"duration"})", {R"("P1DT12H")"}, {R"("PT")"}},
          {R"({"format":"email"})",
           {R"("a.b+c@example.com")"},
           {R"("a..b@example.com")", R"("é@example.com")"}},
          {R"({"format":"idn-email"})", {R"("é@bücher.example")"}, {R"("é")"}},
          {R"({"format":"hostname"})", {R"("a-b.example")"}, {R"("a_b.example")"}},
          {R"({"format":"idn-hostname"})", {R"("bücher.example")"}, {R"("a·b")"}},
          {R"({"format":"ipv4"})", {R"("192.0.2.1")"}, {R"("192.0.2.01")"}},
          {R"({"format":"ipv6"})", {R"("::ffff:192.0.2.1")", R"("1:2:3:4:5:6:7::")"}, {R"("1::2::3")"}},
          {R"({"format":"uri"})", {R"("https://[::1]:80/a?b#c")"}, {R"("/a")", R"("https://example.com/é")"}},
          {R"({"format":"iri-reference"})", {R"("../é")"}, {R"("a b")"}},
          {R"({"format":"uri-template"})", {R"("/a{?b,c*}")"}, {R"("/a{b")"}},
          {R"({"format":"uuid"})", {R"("123e4567-e89b-12d3-a456-426614174000")"}, {R"("123e4567")"}},
          {R"({"format":"relative-json-pointer"})", {R"("1/a~0")"}, {R"("1/a~")"}},
          {R"({"format":"regex"})", {R"("a+")"}, {R"("a++")", R"("\\")", R"("[a")", R"("\\k<")"}},
      },
      {.assert_formats = true});
}

}  // namespace
}  // namespace weir::jsonschema
