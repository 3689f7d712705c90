#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "base/fault.hpp"

/// Sums of event times, and what is said of a record that comes too late.
namespace weir::operators {

/// The watermark before any record, and once time has run to infinity.
inline constexpr std::int64_t start_of_time = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t end_of_time = std::numeric_limits<std::int64_t>::max();

// `length` is not negative. Both stop at the ends of time, and neither moves those.
inline std::int64_t later_by(std::int64_t time, std::int64_t length) {
  if (time == start_of_time) return time;
  return time > end_of_time - length ? end_of_time : time + length;
}
inline std::int64_t earlier_by(std::int64_t time, std::int64_t length) {
  if (time == end_of_time) return time;
  return time < start_of_time + length ? start_of_time : time - length;
}

/// For a row of `time`, whose `what` closed when the watermark reached `closed_at`.
Fault late_fault(std::int64_t time, std::string_view what, std::int64_t closed_at, std::int64_t watermark);
/// For a row that must be put in order, and is behind the watermark.
Fault out_of_order_fault(std::int64_t time, std::int64_t watermark);

}  // namespace weir::operators
