#include <fmt/format.h>

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/clock.hpp"
#include "base/text.hpp"
#include "functions/compiled.hpp"
#include "functions/families.hpp"
#include "functions/text_tools.hpp"
#include "functions/time_pattern.hpp"
#include "functions/zone.hpp"
#include "types/temporal.hpp"

namespace weir::functions {
namespace {

using temporal::millis_per_day;

/// A DATE is held as its days and a TIMESTAMP as its milliseconds, so only the type changes.
Value same(Arguments arguments, Frame& /*frame*/) { return arguments[0]; }

Value now(Arguments /*arguments*/, Frame& /*frame*/) { return Value::of_integer(wall_clock_millis()); }

Value today(Arguments /*arguments*/, Frame& /*frame*/) {
  return Value::of_integer(temporal::day_of(wall_clock_millis()));
}

std::int64_t seconds_of(std::int64_t millis) { return (millis / 1000) - (millis % 1000 < 0 ? 1 : 0); }

Value shifted(std::int64_t millis, std::int64_t by, Frame& frame) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(millis, by, &sum))
    return frame.fail("the result is out of range for a TIMESTAMP");
  return Value::of_integer(sum);
}

/// The milliseconds in a UNIT and an INT, rounded towards zero.
std::int64_t span_of(Arguments arguments) {
  constexpr std::int64_t nanos_per_milli = 1'000'000;
  const std::int64_t unit = arguments[0].as_integer();
  const std::int64_t count = arguments[1].as_integer();
  return unit < nanos_per_milli ? unit * count / nanos_per_milli : unit / nanos_per_milli * count;
}

template <int Direction>
Value move_timestamp(Arguments arguments, Frame& frame) {
  return shifted(arguments[2].as_integer(), Direction * span_of(arguments), frame);
}

template <int Direction>
Value move_time(Arguments arguments, Frame& /*frame*/) {
  return Value::of_integer(
      temporal::time_of(temporal::time_of(arguments[2].as_integer()) + (Direction * span_of(arguments))));
}

template <int Direction>
Value move_date(Arguments arguments, Frame& frame) {
  std::int64_t millis = 0;
  if (__builtin_mul_overflow(arguments[2].as_integer(), millis_per_day, &millis) ||
      __builtin_add_overflow(millis, Direction * span_of(arguments), &millis) ||
      !std::in_range<std::int32_t>(millis / millis_per_day)) {
    return frame.fail("the result is out of range for a DATE");
  }
  return Value::of_integer(millis / millis_per_day);
}

BoundKernel convert_zone(const Chosen& call) {
  return [from = Compiled<Zone>(call.arguments[1]), to = Compiled<Zone>(call.arguments[2])](
             Arguments arguments, Frame& frame) {
    const std::int64_t millis = arguments[0].as_integer();
    const auto offset_in = [&](const Zone* zone) -> std::int64_t {
      return zone == nullptr ? 0 : zone->offset_at(seconds_of(millis));
    };
    const std::int64_t before = offset_in(from(arguments[1], frame));
    const std::int64_t after = offset_in(to(arguments[2], frame));
    return frame.failure ? Value() : shifted(millis, (after - before) * 1000, frame);
  };
}

Value written(const TimePattern& pattern, const Moment& moment, std::string_view what, Frame& frame) {
  std::string& out = scratch_text();
  const TimeItem* missed = append_moment(out, pattern.items, moment);
  if (missed == nullptr) return keep_text(out, frame);
  return frame.fail(fmt::format("{} cannot be written as {}{}", what, std::string(missed->padding, 'p'),
                                std::string(missed->count, missed->letter)));
}

Value format_date(const TimePattern& pattern, Arguments arguments, Frame& frame) {
  return written(pattern, {.epoch_day = arguments[0].as_integer()}, "a DATE", frame);
}

Value format_time(const TimePattern& pattern, Arguments arguments, Frame& frame) {
  return written(pattern, {.millis_of_day = temporal::time_of(arguments[0].as_integer())}, "a TIME", frame);
}

