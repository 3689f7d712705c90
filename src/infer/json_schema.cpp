#include "infer/json_schema.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "json/writer.hpp"

namespace weir::infer {
namespace {

using json::Kind;
using Lines = std::vector<std::string>;

std::string as_json(std::string_view text) {
  std::string out;
  json::append_string(out, text);
  return out;
}

std::string object_of(const Lines& members, std::size_t indent) {
  if (members.size() <= 1 && (members.empty() || !members.front().contains('\n')))
    return fmt::format("{{{}}}", fmt::join(members, ""));
  const std::string margin(indent, ' ');
  return fmt::format("{{\n{0}  {1}\n{0}}}", margin, fmt::join(members, ",\n  " + margin));
}

Lines type_names(const Shape& shape) {
  Lines names;
  const auto add = [&](Kind kind, std::string_view name) {
    if (shape.of(kind).count > 0) names.push_back(as_json(name));
  };
  add(Kind::object, "object");
  add(Kind::array, "array");
  add(Kind::string, "string");
  add(Kind::number, shape.numbers.are_integers() ? "integer" : "number");
  add(Kind::boolean, "boolean");
  add(Kind::null, "null");
  return names;
}

std::string schema_of(const Shape& shape, std::size_t indent, Lines keywords = {}) {
  // Nulls alone say nothing of what else may come.
  if (shape.values() == 0) return object_of(keywords, indent);
  const Lines types = type_names(shape);
  keywords.push_back(types.size() == 1 ? R"("type": )" + types.front()
                                       : fmt::format(R"("type": [{}])", fmt::join(types, ", ")));
  Lines properties;
  Lines required;
  for (const Shape& member : shape.members) {
    properties.push_back(as_json(member.name) + ": " + schema_of(member, indent + 4));
    if (member.holders == shape.of(Kind::object).count) required.push_back(as_json(member.name));
  }
  if (!shape.is_too_deep) {
    if (!properties.empty()) keywords.push_back(R"("properties": )" + object_of(properties, indent + 2));
    if (!required.empty()) keywords.push_back(fmt::format(R"("required": [{}])", fmt::join(required, ", ")));
    for (const Shape& entry : shape.entry)
      keywords.push_back(R"("additionalProperties": )" + schema_of(entry, indent + 2));
    for (const Shape& element : shape.element)
      keywords.push_back(R"("items": )" + schema_of(element, indent + 2));
  }
  return object_of(keywords, indent);
}

}  // namespace

std::string json_schema_of(const Shape& shape) {
  return schema_of(shape, 0, {R"("$schema": "https://json-schema.org/draft/2020-12/schema")"}) + '\n';
}

}  // namespace weir::infer
