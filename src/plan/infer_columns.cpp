#include "plan/infer_columns.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "plan/pseudo_columns.hpp"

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
                      .spelling = property.name,
                      .declared = property.name});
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

/// Less those that `keys` has. Only a script may hide a pseudo-column, so a field called "rowvalue"
/// is reached in backticks.
std::vector<Field> as_columns(std::vector<Field> fields, std::span<const Field> keys) {
  for (Field& field : fields) {
    if (is_pseudo_column(field.name)) field.name = field.declared;
  }
  std::erase_if(fields, [&](const Field& field) {
    return is_pseudo_column(field.name) || std::ranges::contains(keys, field.name, &Field::name);
  });
  return fields;
}

}  // namespace

std::vector<Field> infer_columns(const jsonschema::Shape& shape, std::span<const Field> keys) {
  return as_columns(fields_of(shape), keys);
}

Type with_sql_names(const Type& type, LetterCase letter_case) {
  if (!type.is_nested()) return type;
  if (type.is(TypeKind::array)) return Type::array(with_sql_names(type.element(), letter_case));
  if (type.is(TypeKind::map)) return Type::map(type.key(), with_sql_names(type.element(), letter_case));

  std::map<std::string, int> uses;
  for (const Field& field : type.fields()) ++uses[to_upper(field.name)];
  std::vector<Field> fields;
  for (const Field& field : type.fields()) {
    const std::string upper = to_upper(field.name);
    fields.push_back({.name = letter_case == LetterCase::upper && uses[upper] == 1 ? upper : field.name,
                      .type = with_sql_names(field.type, letter_case),
                      .declared = field.name});
  }
  return Type::structure(std::move(fields));
}

std::vector<Field> infer_columns(const Type& record, std::span<const Field> keys) {
  return as_columns({record.fields().begin(), record.fields().end()}, keys);
}

}  // namespace weir::plan