Value format_timestamp(const TimePattern& pattern, const Zone& zone, Arguments arguments, Frame& frame) {
  const std::int64_t millis = arguments[0].as_integer();
  const int offset = zone.offset_at(seconds_of(millis));
  const std::int64_t local_time = temporal::time_of(millis) + (std::int64_t{offset} * 1000);
  const Moment moment{.epoch_day = temporal::day_of(millis) + temporal::day_of(local_time),
                      .millis_of_day = temporal::time_of(local_time),
                      .zone = &zone,
                      .epoch_seconds = seconds_of(millis),
                      .offset = offset};
  return written(pattern, moment, "the TIMESTAMP", frame);
}

Value checked(const std::expected<std::int64_t, std::string>& reading, Arguments arguments, Frame& frame) {
  if (reading) return Value::of_integer(*reading);
  return frame.fail(fmt::format("{} does not fit the pattern {}: {}", quote(arguments[0].as_text()),
                                quote(arguments[1].as_text()), reading.error()));
}

template <std::expected<std::int64_t, std::string> (*Read)(const TimePattern&, std::string_view)>
Value parse(const TimePattern& pattern, Arguments arguments, Frame& frame) {
  return checked(Read(pattern, arguments[0].as_text()), arguments, frame);
}

Value parse_timestamp(const TimePattern& pattern, const Zone& zone, Arguments arguments, Frame& frame) {
  return checked(read_timestamp(pattern, arguments[0].as_text(), zone), arguments, frame);
}

template <Value (*Use)(const TimePattern&, Arguments, Frame&)>
constexpr KernelMaker with_pattern = with_compiled<TimePattern, 1, Use>;

/// The second argument is a pattern, and the third, if there is one, a zone.
template <Value (*Use)(const TimePattern&, const Zone&, Arguments, Frame&)>
BoundKernel with_pattern_and_zone(const Chosen& call) {
  std::optional<Compiled<Zone>> zones;
  if (call.arguments.size() > 2) zones.emplace(call.arguments[2]);
  return [patterns = Compiled<TimePattern>(call.arguments[1]), zones](Arguments arguments, Frame& frame) {
    static constexpr Zone utc;
    const TimePattern* pattern = patterns(arguments[1], frame);
    const Zone* zone = zones ? (*zones)(arguments[2], frame) : &utc;
    return pattern == nullptr || zone == nullptr ? Value() : Use(*pattern, *zone, arguments, frame);
  };
}

constexpr std::string_view introduction =
    R"(A unit is `MILLISECONDS`, `SECONDS`, `MINUTES`, `HOURS` or `DAYS`, without quotes.

A zone is a region such as `'Europe/Oslo'`, `'UTC'`, or an offset such as `'+05:30'`. The default is UTC, whatever
the host's zone is. Regions come from the zone files in `$TZDIR`, else `/usr/share/zoneinfo`, else those installed
beside weir's libraries.

Patterns are those of Java's `DateTimeFormatter`, in English, without `B`, `g` and `v`. A pattern or zone that is
wrong fails each row.

| Letters | Meaning | Letters | Meaning |
|---|---|---|---|
| `yyyy`, `yy` | year; two digits are read as 20yy | `HH`, `kk` | hour from 0 to 23, from 1 to 24 |
| `MM`, `MMM`, `MMMM` | month: 07, Jul, July | `hh`, `KK`, `a` | hour from 1 to 12, from 0 to 11; AM or PM |
| `dd`, `DDD` | day of the month, of the year | `mm`, `ss` | minute, second |
| `EEE`, `EEEE`, `e` | Tue, Tuesday, 3 | `SSS` | fraction of a second, one letter a digit |
| `YYYY`, `ww`, `W` | year of the week, week of the year, of the month; weeks start on Sunday | `X`, `XX`, `XXX` | offset: +01, +0100, +01:00, and Z for zero |
| `Q`, `G`, `uuuu` | quarter, era, year with a sign | `xxx`, `Z`, `O` | offset: +00:00, +0000, GMT+1 |
| `'T'` | plain text; in SQL, `''T''` | `VV`, `z`, `zzzz` | Europe/Oslo, CET, Central European Standard Time |
| `[...]` | an optional part | `A`, `n`, `N` | millisecond of the day; nanosecond of the second, of the day |

Only well-known zones have names; the others are written as `GMT-03:00`. Reading ignores letter case, except in a
region. A day that its month lacks is read as the month's last. A local time that clocks skip moves forward by the
gap, and one that they show twice is the earlier.)";

}  // namespace

