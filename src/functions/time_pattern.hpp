#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "functions/zone.hpp"

/// The patterns of Java's DateTimeFormatter, in English. Weeks are those of the United States: they
/// start on Sunday, and the first holds 1 January.
namespace weir::functions {

/// Those of a date come first.
enum class TimeField : std::uint8_t {
  era,
  year_of_era,
  year,
  week_based_year,
  quarter,
  month,
  week_of_year,
  week_of_month,
  aligned_week_of_month,
  day_of_year,
  day_of_month,
  day_of_week,  ///< Sunday is 1.
  half_of_day,
  clock_hour_of_half,
  hour_of_half,
  clock_hour,
  hour,
  minute,
  second,
  nano,
  milli_of_day,
  nano_of_day,
  offset,
};
inline constexpr std::size_t time_field_count = static_cast<std::size_t>(TimeField::offset) + 1;

/// One piece of a pattern.
struct TimeItem {
  enum class Kind : std::uint8_t {
    literal,
    number,
    two_digit_year,
    fraction,
    word,
    offset,      ///< `+01:30`
    gmt_offset,  ///< `GMT+1:30`
    zone_id,
    zone_name,
    section,  ///< Optional. Its items follow it.
  };
  enum class Sign : std::uint8_t { never, if_negative, if_negative_or_wide };

  Kind kind = Kind::literal;
  TimeField field = TimeField::offset;
  Sign sign = Sign::never;
  char letter = 0;
  /// How many times the letter stands.
  std::size_t count = 0;
  /// A number's digits.
  std::size_t min_digits = 0;
  std::size_t max_digits = 0;
  /// The digits that a number leaves for the fixed numbers that follow it at once, as in `yyyyMMdd`.
  std::size_t reserved_digits = 0;
  /// The width to which `p` fills it with spaces.
  std::size_t padding = 0;
  /// The items inside a section.
  std::size_t extent = 0;
  /// A literal; or how an offset of zero is written.
  std::string text;

  [[nodiscard]] bool is_numeric() const {
    return kind == Kind::number || kind == Kind::two_digit_year || kind == Kind::fraction;
  }
};

struct TimePattern {
  static constexpr std::size_t cache_size = 256;
  static std::expected<TimePattern, std::string> compile(std::string_view text);

  std::vector<TimeItem> items;
};

/// The values of a field that has words, such as the month, in the style for `count` letters.
struct TimeWords {
  std::span<const std::string_view> words;
  std::int64_t first_value = 1;
};
TimeWords words_of(TimeField field, std::size_t count);

/// What is to be written: a DATE has only the first part, and a TIME only the second.
struct Moment {
  std::optional<std::int64_t> epoch_day;
  std::optional<std::int64_t> millis_of_day;
  const Zone* zone = nullptr;
  std::int64_t epoch_seconds = 0;
  int offset = 0;
};

/// The value of a field of a date.
std::int64_t date_field(TimeField field, std::int64_t epoch_day);

/// Gives the item that the moment has no value for, or that does not fit its padding; else null.
const TimeItem* append_moment(std::string& out, std::span<const TimeItem> items, const Moment& moment);

// Each error completes "... does not fit the pattern ...: ".

/// Epoch milliseconds. What the text lacks is taken from 1970-01-01T00:00 in `zone`.
std::expected<std::int64_t, std::string> read_timestamp(const TimePattern& pattern, std::string_view text,
                                                        const Zone& zone);
/// Milliseconds of the day. The text must have an hour and no date.
std::expected<std::int64_t, std::string> read_time(const TimePattern& pattern, std::string_view text);
/// Epoch days. The text must have a whole date.
std::expected<std::int64_t, std::string> read_date(const TimePattern& pattern, std::string_view text);
/// Epoch days, as forgivingly as Java's SimpleDateFormat reads them.
std::expected<std::int64_t, std::string> read_date_leniently(const TimePattern& pattern,
                                                             std::string_view text);

}  // namespace weir::functions
