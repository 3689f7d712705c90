#include "types/temporal.hpp"

#include <absl/time/civil_time.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "base/text.hpp"

namespace weir::temporal {
namespace {

constexpr std::int64_t millis_per_second = 1000;
constexpr std::int64_t millis_per_minute = 60 * millis_per_second;
constexpr std::int64_t millis_per_hour = 60 * millis_per_minute;
constexpr absl::CivilDay epoch(1970, 1, 1);

/// Reads the parts of a date or time in order. A mistake is remembered until result().
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  bool accept(char c) {
    if (rest_.empty() || to_upper(rest_.front()) != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// Epoch days. A missing month or day is the first.
  std::int64_t date() {
    const int year = number(4, 9999);
    const int month = accept('-') ? number(2, 12) : 1;
    had_day_ = accept('-');
    const int day = had_day_ ? number(2, 31) : 1;
    const absl::CivilDay civil(year, month, day);  // carries 30 February into March
    if (civil.month() != month || civil.day() != day) valid_ = false;
    return civil - epoch;
  }

  [[nodiscard]] bool had_day() const { return had_day_; }

  /// Milliseconds of the day. All but the hour may be missing.
  std::int64_t time() {
    std::int64_t millis = number(2, 23) * millis_per_hour;
    if (!accept(':')) return millis;
    millis += number(2, 59) * millis_per_minute;
    if (!accept(':')) return millis;
    const std::int64_t seconds = number(2, 60) * millis_per_second;
    const std::int64_t part = accept('.') ? fraction() : 0;
    // Epoch time has no leap seconds, so second 60 stays at the end of its minute.
    return millis + std::min(seconds + part, millis_per_minute - 1);
  }

  /// Milliseconds ahead of UTC: nothing, `Z`, `+01`, `+0130` or `+01:30`.
  std::int64_t offset() {
    if (accept('Z')) return 0;
    const bool behind = accept('-');
    if (!behind && !accept('+')) return 0;
    std::int64_t millis = number(2, 23) * millis_per_hour;
    if (accept(':') || at_digit()) millis += number(2, 59) * millis_per_minute;
    return behind ? -millis : millis;
  }

  [[nodiscard]] std::optional<std::int64_t> result(std::int64_t value) const {
    if (!valid_ || !rest_.empty()) return std::nullopt;
    return value;
  }

 private:
  [[nodiscard]] bool at_digit() const { return !rest_.empty() && is_digit(rest_.front()); }

  int number(int width, int highest) {
    int value = 0;
    for (; width > 0 && at_digit(); --width, rest_.remove_prefix(1))
      value = value * 10 + (rest_.front() - '0');
    if (width > 0 || value > highest) valid_ = false;
    return value;
  }

  int fraction() {
    if (!at_digit()) valid_ = false;
    int millis = 0;
    for (int weight = 100; at_digit(); weight /= 10) millis += weight * number(1, 9);
    return millis;
  }

  std::string_view rest_;
  bool valid_ = true;
  bool had_day_ = false;
};

void append_hour_and_minute(std::string& out, std::int64_t millis_of_day) {
  fmt::format_to(std::back_inserter(out), "{:02}:{:02}", millis_of_day / millis_per_hour,
                 millis_of_day % millis_per_hour / millis_per_minute);
}

}  // namespace

std::optional<std::int64_t> parse_timestamp(std::string_view text) {
  Reader reader(text);
  std::int64_t millis = reader.date() * millis_per_day;
  if (reader.had_day() && (reader.accept('T') || reader.accept(' '))) {
    millis += reader.time();
    millis -= reader.offset();
  }
  return reader.result(millis);
}

std::optional<std::int64_t> parse_date(std::string_view text) {
  Reader reader(text);
  const std::int64_t days = reader.date();
  return reader.result(days);
}

std::optional<std::int64_t> parse_time(std::string_view text) {
  if (!text.contains(':')) return std::nullopt;
  Reader reader(text);
  const std::int64_t millis = reader.time();
  return reader.result(millis);
}

std::int64_t day_of(std::int64_t epoch_millis) {
  return epoch_millis / millis_per_day - (epoch_millis % millis_per_day < 0 ? 1 : 0);
}

std::int64_t time_of(std::int64_t epoch_millis) {
  return (epoch_millis % millis_per_day + millis_per_day) % millis_per_day;
}

void append_timestamp(std::string& out, std::int64_t epoch_millis) {
  const std::int64_t time = time_of(epoch_millis);
  append_date(out, day_of(epoch_millis));
  out += 'T';
  append_hour_and_minute(out, time);
  fmt::format_to(std::back_inserter(out), ":{:02}.{:03}", time % millis_per_minute / millis_per_second,
                 time % millis_per_second);
}

void append_date(std::string& out, std::int64_t epoch_days) {
  const absl::CivilDay day = epoch + epoch_days;
  if (day.year() < 0) out += '-';
  if (day.year() > 9999) out += '+';
  fmt::format_to(std::back_inserter(out), "{:04}-{:02}-{:02}", std::abs(day.year()), day.month(), day.day());
}

void append_time(std::string& out, std::int64_t millis_of_day) {
  const std::int64_t time = time_of(millis_of_day);
  append_hour_and_minute(out, time);
  const std::int64_t second = time % millis_per_minute / millis_per_second;
  if (second != 0) fmt::format_to(std::back_inserter(out), ":{:02}", second);
}

}  // namespace weir::temporal
