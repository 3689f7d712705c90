#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "runtime/task.hpp"
#include "transport/commit/ledger.hpp"
#include "transport/commit/record_queue.hpp"
#include "transport/commit/site.hpp"

namespace weir::commit {

/// One input of a lane: what has arrived of one partition, and how much of that the task has had.
struct Inlet {
  runtime::TopicId topic = 0;
  Partition partition;
  bool is_table = false;
  bool is_fed_back = false;
  /// The script writes this topic and the run has an end, so there is more to come until that is reached.
  /// What a repartition topic says of its senders may be left from an earlier run.
  bool is_awaited = false;
  /// It goes before the others, until it has caught up once.
  bool is_loading = false;
  /// Records may be redriven to it.
  bool takes_entries = false;

  Cursor* cursor = nullptr;
  RecordQueue queue;
  /// The task's time for the front of the queue, once it has been asked.
  std::optional<std::int64_t> front_time;
  /// Where the next record to arrive is looked for.
  Position tail;
  std::int64_t limit = Feed::no_limit;
  /// The partition's end has been told, and no record has come since.
  bool at_end = false;
  /// A record beyond the limit has come. The partition is paused for good.
  bool at_limit = false;
  /// It is paused until its queue is shorter.
  bool is_held = false;

  /// Forgets what has arrived. The next record to come is the one at the cursor.
  void start_at(Cursor& start);
  /// No record before `offset` is still to come.
  void skip_to(std::int64_t offset);
  /// Moves on from the front of the queue, which the task has had.
  void pop();

  [[nodiscard]] bool is_caught_up() const { return queue.empty() && at_end; }
  /// The offset from which the redrive topic may have entries that it has not had.
  [[nodiscard]] std::int64_t next_entry(const RedriveExtent& extent) const {
    return cursor->redriven().value_or(RedriveMark()).next_in(extent);
  }
  [[nodiscard]] bool awaits_entries(const RedriveExtent& extent) const {
    return takes_entries && next_entry(extent) < extent.end;
  }
  [[nodiscard]] bool has_ended() const;
  [[nodiscard]] runtime::Reading reading() const;
};

/// The input whose front record the task is to have next, or null if it must wait.
[[nodiscard]] Inlet* next_in_merge(std::span<Inlet> inlets, runtime::Task& task);
/// Whether a record of another input waits for more to come from this one.
[[nodiscard]] bool is_waited_for(const Inlet& inlet, std::span<const Inlet> inlets,
                                 const runtime::Task& task);

}  // namespace weir::commit
