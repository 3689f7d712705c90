#pragma once

#include <array>
#include <cstdint>
#include <string_view>

/// Lengths of time, as windows, joins and properties give them.
namespace weir::sql {

inline constexpr std::int64_t day_millis = 86'400'000;
/// Sums of a few lengths then never overflow.
inline constexpr std::int64_t max_length_days = 100'000;
inline constexpr std::int64_t max_length_millis = max_length_days * day_millis;

struct TimeUnit {
  std::string_view one;
  std::string_view many;
  std::int64_t millis;
};

inline constexpr auto time_units = std::to_array<TimeUnit>({
    {"MILLISECOND", "MILLISECONDS", 1},
    {"SECOND", "SECONDS", 1000},
    {"MINUTE", "MINUTES", 60'000},
    {"HOUR", "HOURS", 3'600'000},
    {"DAY", "DAYS", day_millis},
});

}  // namespace weir::sql
