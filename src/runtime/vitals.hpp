#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/topology.hpp"

namespace weir::runtime {

/// How one worker's tasks stand at a moment. Unlike a Tally, it includes what is not yet committed.
struct Vitals {
  struct Place {
    TopicId topic = 0;
    std::int32_t partition = 0;
    auto operator<=>(const Place&) const = default;
  };

  /// One partition that is read from a broker.
  struct Input {
    Place place;
    /// The offset that the task is to have next, and the end of the partition as last heard.
    std::int64_t position = 0;
    std::optional<std::int64_t> end;
    /// The task takes nothing from its other inputs until more has come from this one.
    bool is_awaited = false;
  };

  /// The part of a query with state that one task runs.
  struct Query {
    StepId step = 0;  ///< Its timed step.
    /// The task's own partition, of the first input that moves its time.
    Place place;
    /// Absent until time has begun for it, and for a query in which time plays no part.
    std::optional<std::int64_t> watermark;
    /// The partition upstream that keeps the watermark below the highest time seen, if one does.
    std::optional<Place> held_by;
    /// The windows, rows and pattern keys that it holds until time passes, and when the first is due.
    std::uint64_t waiting = 0;
    std::optional<std::int64_t> next_due;
  };

  /// What one shard stores, in memory or on disk. The bytes are those of keys and values.
  struct Store {
    TopicId changelog = 0;
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;
  };

  /// A shard of a task that has yet to start. Both count offsets of its changelog, and are 0 until it is
  /// read.
  struct Restore {
    Place place;
    std::int64_t done = 0;
    std::int64_t total = 0;
  };

  /// It does not know yet which partitions are its own, or where in them to go on.
  bool is_joining = false;
  std::vector<Input> inputs;
  std::vector<Query> queries;
  std::vector<Store> stores;
  std::vector<Restore> restores;
};

}  // namespace weir::runtime
