#pragma once

#include <cstddef>
#include <filesystem>

namespace weir::state {

/// default_memory_bytes() for a machine of `physical_bytes` whose /proc and /sys are under `root`.
std::size_t default_memory_bytes(const std::filesystem::path& root, std::size_t physical_bytes);

}  // namespace weir::state
