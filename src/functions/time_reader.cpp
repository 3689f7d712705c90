#include <absl/time/civil_time.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "functions/time_pattern.hpp"
#include "functions/time_scanner.hpp"
#include "types/temporal.hpp"

namespace weir::functions {
namespace {

using enum TimeField;
using Reading = std::expected<std::int64_t, std::string>;

constexpr absl::CivilDay epoch(1970, 1, 1);
constexpr std::int64_t nanos_per_milli = 1'000'000;
constexpr std::int64_t nanos_per_second = 1000 * nanos_per_milli;
constexpr std::int64_t seconds_per_day = 86'400;
/// Their milliseconds fit a BIGINT.
constexpr std::int64_t max_year = 292'000'000;
constexpr std::int64_t max_days = max_year * 1461 / 4;

struct Bounds {
  std::string_view name;
  std::int64_t low;
  std::int64_t high;
};

/// In the order of TimeField.
constexpr std::array<Bounds, time_field_count> bounds = {{
    {"era", 0, 1},
    {"year", 1, max_year},
    {"year", -max_year, max_year},
    {"week-based year", -max_year, max_year},
    {"quarter", 1, 4},
    {"month", 1, 12},
    {"week of the year", 1, 53},
    {"week of the month", 1, 6},
    {"week of the month", 1, 5},
    {"day of the year", 1, 366},
    {"day of the month", 1, 31},
    {"day of the week", 1, 7},
    {"half of the day", 0, 1},
    {"hour", 0, 12},
    {"hour", 0, 11},
    {"hour", 0, 24},
    {"hour", 0, 24},
    {"minute", 0, 59},
    {"second", 0, 59},
    {"nanosecond", 0, nanos_per_second - 1},
    {"millisecond of the day", 0, temporal::millis_per_day - 1},
    {"nanosecond of the day", 0, (seconds_per_day * nanos_per_second) - 1},
    {"offset in seconds", -Zone::max_offset, Zone::max_offset},
}};

/// Puts fields together as Java's "smart" resolver does. The first mistake is kept for result().
class Resolver {
 public:
  Resolver(const TimePattern& pattern, std::string_view text, bool lenient) : lenient_(lenient) {
    std::expected<TimeFields, std::string> scanned = scan_time(pattern, text, lenient);
    if (!scanned) {
      fail(std::move(scanned.error()));
      return;
    }
    fields_ = *scanned;
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      const std::optional<std::int64_t> value = fields_.values[i];
      const std::int64_t low = lenient ? -max_year : bounds[i].low;
      const std::int64_t high = lenient ? max_year : bounds[i].high;
      if (!value || (*value >= low && *value <= high)) continue;
      fail(fmt::format("the {} is {}, not from {} to {}", bounds[i].name, *value, bounds[i].low,
                       bounds[i].high));
      fields_ = {};
    }
  }

  void fail(std::string message) {
    if (error_.empty()) error_ = std::move(message);
  }

  [[nodiscard]] bool has_any(TimeField first, TimeField last) {
    return std::any_of(&fields_[first], &fields_[last] + 1,
                       [](const auto& value) { return value.has_value(); });
  }

  /// After date().
  [[nodiscard]] bool is_whole_date() const { return is_whole_date_; }
  /// After time().
  [[nodiscard]] bool is_whole_time() { return fields_[hour] && (fields_[minute] || !has_any(second, nano)); }

  /// Epoch days. What is missing is taken from 1970-01-01.
  std::int64_t date() {
    if (const std::optional<std::int64_t> of_era = fields_[year_of_era]) {
      merge(year, fields_[era].value_or(fields_[year].value_or(1) > 0 ? 1 : 0) == 1 ? *of_era : 1 - *of_era);
    }
    const bool by_month = fields_[month] && fields_[day_of_month];
    const bool by_week = fields_[week_based_year] && fields_[week_of_year] && fields_[day_of_week];
    is_whole_date_ = by_week || (fields_[year] && (by_month || fields_[day_of_year]));
    if (fields_[week_based_year] && !is_whole_date_) {
      fail("Y is the year of a week, and needs w and a day of the week; the year of a date is y");
    }
    const std::int64_t days = (by_week ? day_by_week() : day_by_year(by_month)) - epoch;
    if (is_whole_date_ && !lenient_) check_against(days, by_month && !by_week);
    return days;
  }

  /// Milliseconds of the day, which are a whole day for 24:00. What is missing is zero.
  std::int64_t time() {
    if (const auto clock = fields_[clock_hour]) merge(hour, *clock % 24);
    if (const auto clock = fields_[clock_hour_of_half]) merge(hour_of_half, *clock % 12);
    if (fields_[half_of_day] && fields_[hour_of_half])
      merge(hour, (*fields_[half_of_day] * 12) + *fields_[hour_of_half]);
    if (const auto of_day = fields_[milli_of_day]) merge_nanos_of_day(*of_day * nanos_per_milli);
    if (const auto of_day = fields_[nano_of_day]) merge_nanos_of_day(*of_day);
    if (const auto known = fields_[hour]) merge(half_of_day, *known % 24 / 12);

    const std::int64_t hours =
        fields_[hour].value_or((fields_[half_of_day].value_or(0) * 12) + fields_[hour_of_half].value_or(0));
    const std::int64_t seconds =
        (((hours * 60) + fields_[minute].value_or(0)) * 60) + fields_[second].value_or(0);
    const std::int64_t millis = (seconds * 1000) + (fields_[nano].value_or(0) / nanos_per_milli);
    if (millis > temporal::millis_per_day && !lenient_) fail("the time is after 24:00");
    return millis;
  }

