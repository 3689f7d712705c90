#include "formats/json/json_scalars.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>

#include "formats/common/coercion.hpp"
#include "json/writer.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"

namespace weir::formats {
namespace {

using json::Kind;

/// Cuts off the fraction, as ksqlDB does, without going through a double.
std::optional<std::int64_t> whole_part(json::Value number) {
  if (number.is_plain_integer()) return number.to_int64();
  const std::string_view text = number.text();
  if (text.find_first_of("eE") == std::string_view::npos)
    return parse_integer(text.substr(0, text.find('.')));
  if (const std::optional<Decimal> exact = Decimal::parse(text)) return exact->to_int64();
  return std::abs(number.to_double()) < 1 ? std::optional<std::int64_t>(0) : std::nullopt;
}

Value read_number(json::Value json, const Type& type, Arena& arena) {
  if (type.is(TypeKind::decimal)) return parse_scalar(json.text(), type, arena);
  if (type.is(TypeKind::double_precision)) {
    const double number = json.to_double();
    return std::isfinite(number) ? Value::of_double(number) : Value();
  }
  const std::optional<std::int64_t> number = whole_part(json);
  return number && range_of(type.kind()).holds(*number) ? Value::of_integer(*number) : Value();
}

Value read_string(json::Value json, Arena& arena, std::string& scratch) {
  if (!json.is(Kind::array) && !json.is(Kind::object)) return Value::of_text(json.text());
  scratch.clear();
  json::append_value(scratch, json);
  return Value::of_text(arena.copy(scratch));
}

}  // namespace

Value read_scalar(json::Value json, const Type& type, Arena& arena, std::string& scratch) {
  if (type.is(TypeKind::string)) return read_string(json, arena, scratch);
  if (type.is(TypeKind::boolean)) return json.is(Kind::boolean) ? Value::of_boolean(json.boolean()) : Value();
  if (json.is(Kind::number)) return read_number(json, type, arena);
  return json.is(Kind::string) ? parse_scalar(json.text(), type, arena) : Value();
}

std::string describe_accepted(const Type& type) {
  switch (type.kind()) {
    case TypeKind::boolean: return "true or false";
    case TypeKind::double_precision: return "a number within a double's range";
    case TypeKind::decimal:
      return fmt::format("a number with at most {} digits before the point and {} after it",
                         type.precision() - type.scale(), type.scale());
    case TypeKind::bytes: return "Base64 text";
    case TypeKind::date: return "days since 1970, or text like 2026-01-31";
    case TypeKind::time: return "milliseconds since midnight, or text like 10:00:30";
    case TypeKind::timestamp: return "milliseconds since 1970, or text like 2026-01-31T10:00:30Z";
    case TypeKind::array: return "an array";
    case TypeKind::map:
    case TypeKind::structure: return "an object";
    default:
      return fmt::format("a number from {} to {}", range_of(type.kind()).min, range_of(type.kind()).max);
  }
}

}  // namespace weir::formats
