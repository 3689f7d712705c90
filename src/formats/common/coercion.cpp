#include "formats/common/coercion.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "json/writer.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"
#include "types/temporal.hpp"

namespace weir::formats {
namespace {

bool is_whole(const Type& type) { return type.is(TypeKind::integer) || type.is(TypeKind::bigint); }
bool is_time(const Type& type) {
  return type.is(TypeKind::date) || type.is(TypeKind::time) || type.is(TypeKind::timestamp);
}

Value in_range(std::optional<std::int64_t> number, const Type& type) {
  return number && range_of(type.kind()).holds(*number) ? Value::of_integer(*number) : Value();
}

Value fitted(std::optional<Decimal> number, const Type& type, Arena& arena) {
  if (number) number = number->fitted(type.precision(), type.scale(), Rounding::refuse);
  return number ? number->stored_in(arena) : Value();
}

std::optional<std::int64_t> parse_count_or_time(std::string_view text, TypeKind kind) {
  if (const std::optional<std::int64_t> number = parse_integer(text)) return number;
  if (kind == TypeKind::timestamp) return temporal::parse_timestamp(text);
  if (kind == TypeKind::date) return temporal::parse_date(text);
  return kind == TypeKind::time ? temporal::parse_time(text) : std::nullopt;
}

/// In memory that lasts until this thread's next call.
std::string_view as_text(Value value, const Type& type) {
  thread_local std::string text;
  text.clear();
  switch (type.kind()) {
    case TypeKind::string:
    case TypeKind::bytes: return value.as_text();
    case TypeKind::boolean: return value.as_boolean() ? "true" : "false";
    case TypeKind::double_precision: append_double(text, value.as_double()); break;
    case TypeKind::decimal: value.as_decimal().append_to(text); break;
    case TypeKind::date: temporal::append_date(text, value.as_integer()); break;
    case TypeKind::timestamp: temporal::append_timestamp(text, value.as_integer()); break;
    case TypeKind::time:
      temporal::append_time(text, value.as_integer());
      if (const std::int64_t millis = value.as_integer() % 1000; millis != 0)
        text += fmt::format("{}.{:03}", value.as_integer() % 60'000 == millis ? ":00" : "", millis);
      break;
    default: json::append_integer(text, value.as_integer());
  }
  return text;
}

Value to_string(Value value, const Type& from, const Type& /*to*/, Arena& arena) {
  if (from.is(TypeKind::bytes)) return utf8::is_valid(value.as_text()) ? value : Value();
  return Value::of_text(arena.copy(as_text(value, from)));
}

Value from_string(Value value, const Type& /*from*/, const Type& to, Arena& arena) {
  return parse_scalar(value.as_text(), to, arena);
}

Value narrow(Value value, const Type& /*from*/, const Type& to, Arena& /*arena*/) {
  return in_range(value.as_integer(), to);
}

Value to_double(Value value, const Type& from, const Type& /*to*/, Arena& /*arena*/) {
  return Value::of_double(is_whole(from) ? static_cast<double>(value.as_integer())
                                         : value.as_decimal().to_double());
}

std::optional<Decimal> exactly(Value value, const Type& type) {
  if (is_whole(type)) return Decimal(value.as_integer());
  return type.is(TypeKind::decimal) ? value.as_decimal() : Decimal::parse(as_text(value, type));
}

Value to_decimal(Value value, const Type& from, const Type& to, Arena& arena) {
  return fitted(exactly(value, from), to, arena);
}

Value to_whole(Value value, const Type& from, const Type& to, Arena& /*arena*/) {
  const std::optional<Decimal> number = exactly(value, from);
  const std::optional<std::int64_t> whole = number ? number->to_int64() : std::nullopt;
  return whole && Decimal(*whole) == *number ? in_range(whole, to) : Value();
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

Value parse_scalar(std::string_view text, const Type& type, Arena& arena) {
  switch (type.kind()) {
    case TypeKind::string: return Value::of_text(text);
    case TypeKind::boolean:
      if (equals_ignoring_case(text, "true")) return Value::of_boolean(true);
      return equals_ignoring_case(text, "false") ? Value::of_boolean(false) : Value();
    case TypeKind::double_precision: {
      const std::optional<double> number = parse_double(text);
      return number ? Value::of_double(*number) : Value();
    }
    case TypeKind::decimal: return fitted(Decimal::parse(text), type, arena);
    case TypeKind::bytes: {
      const std::optional<std::string_view> bytes = base64::decode(text, arena);
      return bytes ? Value::of_text(*bytes) : Value();
    }
    default: return in_range(parse_count_or_time(text, type.kind()), type);
  }
}

std::optional<Coercion> Coercion::between(const Type& from, const Type& to) {
  if (from.is_nested() || to.is_nested()) return std::nullopt;
  Coercion coercion;
  coercion.from_ = from;
  coercion.to_ = to;
  if (from == to || (from.is(TypeKind::string) && to.is(TypeKind::bytes))) return coercion;

  if (to.is(TypeKind::string)) {
    coercion.rule_ = to_string;
  } else if (from.is(TypeKind::string)) {
    coercion.rule_ = from_string;
  } else if ((is_whole(from) && (is_whole(to) || is_time(to))) || (is_time(from) && is_whole(to))) {
    const IntegerRange given = range_of(from.kind());
    const IntegerRange wanted = range_of(to.kind());
    if (!wanted.holds(given.min) || !wanted.holds(given.max)) coercion.rule_ = narrow;
  } else if (!from.is_numeric() || !to.is_numeric()) {
    return std::nullopt;
  } else if (to.is(TypeKind::double_precision)) {
    coercion.rule_ = to_double;
  } else {
    coercion.rule_ = to.is(TypeKind::decimal) ? to_decimal : to_whole;
  }
  return coercion;
}

std::string Coercion::describe_failure(Value value) const {
  const std::string_view text = as_text(value, from_);
  const bool is_text = from_.is(TypeKind::string) || from_.is(TypeKind::bytes);
  return fmt::format("expected {}, found the {} {}", to_.to_string(), from_.to_string(),
                     is_text ? quote(text) : std::string(text));
}

}  // namespace weir::formats
