#include "library/typed_part.hpp"

#include <utility>

namespace weir::library {
namespace {

formats::Layout with_columns(formats::Layout layout, const Type& type) {
  if (!layout.columns.empty()) return layout;
  formats::Layout plain{.format = formats::Format::kafka,
                        .columns = {Field{.name = "value", .type = type}},
                        .wrapped = false,
                        .is_key = layout.is_key};
  if (find_unsupported(plain, formats::Direction::write)) plain.format = formats::Format::json;
  return plain;
}

bool is_one_column(const Type& type, std::span<const Field> columns) {
  if (columns.size() != 1) return false;
  if (!type.is(TypeKind::structure)) return true;
  // The column is the struct, unless it is the struct's one member.
  const Field& first = type.fields().front();
  const bool is_member =
      type.fields().size() == 1 && first.type.is(TypeKind::structure) && find_field(columns, first.name);
  return columns.front().type.is(TypeKind::structure) && !is_member;
}

}  // namespace

TypedPart::TypedPart(const detail::Schema& schema, formats::Layout layout, Conversion::Way way)
    : TypedPart(type_of(schema), std::move(layout), way) {}

TypedPart::TypedPart(const Type& type, formats::Layout layout, Conversion::Way way)
    : layout_(with_columns(std::move(layout), type)),
      is_one_column_(is_one_column(type, layout_.columns)),
      conversion_(type, is_one_column_ ? layout_.columns.front().type : Type::structure(layout_.columns), way,
                  layout_.is_key ? "the key" : "the value") {}

std::span<const Value> TypedPart::to_columns(Value value, Arena& arena) const {
  const Value converted = conversion_.apply(value, arena);
  if (!is_one_column_) return converted.as_items();
  const std::span<Value> column = arena.array<Value>(1);
  column.front() = converted;
  return column;
}

Value TypedPart::from_columns(std::span<const Value> columns, Arena& arena) const {
  return conversion_.apply(is_one_column_ ? columns.front() : Value::of_items(columns), arena);
}

}  // namespace weir::library
