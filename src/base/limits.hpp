#pragma once

#include <cstddef>

/// Every bound on what users can hand to weir. docs/limits.md states each one.
namespace weir::limits {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

/// One record's value, read or written. Kafka's own default is 1 MiB.
inline constexpr std::size_t record_bytes = 16 * mib;
/// The elements and fields that one record is decoded into. A short text can stand for many: each `{}`
/// has every field of its STRUCT.
inline constexpr std::size_t record_values = 8 * mib;
/// One JSON text. A line of a record file needs the room: escapes can make a record six times as long.
inline constexpr std::size_t json_bytes = 128 * mib;
/// Arrays and objects inside one another, in a record or a schema.
inline constexpr std::size_t json_depth = 512;

inline constexpr std::size_t script_bytes = 4 * mib;
/// The columns that all of a script's queries read from and select, added up.
inline constexpr std::size_t script_columns = 500'000;
inline constexpr std::size_t struct_fields = 10'000;
/// Expressions or types inside one another.
inline constexpr std::size_t sql_depth = 200;
inline constexpr int decimal_digits = 76;

/// One schema file.
inline constexpr std::size_t schema_bytes = 16 * mib;

inline constexpr int workers = 256;
/// Partitions of all topics together, in a run without a broker.
inline constexpr std::size_t local_partitions = 20'000;

}  // namespace weir::limits
