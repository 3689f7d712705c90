#include "formats/protobuf/well_known.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "base/limits.hpp"
#include "formats/common/binary_values.hpp"
#include "formats/common/coercion.hpp"
#include "types/decimal.hpp"
#include "types/temporal.hpp"

namespace weir::formats::protobuf {
namespace {

constexpr std::int64_t nanos_per_milli = 1'000'000;
constexpr IntegerRange nanos_range{.min = 0, .max = 999'999'999};
/// 0001-01-01 to 9999-12-31, which is all that Google's types allow.
constexpr IntegerRange day_range{.min = -719'162, .max = 2'932'896};
constexpr IntegerRange second_range{.min = day_range.min * 86'400, .max = (day_range.max * 86'400) + 86'399};

bool within(Value part, std::int64_t min, std::int64_t max) {
  return part.as_integer() >= min && part.as_integer() <= max;
}

Value join_timestamp(const Parts& parts) {
  const std::int64_t seconds = parts[0].as_integer();
  const std::int64_t nanos = parts[1].as_integer();
  if (!second_range.holds(seconds) || !nanos_range.holds(nanos)) return {};
  return Value::of_integer((seconds * 1000) + (nanos / nanos_per_milli));
}

Value join_date(const Parts& parts) {
  if (!within(parts[0], 1, 9999) || !within(parts[1], 1, 12) || !within(parts[2], 1, 31)) return {};
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(parts[0].as_integer())),
                                         std::chrono::month(static_cast<unsigned>(parts[1].as_integer())),
                                         std::chrono::day(static_cast<unsigned>(parts[2].as_integer())));
  return date.ok() ? Value::of_integer(std::chrono::sys_days(date).time_since_epoch().count()) : Value();
}

Value join_time(const Parts& parts) {
  if (!within(parts[0], 0, 23) || !within(parts[1], 0, 59) || !within(parts[2], 0, 59) ||
      !nanos_range.holds(parts[3].as_integer()))
    return {};
  const std::int64_t minutes = (parts[0].as_integer() * 60) + parts[1].as_integer();
  const std::int64_t seconds = (minutes * 60) + parts[2].as_integer();
  return Value::of_integer((seconds * 1000) + (parts[3].as_integer() / nanos_per_milli));
}

Value join_decimal(const Parts& parts, Arena& arena) {
  if (!within(parts[2], -limits::decimal_digits, limits::decimal_digits)) return {};
  const auto scale = static_cast<int>(parts[2].as_integer());
  const std::string_view digits = parts[0].as_text();
  std::optional<Decimal> number =
      decimal_from_bytes(digits.empty() ? std::string_view("\0", 1) : digits, std::max(scale, 0));
  // Java writes 1E+3 as 1 with a scale of -3.
  for (int i = scale; i < 0 && number; ++i) number = number->times(Decimal(10), 0);
  return number ? number->stored_in(arena) : Value();
}

Parts integers(std::int64_t a, std::int64_t b, std::int64_t c = 0, std::int64_t d = 0) {
  return {Value::of_integer(a), Value::of_integer(b), Value::of_integer(c), Value::of_integer(d)};
}

}  // namespace

std::vector<Field> part_columns(const Message& message, const Type& column) {
  std::vector<Field> columns;
  columns.reserve(message.fields.size());
  for (const MessageField& field : message.fields)
    columns.push_back(
        {.name = field.name, .type = message.meaning == Meaning::wrapper ? column : field.value_type()});
  return columns;
}

Value join_parts(Meaning meaning, const Parts& parts, Arena& arena) {
  switch (meaning) {
    case Meaning::timestamp: return join_timestamp(parts);
    case Meaning::date: return join_date(parts);
    case Meaning::time: return join_time(parts);
    default: return join_decimal(parts, arena);
  }
}

bool split_into_parts(Meaning meaning, Value value, Parts& parts, Arena& arena) {
  if (meaning == Meaning::decimal) {
    const Decimal& decimal = value.as_decimal();
    thread_local std::string digits;
    decimal_to_bytes(decimal, digits);
    parts = {Value::of_text(arena.copy(digits)), Value::of_integer(decimal.digits()),
             Value::of_integer(decimal.scale())};
    return true;
  }
  const std::int64_t number = value.as_integer();
  if (meaning == Meaning::date) {
    if (!day_range.holds(number)) return false;
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(number))};
    parts = integers(static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
    return true;
  }
  // Before 1970 too, nanoseconds count forwards.
  const std::int64_t seconds = (number / 1000) - (number % 1000 < 0 ? 1 : 0);
  const std::int64_t nanos = (((number % 1000) + 1000) % 1000) * nanos_per_milli;
  if (meaning == Meaning::timestamp) {
    parts = integers(seconds, nanos);
    return second_range.holds(seconds);
  }
  parts = integers(seconds / 3600, seconds / 60 % 60, seconds % 60, nanos);
  return number >= 0 && number < temporal::millis_per_day;
}

std::string_view describe_range(Meaning meaning) {
  static_assert(limits::decimal_digits == 76);
  switch (meaning) {
    case Meaning::timestamp: return "an instant of the years 1 to 9999";
    case Meaning::date: return "a day of the years 1 to 9999";
    case Meaning::time: return "a time from 00:00 to 23:59:59.999";
    default: return "a decimal of at most 76 digits";
  }
}

}  // namespace weir::formats::protobuf
