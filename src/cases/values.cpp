#include "cases/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/base64.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/common/coercion.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"

namespace weir::cases {
namespace {

using Kind = Datum::Kind;

/// A member whose name is exactly that of another field belongs to that one.
const Datum* member_for(const Field& field, const Datum& object, std::span<const Field> fields) {
  if (const Datum* exact = object.find(field.written_name())) return exact;
  const auto found = std::ranges::find_if(object.items, [&](const Datum& member) {
    return equals_ignoring_case(member.name, field.name) &&
           !std::ranges::contains(fields, member.name, &Field::written_name);
  });
  return found == object.items.end() ? nullptr : &*found;
}

Value to_nested_value(const Datum& datum, const Type& type, const std::string& path, Arena& arena) {
  const std::span<const Field> fields = type.fields();
  const std::size_t width = type.is(TypeKind::map) ? 2 : 1;
  const std::span<Value> items =
      arena.array<Value>(type.is(TypeKind::structure) ? fields.size() : width * datum.items.size());
  for (std::size_t i = 0; i < items.size(); i += width) {
    if (type.is(TypeKind::array)) {
      items[i] = to_value(datum.items[i], type.element(), fmt::format("{}/{}", path, i), arena);
    } else if (type.is(TypeKind::map)) {
      const Datum& entry = datum.items[i / 2];
      const std::string place = path + "/" + entry.name;
      items[i] = to_value(Datum::of_text(entry.name), type.key(), place, arena);
      items[i + 1] = to_value(entry, type.element(), place, arena);
    } else if (const Datum* member = member_for(fields[i], datum, fields)) {
      items[i] = to_value(*member, fields[i].type, path + "/" + member->name, arena);
    }
  }
  return Value::of_items(items);
}

Datum to_nested_datum(std::span<const Value> items, const Type& type) {
  Datum datum{.kind = type.is(TypeKind::array) ? Kind::list : Kind::object};
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (type.is(TypeKind::array)) {
      datum.items.push_back(to_datum(items[i], type.element()));
    } else if (type.is(TypeKind::structure)) {
      datum.add(type.fields()[i].written_name(), to_datum(items[i], type.fields()[i].type));
    } else if (i % 2 == 1) {
      datum.add(to_datum(items[i - 1], type.key()).to_text(), to_datum(items[i], type.element()));
    }
  }
  return datum;
}

}  // namespace

Value to_value(const Datum& datum, const Type& type, const std::string& path, Arena& arena) {
  if (datum.is(Kind::null)) return {};
  Value value;
  if (type.is_nested()) {
    if (datum.is(type.is(TypeKind::array) ? Kind::list : Kind::object))
      value = to_nested_value(datum, type, path, arena);
  } else {
    value = formats::parse_scalar(arena.copy(datum.to_text()), type, arena);
  }
  if (!value.is_null()) return value;
  throw UsageError(fmt::format("{}: {} is not a value of type {}", path, datum.shown(), type.to_string()),
                   "to feed bytes that the format cannot hold, give them as value_base64 or key_base64");
}

Datum to_datum(Value value, const Type& type) {
  if (value.is_null()) return {};
  if (type.is_nested()) return to_nested_datum(value.as_items(), type);
  Datum datum;
  switch (type.kind()) {
    case TypeKind::boolean: return {.kind = Kind::boolean, .text = value.as_boolean() ? "true" : "false"};
    case TypeKind::string: return Datum::of_text(value.as_text());
    case TypeKind::bytes: return {.kind = Kind::bytes, .text = base64::encode(value.as_text())};
    case TypeKind::double_precision:
      datum.kind = Kind::real;
      append_double(datum.text, value.as_double());
      return datum;
    case TypeKind::decimal:
      datum.kind = Kind::decimal;
      value.as_decimal().append_to(datum.text);
      return datum;
    default: return {.kind = Kind::integer, .text = std::to_string(value.as_integer())};
  }
}

void mark_doubles(Datum& datum, const Type& type) {
  if (datum.is_number() && type.is(TypeKind::double_precision)) datum.kind = Kind::real;
  if (type.is(TypeKind::structure)) {
    for (Datum& member : datum.items) {
      const auto field = std::ranges::find(type.fields(), member.name, &Field::written_name);
      if (field != type.fields().end()) mark_doubles(member, field->type);
    }
  } else if (type.is_nested()) {
    for (Datum& item : datum.items) mark_doubles(item, type.element());
  }
}

}  // namespace weir::cases
