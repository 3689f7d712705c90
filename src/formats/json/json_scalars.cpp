#include "formats/json/json_scalars.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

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

/// As Java's BigDecimal prints it, and so ksqlDB: `12.50` stays, `1.5e3` is `1.5E+3` and `15e-1` is `1.5`.
void append_number(std::string& out, std::string_view text) {
  constexpr std::int64_t largest_exponent = 999'999'999;
  constexpr std::int64_t smallest_plain_exponent = -6;
  const std::optional<NumberParts> parts = split_number(text);
  if (!parts || std::abs(parts->exponent) > largest_exponent) {
    out += text;
    return;
  }
  std::size_t start = out.size();
  out.append(parts->whole).append(parts->fraction);
  out.erase(start, std::min(out.find_first_not_of('0', start), out.size()) - start);
  if (out.size() == start) {
    out += '0';
  } else if (parts->negative) {
    out.insert(start++, 1, '-');
  }
  const auto digits = static_cast<std::int64_t>(out.size() - start);
  const std::int64_t scale = std::ssize(parts->fraction) - parts->exponent;
  const std::int64_t exponent = digits - 1 - scale;
  if (scale < 0 || exponent < smallest_plain_exponent) {
    if (digits > 1) out.insert(start + 1, 1, '.');
    out += exponent < 0 ? "E" : "E+";
    json::append_integer(out, exponent);
  } else if (scale > 0) {
    if (exponent < 0) out.insert(start, static_cast<std::size_t>(-exponent), '0');
    out.insert(out.size() - static_cast<std::size_t>(scale), 1, '.');
  }
}

void append_text(std::string& out, json::Value json, AsString style) {
  if (json.is(Kind::number)) {
    append_number(out, json.text());
  } else if (json.is(Kind::array) && style == AsString::java) {
    out += '[';
    std::string_view separator;
    for (const json::Value element : json.elements()) {
      out += std::exchange(separator, ", ");
      append_text(out, element, style);
    }
    out += ']';
  } else if (json.is(Kind::array) || json.is(Kind::object)) {
    json::append_value(out, json);
  } else {
    out += json.text();
  }
}

Value read_string(json::Value json, AsString style, Arena& arena, std::string& scratch) {
  const bool is_nested = json.is(Kind::array) || json.is(Kind::object);
  const bool is_as_written = !json.is(Kind::number) || style == AsString::json;
  if (!is_nested && is_as_written) return Value::of_text(json.text());
  scratch.clear();
  append_text(scratch, json, style);
  return Value::of_text(arena.copy(scratch));
}

}  // namespace

Value read_scalar(json::Value json, const Type& type, AsString style, Arena& arena, std::string& scratch) {
  if (type.is(TypeKind::string)) return read_string(json, style, arena, scratch);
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
