#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/limits.hpp"
#include "runtime/monitor.hpp"
#include "runtime/run.hpp"
#include "transport/commit/committer.hpp"
#include "transport/commit/redrive_mark.hpp"

namespace weir::commit {

/// How far one partition has been processed.
class Cursor {
 public:
  void pass_record(std::int64_t offset, std::int32_t leader_epoch) {
    next_ = offset + 1;
    leader_epoch_ = leader_epoch;
  }

  /// There is no record before `offset` left to read: only markers, aborted or compacted ones.
  void skip_to(std::int64_t offset) {
    if (offset == next_) return;
    next_ = offset;
    // What was skipped may be of a later epoch, and the old one would then read as a truncation.
    leader_epoch_ = Position::unknown_epoch;
  }

  /// The partition has had its entries of the redrive topic up to there.
  void pass_entries(RedriveMark mark) {
    if (redriven_ && redriven_->log == mark.log) mark.passed_over = redriven_->passed_over;
    redriven_ = mark;
    touch();
  }

  /// Puts the offset in the next commit even if it has not moved. Only offsets fence a commit.
  void touch() { committed_.reset(); }
  /// What commits add to the offset's stamp from now on. The text must outlive this.
  void mark(std::string_view mark) { mark_ = mark; }

  [[nodiscard]] std::int64_t next() const { return next_; }
  [[nodiscard]] Position position() const { return {.offset = next_, .leader_epoch = leader_epoch_}; }
  /// Empty at first, unless the group has an offset that weir committed.
  [[nodiscard]] const std::optional<RedriveMark>& redriven() const { return redriven_; }
  [[nodiscard]] bool is_committed() const { return committed_ == next_; }

 private:
  friend class Ledger;

  std::int64_t next_ = 0;
  std::int32_t leader_epoch_ = Position::unknown_epoch;
  std::optional<std::int64_t> committed_;
  std::optional<RedriveMark> redriven_;
  std::string_view mark_;
  std::string stamp_;  // of the last commit
};

/// The commit protocol of one worker: what it has done since its last commit, and what must happen
/// when a commit fails. It knows no client and no clock.
///
/// A ledger is either in step with the group's offsets, or not. It starts out of step, and falls out
/// of step at any failure. The way back is Committer::prepare(), then a read of the committed
/// offsets for settle() and restart(), and then reading the input again from there.
class Ledger {
 public:
  /// The input that one commit may cover. It shrinks after failures, so that a slow or throttled
  /// cluster gets transactions that it can finish in time.
  static constexpr std::size_t largest_commit_bytes = 32 * limits::mib;
  static constexpr std::size_t smallest_commit_bytes = 64 * limits::kib;

  /// `name` must be unique among all ledgers that ever commit for the group.
  Ledger(Committer& committer, runtime::Run& run, std::string name)
      : committer_(committer), run_(run), name_(std::move(name)), notes_(run.monitor()) {}

  [[nodiscard]] bool in_step() const { return in_step_; }
  /// Valid until restart().
  [[nodiscard]] Cursor& cursor(const Partition& partition) { return cursors_.at(partition); }

  /// The partition is no longer ours.
  void forget(const Partition& partition) { cursors_.erase(partition); }

  /// Takes what the tasks made of `input_bytes` of records, over which their cursors have passed.
  void add(const runtime::Output& output, std::size_t input_bytes);
  /// How much more input the next commit may cover.
  [[nodiscard]] std::size_t room() const { return budget_ > bytes_ ? budget_ - bytes_ : 0; }

  /// Whether any cursor has moved since the last commit.
  [[nodiscard]] bool has_moved() const;
  /// Commits whatever there is, and counts it in the run. False if out of step afterwards.
  bool commit();
  /// Gives up all that is not committed, and falls out of step.
  void roll_back();

  /// The partitions of a commit whose outcome is unknown, if there is one.
  [[nodiscard]] Partitions in_doubt() const;
  /// Counts that commit if it took place. `committed` must cover in_doubt(), where the group has offsets.
  /// False if later commits of others have wiped out the evidence.
  [[nodiscard]] bool settle(const Offsets& committed);
  /// Gets in step, for exactly these partitions. `fresh` is where to start those without a committed offset.
  void restart(const Offsets& committed, const Offsets& fresh);

 private:
  struct Doubt {
    Offsets offsets;
    /// The stamps that it would have replaced.
    std::map<Partition, std::string> earlier;
    runtime::Tally tally;
    runtime::CommitNotes notes;
  };

  void fail();
  void forget_work();

  Committer& committer_;
  runtime::Run& run_;
  std::string name_;
  std::uint64_t commits_ = 0;
  bool in_step_ = false;
  std::map<Partition, Cursor> cursors_;
  runtime::Tally tally_;
  runtime::CommitNotes notes_;
  std::size_t bytes_ = 0;
  std::size_t budget_ = largest_commit_bytes;
  std::optional<Doubt> doubt_;
};

}  // namespace weir::commit