Family time_functions() {
  return {
      "Dates and times",
      introduction,
      {
          {"CONVERT_TZ",
           "Moves a timestamp by the difference between two zones at that instant.",
           {{"(moment TIMESTAMP, from_zone STRING, to_zone STRING) -> TIMESTAMP", convert_zone}},
           {{"CONVERT_TZ(CAST('2026-07-01T12:00' AS TIMESTAMP), 'UTC', 'Europe/Oslo')",
             "CAST('2026-07-01T14:00' AS TIMESTAMP)"}}},
          {"DATEADD",
           "Adds to the date's midnight. A part of a day is rounded towards 1970-01-01.",
           {{"(unit UNIT, count INT, day DATE) -> DATE", move_date<1>}},
           {{"DATEADD(DAYS, 3, CAST('2026-02-27' AS DATE))", "CAST('2026-03-02' AS DATE)"}}},
          {"DATESUB",
           "As DATEADD, but subtracts.",
           {{"(unit UNIT, count INT, day DATE) -> DATE", move_date<-1>}},
           {{"DATESUB(HOURS, 48, CAST('2026-03-01' AS DATE))", "CAST('2026-02-27' AS DATE)"}}},
          {"DATETOSTRING",
           "An older FORMAT_DATE, for days since 1970-01-01.",
           {{"(days INT, pattern STRING) -> STRING", with_pattern<format_date>}},
           {{"DATETOSTRING(31, 'yyyy-MM-dd')", "'1970-02-01'"}}},
          {"FORMAT_DATE",
           "Writes a date in a pattern.",
           {{"(day DATE, pattern STRING) -> STRING", with_pattern<format_date>}},
           {{"FORMAT_DATE(CAST('2026-03-02' AS DATE), 'EEE d MMM yyyy')", "'Mon 2 Mar 2026'"}}},
          {"FORMAT_TIME",
           "Writes a time in a pattern.",
           {{"(moment TIME, pattern STRING) -> STRING", with_pattern<format_time>}},
           {{"FORMAT_TIME(CAST('17:05' AS TIME), 'h:mm a')", "'5:05 PM'"}}},
          {"FORMAT_TIMESTAMP",
           "Writes a timestamp in a pattern, as the zone's clocks show it.",
           {{"(moment TIMESTAMP, pattern STRING) -> STRING", with_pattern_and_zone<format_timestamp>},
            {"(moment TIMESTAMP, pattern STRING, zone STRING) -> STRING",
             with_pattern_and_zone<format_timestamp>}},
           {{"FORMAT_TIMESTAMP(CAST('2026-07-01T12:00' AS TIMESTAMP), 'HH:mm z', 'Europe/Oslo')",
             "'14:00 CEST'"}}},
          {"FROM_DAYS",
           "The date so many days after 1970-01-01.",
           {{"(days INT) -> DATE", same}},
           {{"FROM_DAYS(365)", "CAST('1971-01-01' AS DATE)"}}},
          {"FROM_UNIXTIME",
           "The timestamp so many milliseconds after 1970-01-01T00:00Z.",
           {{"(millis BIGINT) -> TIMESTAMP", same}},
           {{"FROM_UNIXTIME(60000)", "CAST('1970-01-01T00:01' AS TIMESTAMP)"}}},
          {"PARSE_DATE",
           "Reads a date, as forgivingly as ksqlDB does: numbers may have any width, text after the date is "
           "ignored, "
           "and 32 January is 1 February. `yy` is read as 1950 to 2049. A time other than midnight fails. "
           "STRINGTODATE is stricter.",
           {{"(text STRING, pattern STRING) -> DATE", with_pattern<parse<read_date_leniently>>}},
           {{"PARSE_DATE('2/3/2026', 'dd/MM/yyyy')", "CAST('2026-03-02' AS DATE)"}}},
          {"PARSE_TIME",
           "Reads a time of day.",
           {{"(text STRING, pattern STRING) -> TIME", with_pattern<parse<read_time>>}},
           {{"PARSE_TIME('5:05 pm', 'h:mm a')", "CAST('17:05' AS TIME)"}}},
          {"PARSE_TIMESTAMP",
           "Reads a timestamp. The zone counts if the text has no zone or offset. Other parts that it lacks "
           "are "
           "those of 1970-01-01T00:00.",
           {{"(text STRING, pattern STRING) -> TIMESTAMP", with_pattern_and_zone<parse_timestamp>},
            {"(text STRING, pattern STRING, zone STRING) -> TIMESTAMP",
             with_pattern_and_zone<parse_timestamp>}},
           {{"PARSE_TIMESTAMP('20260701 1400', 'yyyyMMdd HHmm', 'Europe/Oslo')",
             "CAST('2026-07-01T12:00' AS TIMESTAMP)"}}},
          {"STRINGTODATE",
           "Reads a whole date, and gives the days since 1970-01-01.",
           {{"(text STRING, pattern STRING) -> INT", with_pattern<parse<read_date>>}},
           {{"STRINGTODATE('1970-02-01', 'yyyy-MM-dd')", "31"}}},
          {"STRINGTOTIMESTAMP",
           "An older PARSE_TIMESTAMP, which gives milliseconds.",
           {{"(text STRING, pattern STRING) -> BIGINT", with_pattern_and_zone<parse_timestamp>},
            {"(text STRING, pattern STRING, zone STRING) -> BIGINT", with_pattern_and_zone<parse_timestamp>}},
           {{"STRINGTOTIMESTAMP('2026-01-01T00:00Z', 'yyyy-MM-dd''T''HH:mmX')", "1767225600000"}}},
          {"TIMEADD",
           "Adds to a time, going round at midnight.",
           {{"(unit UNIT, count INT, moment TIME) -> TIME", move_time<1>}},
           {{"TIMEADD(HOURS, 3, CAST('22:30' AS TIME))", "CAST('01:30' AS TIME)"}}},
          {"TIMESTAMPADD",
           "Adds to a timestamp.",
           {{"(unit UNIT, count INT, moment TIMESTAMP) -> TIMESTAMP", move_timestamp<1>}},
           {{"TIMESTAMPADD(MINUTES, 90, CAST('2026-07-01' AS TIMESTAMP))",
             "CAST('2026-07-01T01:30' AS TIMESTAMP)"}}},
          {"TIMESTAMPSUB",
           "Subtracts from a timestamp.",
           {{"(unit UNIT, count INT, moment TIMESTAMP) -> TIMESTAMP", move_timestamp<-1>}},
           {{"TIMESTAMPSUB(DAYS, 1, CAST('2026-07-01' AS TIMESTAMP))", "CAST('2026-06-30' AS TIMESTAMP)"}}},
          {"TIMESTAMPTOSTRING",
           "An older FORMAT_TIMESTAMP, for milliseconds.",
           {{"(millis BIGINT, pattern STRING) -> STRING", with_pattern_and_zone<format_timestamp>},
            {"(millis BIGINT, pattern STRING, zone STRING) -> STRING",
             with_pattern_and_zone<format_timestamp>}},
           {{"TIMESTAMPTOSTRING(1767225600000, 'yyyy-MM-dd HH:mm')", "'2026-01-01 00:00'"}}},
          {"TIMESUB",
           "Subtracts from a time, going round at midnight.",
           {{"(unit UNIT, count INT, moment TIME) -> TIME", move_time<-1>}},
           {{"TIMESUB(MINUTES, 45, CAST('00:30' AS TIME))", "CAST('23:45' AS TIME)"}}},
          {.name = "UNIX_DATE",
           .summary = "The days from 1970-01-01 to a date, or to today in UTC by the wall clock.",
           .overloads = {{"() -> INT", today}, {"(day DATE) -> INT", same}},
           .examples = {{"UNIX_DATE()", ""}, {"UNIX_DATE(CAST('1971-01-01' AS DATE))", "365"}},
           .is_volatile = true},
          {.name = "UNIX_TIMESTAMP",
           .summary = "The milliseconds from 1970-01-01T00:00Z to a timestamp, or to now by the wall clock.",
           .overloads = {{"() -> BIGINT", now}, {"(moment TIMESTAMP) -> BIGINT", same}},
           .examples = {{"UNIX_TIMESTAMP()", ""},
                        {"UNIX_TIMESTAMP(CAST('2026-01-01' AS TIMESTAMP))", "1767225600000"}},
           .is_volatile = true},
      },
  };
}

}  // namespace weir::functions
