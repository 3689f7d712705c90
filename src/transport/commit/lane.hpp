#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/task.hpp"
#include "transport/commit/inlet.hpp"
#include "transport/commit/logged_shard.hpp"

namespace weir::commit {

/// Output that has not been handed to the ledger, and the input that it stands for.
struct Pending {
  runtime::Output output;
  std::size_t input_bytes = 0;
};

/// One partition of one stage: its shards, its task and its inputs. It is open once the shards are restored.
class Lane {
 public:
  enum class Step : std::uint8_t {
    /// There was nothing that the task could do.
    none,
    taken,
    /// As where a task's call gives false.
    failed,
  };

  Lane(const Site& site, runtime::StageId stage, std::int32_t partition);

  [[nodiscard]] std::span<Inlet> inlets() { return inlets_; }
  [[nodiscard]] bool keeps_time() const { return stage_.keeps_time; }
  [[nodiscard]] bool is_open() const { return task_ != nullptr; }
  [[nodiscard]] bool is_reading_changelog() const;
  /// The end of an input is given only where it has been reached.
  void report(runtime::Vitals& vitals) const;

  /// Restores a slice, and makes the task when all is restored.
  [[nodiscard]] Pace open();
  /// Drops the task, and the state that is not saved.
  void close();
  /// It is about to be given up. Its task will say that it is behind, as it soon will be, and its
  /// disk is kept up to date.
  void take_leave() { is_leaving_ = true; }

  /// Gives the task a record if it can have it now, and otherwise queues it.
  [[nodiscard]] Step take(Inlet& inlet, const Arrival& arrival, Pending& pending);

  // The rest is for an open lane.

  /// Has the task do one thing: give rows that are due, take a queued record, or learn of an input's end.
  [[nodiscard]] Step step(Pending& pending);

  /// Gives the task an entry of the redrive topic, after which the inlet is at `after`. A task that is busy
  /// does some of its work instead.
  [[nodiscard]] Step redeliver(Inlet& inlet, const runtime::Redelivery& again, const RedriveMark& after,
                               Pending& pending);

  // A commit that begins at `now`, in this order.
  void tick(runtime::Output& out);
  /// The record's bytes last for the call.
  void log_changes(const std::function<void(const runtime::OutputRecord&)>& send);
  /// Puts all its offsets in the commit, if it has any part in it.
  void enlist(std::int64_t now);
  void note_commit(std::int64_t now);
  /// Saves the shards that need it at least so much, and gives about how many bytes that was.
  std::size_t save(std::int64_t now, Urgency least);

  [[nodiscard]] std::size_t unlogged_bytes() const;
  [[nodiscard]] std::size_t unsaved_bytes() const;
  void trim();

 private:
  [[nodiscard]] bool process(const Inlet& inlet, const Arrival& arrival, Pending& pending);
  [[nodiscard]] bool finish_an_input();
  [[nodiscard]] bool awaits_entries(const Inlet& inlet) const;
  [[nodiscard]] std::int64_t refresh_millis() const;

  const Site& site_;
  runtime::StageId stage_id_;
  const runtime::Stage& stage_;
  std::int32_t partition_;
  /// Absent unless ends are to be marked.
  std::optional<runtime::Ending> ending_;
  std::vector<Inlet> inlets_;
  std::vector<LoggedShard> shards_;
  std::unique_ptr<runtime::Task> task_;  // after the shards, which it uses
  std::vector<runtime::Reading> readings_;

  /// The task has been told of the end of this many inputs, and has done all there is to do for this many.
  std::size_t finished_ = 0;
  std::size_t marked_ = 0;
  /// It has a part in the next commit, whether or not an offset has moved.
  bool is_touched_ = false;
  bool is_refreshing_ = false;
  bool is_leaving_ = false;
  std::int64_t refreshed_at_ = 0;
};

}  // namespace weir::commit
