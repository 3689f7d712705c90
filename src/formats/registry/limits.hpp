#pragma once

#include <chrono>
#include <cstddef>

#include "base/limits.hpp"

/// Bounds on the use of a registry. docs/registry.md states each one.
namespace weir::limits {

/// One answer, or one file of a folder. It holds a schema's text, escaped.
inline constexpr std::size_t registry_answer_bytes = 2 * schema_bytes;
/// The schemas that one refers to at any depth, how deep, and their texts added up.
inline constexpr std::size_t schema_references = 1000;
inline constexpr std::size_t reference_depth = 100;
inline constexpr std::size_t referenced_bytes = 64 * mib;

/// The answers and the parsed schemas that a process keeps, and the codecs that one decoder does.
inline constexpr std::size_t cached_schemas = 10'000;
inline constexpr std::size_t cached_codecs = 1000;
/// How long an id is taken to be unknown without asking again.
inline constexpr std::chrono::milliseconds unknown_id_memory{1000};

inline constexpr std::chrono::milliseconds registry_connect_time{3000};
inline constexpr std::chrono::milliseconds registry_request_time{30'000};

}  // namespace weir::limits
