#pragma once

#include <chrono>
#include <cstddef>

#include "base/limits.hpp"

/// docs/console.md states each one.
namespace weir::console::limits {

inline constexpr std::size_t connections = 64;
inline constexpr std::size_t header_bytes = 16 * weir::limits::kib;
/// For a whole request to arrive, and again for a whole response to leave.
inline constexpr std::chrono::seconds exchange_time{10};
inline constexpr std::size_t token_bytes = 4 * weir::limits::kib;

/// A worker that has not reported for this long is stalled. A commit gives up sooner.
inline constexpr std::chrono::seconds silence{15};
/// So is a run that has waited this long for a Schema Registry.
inline constexpr std::chrono::seconds registry_wait{5};
/// The seconds that the plots cover, and those over which a rate is taken.
inline constexpr std::size_t history_seconds = 300;
inline constexpr std::size_t rate_seconds = 5;
/// The partitions that the page lists, of all inputs and of each query.
inline constexpr std::size_t listed_partitions = 100;

}  // namespace weir::console::limits
