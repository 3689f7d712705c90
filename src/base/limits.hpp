#pragma once

#include <cstddef>

/// Every bound on what users can hand to weir. docs/limits.md states each one.
namespace weir::limits {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

/// One record's value. Kafka's own default is 1 MiB.
inline constexpr std::size_t record_bytes = 16 * mib;
/// One JSON text. A line of a record file needs the room: escapes can make a record six times as long.
inline constexpr std::size_t json_bytes = 128 * mib;
/// Arrays and objects inside one another, in a record or a schema.
inline constexpr std::size_t json_depth = 512;

inline constexpr std::size_t script_bytes = 4 * mib;
/// Expressions or types inside one another.
inline constexpr std::size_t sql_depth = 200;
inline constexpr int decimal_digits = 76;

/// One schema file.
inline constexpr std::size_t schema_bytes = 16 * mib;

inline constexpr int workers = 256;
/// Partitions of all topics together, in a run without a broker.
inline constexpr std::size_t local_partitions = 20'000;

}  // namespace weir::limits
