#include "base/clock.hpp"

#include <chrono>

namespace weir {

std::int64_t wall_clock_millis() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch).count();
}

}  // namespace weir
