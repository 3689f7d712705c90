#pragma once

#include <chrono>
#include <cstddef>

#include "base/limits.hpp"

/// The bounds of inference. docs/query.md states each one.
namespace weir::infer {

/// The rows of a file that are sampled, unless a number of them is given. A pipe's are held in memory.
inline constexpr std::size_t sample_bytes = 128 * limits::mib;
/// How long a pipe is sampled for, from its first row, so that a live feed soon gives results.
inline constexpr std::chrono::seconds pipe_sample_time{1};
inline constexpr std::size_t topic_sample_records = 1000;

/// An object with more distinct keys is a MAP.
inline constexpr std::size_t max_json_columns = 2000;
inline constexpr std::size_t max_struct_fields = 1000;
/// What lies deeper is a STRING.
inline constexpr std::size_t max_depth = 32;
/// Beyond these, data is refused. The second counts fields at every depth.
inline constexpr std::size_t max_csv_columns = 10'000;
inline constexpr std::size_t max_fields = 200'000;

}  // namespace weir::infer