  /// Epoch milliseconds. An offset in the text counts before a zone in it, and that before `zone`.
  std::int64_t instant(const Zone& zone) {
    const std::int64_t days = date();
    const std::int64_t millis = time();
    if (days + (millis / temporal::millis_per_day) > max_days) fail("the date is too far away");
    if (!error_.empty()) return 0;
    const std::int64_t local_seconds = (days * seconds_per_day) + (millis / 1000);
    const Zone::Named named = fields_.zone.value_or(Zone::Named{.zone = zone});
    const std::int64_t ahead =
        fields_[offset] ? *fields_[offset] : named.zone.offset_of_local(local_seconds, named.is_standard);
    return ((local_seconds - ahead) * 1000) + (millis % 1000);
  }

  [[nodiscard]] Reading result(std::int64_t value) const {
    if (error_.empty()) return value;
    return std::unexpected(error_);
  }

  [[nodiscard]] Reading date_result(std::int64_t days) {
    if (!std::in_range<std::int32_t>(days)) fail("the date is too far away");
    return result(days);
  }

 private:
  void disagree(TimeField field) {
    fail(fmt::format("the {} does not agree with the rest", bounds[static_cast<std::size_t>(field)].name));
  }

  void merge(TimeField field, std::int64_t value) {
    if (fields_[field].value_or(value) != value) disagree(field);
    fields_[field] = value;
  }

  void merge_nanos_of_day(std::int64_t nanos) {
    const std::int64_t seconds = nanos / nanos_per_second;
    merge(hour, seconds / 3600);
    merge(minute, seconds / 60 % 60);
    merge(second, seconds % 60);
    merge(nano, nanos % nanos_per_second);
  }

  absl::CivilDay day_by_week() {
    const absl::CivilDay new_year(*fields_[week_based_year], 1, 1);
    const absl::CivilDay first_sunday = new_year - (date_field(day_of_week, new_year - epoch) - 1);
    return first_sunday + (((*fields_[week_of_year] - 1) * 7) + *fields_[day_of_week] - 1);
  }

  absl::CivilDay day_by_year(bool by_month) {
    const std::int64_t in_year = fields_[year].value_or(1970);
    if (fields_[day_of_year] && !by_month) {
      const absl::CivilDay day(in_year, 1, *fields_[day_of_year]);
      if (day.year() != in_year && !lenient_) fail(fmt::format("{} has no day 366", in_year));
      return day;
    }
    const std::int64_t in_month = fields_[month].value_or(1);
    const absl::CivilDay day(in_year, in_month, fields_[day_of_month].value_or(1));
    // Day 0 of a month is the last of the one before.
    return lenient_ ? day : std::min(day, absl::CivilDay(in_year, in_month + 1, 0));
  }

  /// The day of the month is not checked if it made the date, since 31 June is read as 30 June.
  void check_against(std::int64_t days, bool by_month) {
    if (!by_month && fields_[month]) merge(month, date_field(month, days));
    if (!by_month && fields_[day_of_month]) merge(day_of_month, date_field(day_of_month, days));
    for (const TimeField field :
         {week_based_year, quarter, week_of_year, week_of_month, day_of_year, day_of_week}) {
      if (fields_[field]) merge(field, date_field(field, days));
    }
  }

  TimeFields fields_;
  bool lenient_;
  bool is_whole_date_ = false;
  std::string error_;
};

}  // namespace

Reading read_timestamp(const TimePattern& pattern, std::string_view text, const Zone& zone) {
  Resolver resolver(pattern, text, false);
  return resolver.result(resolver.instant(zone));
}

Reading read_time(const TimePattern& pattern, std::string_view text) {
  Resolver resolver(pattern, text, false);
  const std::int64_t millis = resolver.time();
  if (resolver.has_any(era, day_of_week)) resolver.fail("a TIME has no date");
  if (!resolver.is_whole_time()) resolver.fail("it gives no time of day; h needs a for AM or PM");
  return resolver.result(millis % temporal::millis_per_day);
}

Reading read_date(const TimePattern& pattern, std::string_view text) {
  Resolver resolver(pattern, text, false);
  const std::int64_t days = resolver.date();
  const std::int64_t millis = resolver.time();
  if (!resolver.is_whole_date()) resolver.fail("it gives no whole date");
  return resolver.date_result(days + (millis / temporal::millis_per_day));
}

Reading read_date_leniently(const TimePattern& pattern, std::string_view text) {
  Resolver resolver(pattern, text, true);
  const std::int64_t millis = resolver.instant(Zone());
  if (millis % temporal::millis_per_day != 0) resolver.fail("a DATE has no time of day");
  return resolver.date_result(millis / temporal::millis_per_day);
}

}  // namespace weir::functions
