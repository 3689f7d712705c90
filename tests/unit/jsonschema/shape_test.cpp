#include <array>
#include <vector>

#include "jsonschema/limits.hpp"
#include "jsonschema/support.hpp"

namespace weir::jsonschema {
namespace {

std::string show(const Shape& shape) {
  constexpr std::array kinds = {"any", "boolean", "integer", "number", "string", "array", "object"};
  std::string out = kinds.at(static_cast<std::size_t>(shape.kind));
  for (const Shape& element : shape.element) out += "<" + show(element) + ">";
  for (const Shape& property : shape.properties) {
    out += (&property == shape.properties.data() ? "(" : " ") + property.name + ":" + show(property);
  }
  return shape.properties.empty() ? out : out + ")";
}

std::size_t count_places(const Shape& shape) {
  std::size_t count = 1;
  for (const Shape& property : shape.properties) count += count_places(property);
  return count;
}

TEST(Shape, FollowsTheSchema) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"true", "any"},
      {R"({"type":["integer","null"]})", "integer"},
      {R"({"type":["integer","number"]})", "number"},
      {R"({"type":["integer","string"]})", "any"},
      {R"({"type":"number","allOf":[{"type":"integer"}]})", "integer"},
      {R"({"enum":[1,2.5,null]})", "number"},
      {R"({"oneOf":[{"const":"a"},{"const":"b"}]})", "string"},
      {R"({"required":["z","b"],"properties":{"b":{"type":"boolean"},"a":{}}})",
       "object(b:boolean a:any z:any)"},
      {R"({"type":"array","items":{"anyOf":[{"type":"null"},{"$ref":"#/$defs/a"}]},
           "$defs":{"a":{"properties":{"x":{"type":"string"}}}}})",
       "array<object(x:string)>"},
      {R"({"type":"array","prefixItems":[true],"items":{"type":"string"}})", "array"},
      {R"({"type":"object","additionalProperties":{"type":"number"}})", "object<number>"},
      {R"({"allOf":[{"properties":{"a":{"minimum":1}}},{"properties":{"b":true,"a":{"type":"integer"}}}]})",
       "object(a:integer b:any)"},
      {R"({"properties":{"next":{"$ref":"#"},"all":{"type":"array","items":{"$ref":"#"}}}})",
       "object(next:any all:array<any>)"},
      {R"({"$ref":"#/$defs/base","properties":{"child":{"$ref":"#/$defs/base"}},
           "$defs":{"base":{"properties":{"id":{"type":"string"}}}}})",
       "object(child:object(id:string) id:string)"},
  };
  for (const auto& [schema, expected] : cases) EXPECT_EQ(show(compile(schema).shape()), expected) << schema;
}

TEST(Shape, IsBounded) {
  const std::string deep = repeat(R"({"type":"array","items":)", 100) + "true" + repeat("}", 100);
  EXPECT_EQ(show(compile(deep).shape()),
            repeat("array<", limits::shape_depth) + "any" + repeat(">", limits::shape_depth));

  std::string doubling = R"({"$ref":"#/$defs/0","$defs":{"30":true)";
  for (int i = 0; i < 30; ++i) {
    const std::string next = R"({"$ref":"#/$defs/)" + std::to_string(i + 1) + "\"}";
    doubling.append(",\"" + std::to_string(i))
        .append(R"(":{"properties":{"a":)")
        .append(next)
        .append(",\"b\":")
        .append(next)
        .append("}}");
  }
  EXPECT_EQ(count_places(compile(doubling + "}}").shape()), limits::shape_places + 1);
}

}  // namespace
}  // namespace weir::jsonschema
