#include "library/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "plan/format_settings.hpp"
#include "types/decimal.hpp"

namespace weir::library {
namespace {

using Kind = detail::Schema::Kind;

static_assert(sizeof(detail::Cell) == sizeof(Value) && alignof(detail::Cell) == alignof(Value));

Type structure_of(const detail::Schema& schema) {
  if (schema.members.empty()) throw UsageError("a struct has no fields", "name at least one in WEIR_FIELDS");
  std::vector<Field> fields;
  fields.reserve(schema.members.size());
  for (const detail::Schema& member : schema.members) {
    if (std::ranges::contains(fields, member.name, &Field::name))
      throw UsageError("a struct has two fields named " + quote(member.name));
    fields.push_back({.name = member.name, .type = type_of(member)});
  }
  return Type::structure(std::move(fields));
}

std::string step_to(const detail::Schema& schema, std::span<const Value> items, std::size_t position) {
  if (schema.kind == Kind::structure) return '/' + schema.members[position].name;
  if (schema.kind == Kind::map && position % 2 == 1)
    return '/' + printable(items[position - 1].as_text(), 100);
  return schema.kind == Kind::array ? fmt::format("/{}", position) : "";
}

std::int64_t power_of_ten(int exponent) {
  std::int64_t power = 1;
  for (; exponent > 0; --exponent) power *= 10;
  return power;
}

}  // namespace

Type type_of(const detail::Schema& schema) {
  switch (schema.kind) {
    case Kind::none: throw UsageError("weir::NoKey can only be the type of a key");
    case Kind::boolean: return Type(TypeKind::boolean);
    case Kind::int32: return Type(TypeKind::integer);
    case Kind::int64: return Type(TypeKind::bigint);
    case Kind::real: return Type(TypeKind::double_precision);
    case Kind::decimal: return Type::decimal(schema.precision, schema.scale);
    case Kind::string: return Type(TypeKind::string);
    case Kind::bytes: return Type(TypeKind::bytes);
    case Kind::date: return Type(TypeKind::date);
    case Kind::timestamp: return Type(TypeKind::timestamp);
    case Kind::array: return Type::array(type_of(schema.members.front()));
    case Kind::map: return Type::map(type_of(schema.members.front()), type_of(schema.members.back()));
    case Kind::structure:
    case Kind::variant: return structure_of(schema);
  }
  std::unreachable();
}

plan::Shape shape_of(const detail::Schema& key, const detail::Schema& value) {
  plan::Shape shape;
  if (key.kind != Kind::none) {
    shape.columns.push_back({.name = "key", .type = type_of(key)});
    shape.key_count = 1;
    if (plan::has_map(shape.columns.front().type))
      throw UsageError("a key cannot hold a std::map", "equal maps need not have equal bytes");
  }
  shape.columns.push_back({.name = "value", .type = type_of(value)});
  return shape;
}

void flatten(plan::Shape& shape) {
  const Type whole = shape.columns.back().type;
  shape.columns.pop_back();
  shape.columns.insert(shape.columns.end(), whole.fields().begin(), whole.fields().end());
}

std::optional<std::string> find_unexpected_null(Value value, const detail::Schema& schema) {
  if (value.is_null()) return schema.is_optional ? std::nullopt : std::optional<std::string>("");
  if (schema.members.empty()) return std::nullopt;
  const std::span<const Value> items = value.as_items();
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (schema.kind == Kind::variant && items[i].is_null()) continue;
    if (const auto path = find_unexpected_null(items[i], schema.members[i % schema.members.size()]))
      return step_to(schema, items, i) + *path;
  }
  return std::nullopt;
}

}  // namespace weir::library

namespace weir::v1::detail {

using library::arena_of;
using library::cell_of;

std::span<Cell> make_more_cells(Memory& memory, std::size_t count) {
  return arena_of(memory).array<Cell>(count);
}

Cell make_bytes(Memory& memory, std::string_view bytes) {
  return cell_of(Value::of_text(arena_of(memory).copy(bytes)));
}

Cell make_any_string(Memory& memory, std::string_view text) {
  if (!utf8::is_valid(text))
    throw std::range_error(
        fmt::format("the std::string {} is not UTF-8; weir::Bytes holds any bytes", quote(text)));
  return make_bytes(memory, text);
}

Cell make_decimal(Memory& memory, std::int64_t units, int precision, int scale) {
  const weir::Decimal number =
      weir::Decimal(units).divided_by(weir::Decimal(library::power_of_ten(scale)), scale).value();
  if (!number.fitted(precision, scale, Rounding::refuse)) {
    std::string text;
    number.append_to(text);
    refuse_number(text, fmt::format("a Decimal<{}, {}>", precision, scale));
  }
  return cell_of(number.stored_in(arena_of(memory)));
}

std::int64_t units_of(Cell decimal, int scale) {
  const weir::Decimal number = library::value_of(decimal).as_decimal();
  const std::optional<std::int64_t> units =
      number.times(weir::Decimal(library::power_of_ten(scale)), 0).and_then(&weir::Decimal::to_int64);
  if (units) return *units;
  std::string text;
  number.append_to(text);
  refuse_number(text, "its C++ type");
}

void refuse_number(const std::string& number, std::string_view where) {
  throw std::range_error(fmt::format("{} does not fit in {}", number, where));
}

}  // namespace weir::v1::detail
