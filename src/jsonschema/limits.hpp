#pragma once

#include <cstddef>
#include <cstdint>

#include "base/limits.hpp"

/// Bounds on schemas and on the work of checking one record. docs/json-schema.md states each one.
namespace weir::limits {

/// Files that one schema refers to, itself included.
inline constexpr std::size_t schema_files = 10'000;
/// Metaschemas that describe one another before an official one is reached.
inline constexpr std::size_t metaschema_chain = 8;
inline constexpr std::size_t schema_warnings = 20;
/// The power of ten of a bound or a divisor in a schema. Numbers in records have no such limit.
inline constexpr std::int64_t bound_exponent = 1'000'000'000'000'000;
/// Significant digits of "multipleOf".
inline constexpr std::size_t divisor_digits = 1000;
inline constexpr std::size_t pattern_bytes = 64 * kib;
/// What one backtracking match may remember.
inline constexpr std::size_t backtracking_bytes = 256 * mib;

/// Subschemas being applied inside one another. So many fit an 8 MiB stack even under sanitizers.
inline constexpr std::size_t validation_depth = 6 * json_depth;
/// A record may take the base, plus so many steps for each value and each `bytes_per_step` of its
/// text, up to the most.
inline constexpr std::int64_t validation_base_steps = 1'000'000;
inline constexpr std::int64_t validation_steps_per_value = 1000;
inline constexpr std::int64_t validation_most_steps = 100'000'000;
inline constexpr std::size_t bytes_per_step = 16;

/// Beyond these, a place in a Shape is `any`.
inline constexpr std::size_t shape_depth = 32;
inline constexpr std::size_t shape_places = 10'000;
/// Subschemas that are merged for one place in a Shape.
inline constexpr std::size_t shape_parts = 256;

}  // namespace weir::limits
