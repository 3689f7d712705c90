#include <absl/time/civil_time.h>
#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <string>

#include "functions/time_pattern.hpp"

namespace weir::functions {
namespace {

using Kind = TimeItem::Kind;

constexpr absl::CivilDay epoch(1970, 1, 1);
constexpr std::int64_t nanos_per_milli = 1'000'000;

std::int64_t field_of(TimeField field, absl::CivilDay day) {
  const auto weekday = [&] { return (static_cast<int>(absl::GetWeekday(day)) + 1) % 7; };  // Sunday is 0
  // A week belongs to the year of its last day.
  const auto saturday = [&] { return day + (6 - weekday()); };
  switch (field) {
    case TimeField::era: return day.year() > 0 ? 1 : 0;
    case TimeField::year_of_era: return day.year() > 0 ? day.year() : 1 - day.year();
    case TimeField::year: return day.year();
    case TimeField::week_based_year: return saturday().year();
    case TimeField::quarter: return (day.month() + 2) / 3;
    case TimeField::month: return day.month();
    case TimeField::week_of_year: return (absl::GetYearDay(saturday()) + 6) / 7;
    case TimeField::week_of_month: return (day.day() + 12 - weekday()) / 7;
    case TimeField::aligned_week_of_month: return (day.day() + 6) / 7;
    case TimeField::day_of_year: return absl::GetYearDay(day);
    case TimeField::day_of_month: return day.day();
    default: return weekday() + 1;
  }
}

std::int64_t time_field(TimeField field, std::int64_t millis) {
  const std::int64_t hour = millis / 3'600'000;
  switch (field) {
    case TimeField::half_of_day: return hour / 12;
    case TimeField::clock_hour_of_half: return ((hour + 11) % 12) + 1;
    case TimeField::hour_of_half: return hour % 12;
    case TimeField::clock_hour: return hour == 0 ? 24 : hour;
    case TimeField::hour: return hour;
    case TimeField::minute: return millis / 60'000 % 60;
    case TimeField::second: return millis / 1000 % 60;
    case TimeField::nano: return millis % 1000 * nanos_per_milli;
    case TimeField::milli_of_day: return millis;
    default: return millis * nanos_per_milli;
  }
}

void append_digits(std::string& out, std::int64_t number, std::size_t at_least) {
  const fmt::format_int digits(number);
  if (digits.size() < at_least) out.append(at_least - digits.size(), '0');
  out.append(digits.data(), digits.size());
}

void append_number(std::string& out, const TimeItem& item, std::int64_t number) {
  if (number < 0) {
    out += '-';
  } else if (item.sign == TimeItem::Sign::if_negative_or_wide &&
             fmt::format_int(number).size() > item.min_digits) {
    out += '+';
  }
  append_digits(out, std::abs(number), item.min_digits);
}

void append_iso_offset(std::string& out, const TimeItem& item, int offset) {
  const int minutes = std::abs(offset) / 60;
  const int seconds = item.count > 3 ? std::abs(offset) % 60 : 0;
  if (minutes == 0 && seconds == 0) {
    out += item.text;
    return;
  }
  const char* separator = item.count == 3 || item.count == 5 ? ":" : "";
  append_digits(out += offset < 0 ? '-' : '+', minutes / 60, 2);
  if (item.count > 1 || minutes % 60 != 0) append_digits(out += separator, minutes % 60, 2);
  if (seconds != 0) append_digits(out += separator, seconds, 2);
}

void append_gmt_offset(std::string& out, bool full, int offset) {
  out += "GMT";
  if (offset == 0) return;
  const std::size_t start = out.size();
  append_offset(out, offset);
  if (full) return;
  if (offset % 3600 == 0) out.resize(start + 3);
  if (out[start + 1] == '0') out.erase(start + 1, 1);
}

class Writer {
 public:
  Writer(std::string& out, const Moment& moment)
      : out_(out), moment_(moment), day_(epoch + moment.epoch_day.value_or(0)) {}

  const TimeItem* write(std::span<const TimeItem> items) {
    for (std::size_t i = 0; i < items.size(); i += 1 + items[i].extent) {
      const TimeItem& item = items[i];
      const std::size_t start = out_.size();
      if (item.kind == Kind::section) {
        if (write(items.subspan(i + 1, item.extent)) != nullptr) out_.resize(start);
        continue;
      }
      if (!write_item(item)) return &item;
      if (item.padding == 0) continue;
      const std::size_t size = out_.size() - start;
      if (size > item.padding) return &item;
      out_.insert(start, item.padding - size, ' ');
    }
    return nullptr;
  }

 private:
  [[nodiscard]] std::optional<std::int64_t> value_of(TimeField field) const {
    if (field <= TimeField::day_of_week) {
      if (moment_.epoch_day) return field_of(field, day_);
    } else if (field < TimeField::offset) {
      if (moment_.millis_of_day) return time_field(field, *moment_.millis_of_day);
    } else if (moment_.zone != nullptr) {
      return moment_.offset;
    }
    return std::nullopt;
  }

  bool write_item(const TimeItem& item) {
    if (item.kind == Kind::literal) {
      out_ += item.text;
      return true;
    }
    const std::optional<std::int64_t> value = value_of(item.field);
    if (!value) return false;
    switch (item.kind) {
      case Kind::number: append_number(out_, item, *value); break;
      case Kind::two_digit_year: append_digits(out_, std::abs(*value) % 100, 2); break;
      case Kind::fraction:
        append_digits(out_, *value, 9);
        out_.resize(out_.size() - 9 + item.count);
        break;
      case Kind::word: {
        const TimeWords names = words_of(item.field, item.count);
        out_ += names.words[static_cast<std::size_t>(*value - names.first_value)];
        break;
      }
      case Kind::offset: append_iso_offset(out_, item, moment_.offset); break;
      case Kind::gmt_offset: append_gmt_offset(out_, item.count == 4, moment_.offset); break;
      case Kind::zone_id: moment_.zone->append_id(out_); break;
      default: moment_.zone->append_name(out_, moment_.epoch_seconds, item.count == 4);
    }
    return true;
  }

  std::string& out_;
  const Moment& moment_;
  absl::CivilDay day_;
};

}  // namespace

std::int64_t date_field(TimeField field, std::int64_t epoch_day) {
  return field_of(field, epoch + epoch_day);
}

const TimeItem* append_moment(std::string& out, std::span<const TimeItem> items, const Moment& moment) {
  return Writer(out, moment).write(items);
}

}  // namespace weir::functions
