#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "console/graph.hpp"
#include "runtime/monitor.hpp"

namespace weir::console {

enum class Status : std::uint8_t {
  starting,
  joining,
  restoring,
  running,
  standing_by,
  /// Kafka does not answer.
  cut_off,
  /// It has long been waiting for a registry, or a worker has long been in one call.
  stalled,
  stopping,
};

/// The word that /readyz gives.
std::string_view name_of(Status status);
inline bool is_ready(Status status) { return status == Status::running || status == Status::standing_by; }

Status status_of(const runtime::Monitor::Snapshot& snapshot, bool is_stopping,
                 runtime::Monitor::Clock::time_point now);

/// The vitals of all workers together.
struct Condition {
  struct Input {
    std::int64_t position = 0;
    std::optional<std::int64_t> lag;
    bool is_awaited = false;
  };

  struct Query {
    /// First those that have something waiting, and of those the one whose time is furthest behind.
    std::vector<runtime::Vitals::Query> tasks;
    std::uint64_t waiting = 0;
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;
    bool is_restoring = false;
    // In offsets, of the changelogs that are being read.
    std::int64_t restored = 0;
    std::int64_t to_restore = 0;

    /// From 0 to 1.
    [[nodiscard]] double restore_progress() const;
  };

  std::map<runtime::Vitals::Place, Input> inputs;
  /// By node.
  std::vector<Query> queries;

  /// Empty if no input's is known.
  [[nodiscard]] std::optional<std::int64_t> lag() const;
};

Condition condition_of(const runtime::Monitor::Snapshot& snapshot, const Graph& graph);

}  // namespace weir::console
