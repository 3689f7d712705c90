#include "plan/infer_columns.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "plan/plan.hpp"

namespace weir::plan {
namespace {

using jsonschema::Shape;

Type type_of(const Shape& shape);

std::vector<Field> fields_of(const Shape& object) {
  std::map<std::string, int> uses;
  for (const Shape& property : object.properties) ++uses[to_upper(property.name)];

  std::vector<Field> fields;
  for (const Shape& property : object.properties) {
    const std::string upper = to_upper(property.name);
    fields.push_back({.name = uses[upper] == 1 ? upper : property.name,
                      .type = type_of(property),
                      .spelling = property.name});
  }
  return fields;
}

Type type_of(const Shape& shape) {
  const auto element = [&] {
    return shape.element.empty() ? Type(TypeKind::string) : type_of(shape.element[0]);
  };
  switch (shape.kind) {
    case Shape::Kind::boolean: return Type(TypeKind::boolean);
    case Shape::Kind::integer: return Type(TypeKind::bigint);
    case Shape::Kind::number: return Type(TypeKind::double_precision);
    case Shape::Kind::array: return Type::array(element());
    case Shape::Kind::object:
      return shape.properties.empty() ? Type::map(Type(TypeKind::string), element())
                                      : Type::structure(fields_of(shape));
    default: return Type(TypeKind::string);
  }
}

}  // namespace

std::vector<Field> infer_columns(const Shape& shape, std::span<const Field> keys) {
  // Only a script may hide a pseudo-column. A property called "rowvalue" is reached in backticks.
  const auto is_pseudo = [](const Field& column) { return std::ranges::contains(pseudo_names, column.name); };
  std::vector<Field> columns = fields_of(shape);
  for (Field& column : columns) {
    if (is_pseudo(column)) column.name = column.spelling;
  }
  std::erase_if(columns, [&](const Field& column) {
    return is_pseudo(column) || std::ranges::contains(keys, column.name, &Field::name);
  });
  return columns;
}

}  // namespace weir::plan
