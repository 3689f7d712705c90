#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Dates and times as text. The host's zone and locale never matter.
namespace weir::temporal {

inline constexpr std::int64_t millis_per_day = 86'400'000;

/// Epoch milliseconds of RFC 3339 text with any fraction and offset, or of ksqlDB's shorter forms
/// from `2026` to `2026-01-01T10:00`. Without an offset it is UTC. Finer digits are cut off.
std::optional<std::int64_t> parse_timestamp(std::string_view text);
/// Epoch days of `2026-01-31`, `2026-01` or `2026`.
std::optional<std::int64_t> parse_date(std::string_view text);
/// Milliseconds since midnight of `10:00`, `10:00:30` or `10:00:30.250`.
std::optional<std::int64_t> parse_time(std::string_view text);

/// The UTC day that holds an instant, and how far into that day it is.
std::int64_t day_of(std::int64_t epoch_millis);
std::int64_t time_of(std::int64_t epoch_millis);

// As ksqlDB casts them to STRING. A time loses its fraction, and its seconds if they are zero.
void append_timestamp(std::string& out, std::int64_t epoch_millis);
void append_date(std::string& out, std::int64_t epoch_days);
void append_time(std::string& out, std::int64_t millis_of_day);

}  // namespace weir::temporal
