#include "formats/json_scalars.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <limits>

#include "base/base64.hpp"
#include "json/writer.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"
#include "types/temporal.hpp"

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

std::optional<std::int64_t> integer_from_text(std::string_view text, TypeKind kind) {
  if (const std::optional<std::int64_t> number = parse_integer(text)) return number;
  if (kind == TypeKind::timestamp) return temporal::parse_timestamp(text);
  if (kind == TypeKind::date) return temporal::parse_date(text);
  return kind == TypeKind::time ? temporal::parse_time(text) : std::nullopt;
}

Value read_integer(json::Value json, TypeKind kind) {
  std::optional<std::int64_t> number;
  if (json.is(Kind::number)) number = whole_part(json);
  if (json.is(Kind::string)) number = integer_from_text(json.text(), kind);
  return number && range_of(kind).holds(*number) ? Value::of_integer(*number) : Value();
}

Value read_double(json::Value json) {
  if (json.is(Kind::number)) {
    const double number = json.to_double();
    return std::isfinite(number) ? Value::of_double(number) : Value();
  }
  const std::optional<double> number = json.is(Kind::string) ? parse_double(json.text()) : std::nullopt;
  return number ? Value::of_double(*number) : Value();
}

Value read_decimal(json::Value json, const Type& type, Arena& arena) {
  if (!json.is(Kind::number) && !json.is(Kind::string)) return {};
  std::optional<Decimal> number = Decimal::parse(json.text());
  if (number) number = number->fitted(type.precision(), type.scale(), Rounding::refuse);
  return number ? number->stored_in(arena) : Value();
}

Value read_string(json::Value json, Arena& arena, std::string& scratch) {
  if (!json.is(Kind::array) && !json.is(Kind::object)) return Value::of_text(json.text());
  scratch.clear();
  json::append_value(scratch, json);
  return Value::of_text(arena.copy(scratch));
}

Value read_bytes(json::Value json, Arena& arena) {
  const std::optional<std::string> bytes = json.is(Kind::string) ? base64::decode(json.text()) : std::nullopt;
  return bytes ? Value::of_text(arena.copy(*bytes)) : Value();
}

}  // namespace

IntegerRange range_of(TypeKind kind) {
  using Int = std::numeric_limits<std::int32_t>;
  using Bigint = std::numeric_limits<std::int64_t>;
  switch (kind) {
    case TypeKind::integer:
    case TypeKind::date: return {.min = Int::min(), .max = Int::max()};
    case TypeKind::bigint:
    case TypeKind::timestamp: return {.min = Bigint::min(), .max = Bigint::max()};
    case TypeKind::time: return {.min = 0, .max = temporal::millis_per_day - 1};
    default: return {.min = 1, .max = 0};
  }
}

Value read_scalar(json::Value json, const Type& type, Arena& arena, std::string& scratch) {
  switch (type.kind()) {
    case TypeKind::boolean: return json.is(Kind::boolean) ? Value::of_boolean(json.boolean()) : Value();
    case TypeKind::double_precision: return read_double(json);
    case TypeKind::decimal: return read_decimal(json, type, arena);
    case TypeKind::string: return read_string(json, arena, scratch);
    case TypeKind::bytes: return read_bytes(json, arena);
    default: return read_integer(json, type.kind());
  }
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
