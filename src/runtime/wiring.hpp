#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "runtime/placement.hpp"
#include "runtime/topology.hpp"

namespace weir::runtime {

class GlobalTables;

/// What a topic refuses. Tasks check each record before it is sent, so that one the broker would
/// reject becomes a `produce` dead letter instead of blocking its partition.
struct TopicRules {
  /// Key, value and headers together, with header_overhead_bytes for each header.
  std::optional<std::size_t> max_record_bytes;
  /// It is compacted.
  bool needs_key = false;
  bool refuses_times_before_1970 = false;
  /// How far a timestamp may lie ahead of the wall clock, and behind it.
  std::optional<std::int64_t> max_millis_ahead;
  std::optional<std::int64_t> max_millis_behind;

  /// Two lengths of at most five bytes.
  static constexpr std::size_t header_overhead_bytes = 10;
};

/// How a transport carries one topic.
struct TopicWiring {
  /// Which forms of an OutputRecord the transport wants.
  bool writes_records = true;
  std::optional<RowSyntax> writes_rows;
  /// For rows in CSV.
  char delimiter = ',';
  TopicRules rules;
};

/// What tasks need to know of their transport.
struct Wiring {
  std::vector<TopicWiring> topics;  ///< By TopicId.
  Placement placement;
  /// Needed if any topic is global.
  GlobalTables* global_tables = nullptr;
  std::int64_t (*wall_clock)() = wall_clock_millis;
  /// Stop at the first bad record instead of writing a dead letter.
  bool fail_on_error = false;

  /// Readies a topic that the TOPIC_COLUMN of `sink` has named, and gives its rules, or why records
  /// cannot go there. The name is legal and not one of the topology's. Each task asks once for each
  /// name, from its own thread. If this is empty, any name will do and there are no rules.
  std::function<std::expected<TopicRules, std::string>(TopicId sink, std::string_view name)> open_route;
};

}  // namespace weir::runtime
