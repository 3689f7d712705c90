#pragma once

#include <cstdint>

namespace weir {

/// Milliseconds since the epoch.
std::int64_t wall_clock_millis();

}  // namespace weir
