#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace weir {

/// Has the processor fetch so many bytes, without waiting for them. They need not be there, so the address
/// may be null or stale.
[[gnu::always_inline]] inline void prefetch(const void* start, std::size_t bytes = 1) {
  constexpr std::size_t line = 64;
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  for (std::size_t offset = 0; offset < bytes + line - 1; offset += line) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its object
    __builtin_prefetch(reinterpret_cast<const void*>(address + std::min(offset, bytes - 1)));
  }
}

}  // namespace weir
