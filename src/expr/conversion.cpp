#include "expr/conversion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include "base/base64.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "expr/comparer.hpp"
#include "expr/value_text.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"
#include "types/temporal.hpp"

namespace weir::expr {
namespace {

Value or_null(std::optional<std::int64_t> integer) { return integer ? Value::of_integer(*integer) : Value(); }

/// Keeps the low bits, as Java does.
Value narrowed(std::int64_t integer, const Conversion& conversion) {
  return Value::of_integer(conversion.to().is(TypeKind::integer) ? static_cast<std::int32_t>(integer)
                                                                 : integer);
}

/// Rounds towards zero and stops at the ends of the range, as Java does.
template <class Integer>
Value saturated(double number) {
  using Range = std::numeric_limits<Integer>;
  if (std::isnan(number)) return Value::of_integer(0);
  if (number >= static_cast<double>(Range::max())) return Value::of_integer(Range::max());
  if (number <= static_cast<double>(Range::min())) return Value::of_integer(Range::min());
  return Value::of_integer(static_cast<Integer>(number));
}

Value fitted(std::optional<Decimal> number, const Conversion& conversion, Frame& frame) {
  if (number)
    number = number->fitted(conversion.to().precision(), conversion.to().scale(), Rounding::half_up);
  return number ? number->stored_in(frame.arena) : Value();
}

Value unchanged(const Conversion& /*conversion*/, Value value, Frame& /*frame*/) { return value; }

Value to_string(const Conversion& conversion, Value value, Frame& frame) {
  thread_local std::string scratch;  // keeps its memory from one record to the next
  scratch.clear();
  append_text(scratch, value, conversion.from());
  if (scratch.size() > limits::record_bytes)
    return frame.fail("casting to STRING gives more than " + describe_bytes(limits::record_bytes));
  return Value::of_text(frame.arena.copy(scratch));
}

Value from_integer(const Conversion& conversion, Value value, Frame& frame) {
  switch (conversion.to().kind()) {
    case TypeKind::double_precision: return Value::of_double(static_cast<double>(value.as_integer()));
    case TypeKind::decimal: return fitted(Decimal(value.as_integer()), conversion, frame);
    default: return narrowed(value.as_integer(), conversion);
  }
}

Value from_decimal(const Conversion& conversion, Value value, Frame& frame) {
  switch (conversion.to().kind()) {
    case TypeKind::double_precision: return Value::of_double(value.as_decimal().to_double());
    case TypeKind::decimal: return fitted(value.as_decimal(), conversion, frame);
    default: return narrowed(value.as_decimal().to_wrapped_int64(), conversion);
  }
}

/// The double's exact value, rounded half up to the target's precision. ksqlDB does this before it
/// rounds to the scale, which is why 2.675e0, really 2.67499..., becomes 2.68 in DECIMAL(9, 2).
std::optional<Decimal> significant_digits(double number, const Type& target) {
  if (!std::isfinite(number)) return std::nullopt;
  constexpr int digits = 2 * limits::decimal_digits;
  std::array<char, digits + 16> buffer{};
  char* const first = buffer.data();
  const std::string_view text(
      first, std::to_chars(first, first + buffer.size(), number, std::chars_format::scientific, digits).ptr);
  const auto exponent = static_cast<int>(split_number(text)->exponent);
  return Decimal::parse_rounded(text, target.precision() - 1 - exponent);
}

Value from_double(const Conversion& conversion, Value value, Frame& frame) {
  switch (conversion.to().kind()) {
    case TypeKind::integer: return saturated<std::int32_t>(value.as_double());
    case TypeKind::bigint: return saturated<std::int64_t>(value.as_double());
    default: return fitted(significant_digits(value.as_double(), conversion.to()), conversion, frame);
  }
}

Value from_string(const Conversion& conversion, Value value, Frame& frame) {
  const std::string_view text = trim(value.as_text());
  switch (conversion.to().kind()) {
    case TypeKind::boolean: return Value::of_boolean(parse_boolean(text).value_or(false));
    case TypeKind::integer: {
      const std::optional<std::int64_t> number = parse_integer(text);
      return number && std::in_range<std::int32_t>(*number) ? Value::of_integer(*number) : Value();
    }
    case TypeKind::bigint: return or_null(parse_integer(text));
    case TypeKind::double_precision: {
      const std::optional<double> number = parse_double(text);
      return number && std::isfinite(*number) ? Value::of_double(*number) : Value();
    }
    case TypeKind::decimal:
      return fitted(Decimal::parse_rounded(text, conversion.to().scale()), conversion, frame);
    case TypeKind::date: return or_null(temporal::parse_date(text));
    case TypeKind::time: return or_null(temporal::parse_time(text));
    case TypeKind::timestamp: return or_null(temporal::parse_timestamp(text));
    default: {
      const std::optional<std::string> bytes = base64::decode(text);
      return bytes ? Value::of_text(frame.arena.copy(*bytes)) : Value();
    }
  }
}

Value from_timestamp(const Conversion& conversion, Value value, Frame& /*frame*/) {
  const std::int64_t millis = value.as_integer();
  return Value::of_integer(conversion.to().is(TypeKind::date) ? temporal::day_of(millis)
                                                              : temporal::time_of(millis));
}

Value from_date(const Conversion& /*conversion*/, Value value, Frame& /*frame*/) {
  std::int64_t millis = 0;
  if (__builtin_mul_overflow(value.as_integer(), temporal::millis_per_day, &millis)) return {};
  return Value::of_integer(millis);
}

/// Null if there is no such cast, or if it goes part by part.
Conversion::Rule whole_value_rule(const Type& from, const Type& to) {
  if (from.is(TypeKind::null) || from == to) return unchanged;
  if (to.is(TypeKind::string)) return from.is(TypeKind::bytes) ? nullptr : to_string;
  switch (from.kind()) {
    case TypeKind::integer:
    case TypeKind::bigint: return to.is_numeric() ? from_integer : nullptr;
    case TypeKind::decimal: return to.is_numeric() ? from_decimal : nullptr;
    case TypeKind::double_precision: return to.is_numeric() ? from_double : nullptr;
    case TypeKind::string: return to.is_nested() || to.is(TypeKind::null) ? nullptr : from_string;
    case TypeKind::date: return to.is(TypeKind::timestamp) ? from_date : nullptr;
    case TypeKind::timestamp:
      return to.is(TypeKind::date) || to.is(TypeKind::time) ? from_timestamp : nullptr;
    default: return nullptr;
  }
}

}  // namespace

std::optional<Conversion> Conversion::between(const Type& from, const Type& to) {
  Conversion conversion;
  conversion.from_ = from;
  conversion.to_ = to;
  conversion.rule_ = whole_value_rule(from, to);
  if (conversion.rule_ != nullptr) return conversion;
  if (from.is_nested() && from.kind() == to.kind() && conversion.add_parts()) return conversion;
  return std::nullopt;
}

bool Conversion::add_part(const Type& from, const Type& to, std::size_t from_index, std::size_t to_index) {
  std::optional<Conversion> part = between(from, to);
  if (part) parts_.push_back({std::move(*part), from_index, to_index});
  return part.has_value();
}

bool Conversion::add_parts() {
  if (from_.is(TypeKind::array)) {
    rule_ = each_item;
    return add_part(from_.element(), to_.element());
  }
  if (from_.is(TypeKind::map)) {
    const bool same_keys = from_.key() == to_.key();
    rule_ = same_keys ? each_item : each_entry;
    return (same_keys || !to_.key().is_nested()) && add_part(from_.key(), to_.key()) &&
           add_part(from_.element(), to_.element());
  }
  rule_ = each_field;
  std::map<std::string_view, std::size_t> sources;
  for (std::size_t i = 0; i < from_.fields().size(); ++i) sources.emplace(from_.fields()[i].name, i);
  for (std::size_t i = 0; i < to_.fields().size(); ++i) {
    const auto source = sources.find(to_.fields()[i].name);
    if (source == sources.end()) continue;
    if (!add_part(from_.fields()[source->second].type, to_.fields()[i].type, source->second, i)) return false;
  }
  return true;
}

Value Conversion::operator()(Value value, Frame& frame) const {
  if (value.is_null()) return value;
  const Value result = rule_(*this, value, frame);
  if (!result.is_null() || frame.failure) return result;
  return frame.fail(fmt::format("cannot cast {} to {}", describe(value, from_), to_.to_string()));
}

Value Conversion::each_item(const Conversion& conversion, Value value, Frame& frame) {
  const std::span<const Value> from = value.as_items();
  const std::span<Value> to = frame.arena.array<Value>(from.size());
  const std::vector<Part>& parts = conversion.parts_;
  for (std::size_t i = 0; i < from.size(); ++i) to[i] = parts[i % parts.size()].conversion(from[i], frame);
  return Value::of_items(to);
}

// Keys that differed may now be equal, as '1' and '01' are as INT. The last of them wins.
Value Conversion::each_entry(const Conversion& conversion, Value value, Frame& frame) {
  const std::span<const Value> all = each_item(conversion, value, frame).as_items();
  return Value::of_items(distinct_entries(all, conversion.to_.key(), frame.arena));
}

Value Conversion::each_field(const Conversion& conversion, Value value, Frame& frame) {
  const std::span<Value> fields = frame.arena.array<Value>(conversion.to_.fields().size());
  for (const Part& part : conversion.parts_) {
    fields[part.to_index] = part.conversion(value.as_items()[part.from_index], frame);
  }
  return Value::of_items(fields);
}

std::optional<bool> parse_boolean(std::string_view text) {
  text = trim(text);
  const auto starts = [text](std::string_view word) {
    return !text.empty() && equals_ignoring_case(word.substr(0, text.size()), text);
  };
  if (starts("true") || starts("yes")) return true;
  if (starts("false") || starts("no")) return false;
  return std::nullopt;
}

}  // namespace weir::expr
