#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "functions/time_pattern.hpp"

namespace weir::functions {

/// What a text says, before it is checked and put together.
struct TimeFields {
  std::array<std::optional<std::int64_t>, time_field_count> values;
  std::optional<Zone::Named> zone;

  std::optional<std::int64_t>& operator[](TimeField field) { return values[static_cast<std::size_t>(field)]; }
};

/// Letter case never matters. If `lenient`, numbers may have any width, words may be short or full,
/// and text may be left over.
std::expected<TimeFields, std::string> scan_time(const TimePattern& pattern, std::string_view text,
                                                 bool lenient);

}  // namespace weir::functions
