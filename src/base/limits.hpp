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
/// Records, lists and maps inside one another, in Avro, Protobuf and Thrift data or schemas.
inline constexpr std::size_t binary_depth = 100;
/// The rows that one query may split one record into, and the bytes that it may write for it.
inline constexpr std::size_t children_per_record = 100'000;
inline constexpr std::size_t output_bytes_per_record = 256 * mib;
/// The topics that TOPIC_COLUMN may name in one run.
inline constexpr std::size_t routed_topics = 1000;

inline constexpr std::size_t script_bytes = 4 * mib;
/// The columns that all of a script's queries read from and select, added up.
inline constexpr std::size_t script_columns = 500'000;
/// The steps of all of a script's queries, where a view counts each time that it is used.
inline constexpr std::size_t script_operations = 100'000;
/// The steps that one row may pass through in a query, with its views.
inline constexpr std::size_t query_operations = 1000;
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
