#include "transport/commit/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace weir::commit {

void Ledger::add(const runtime::Output& output, std::size_t input_bytes) {
  if (!in_step_) return;
  bytes_ += input_bytes;
  tally_.add(output.tally);
  notes_.take(output);
  if (!output.records.empty() && !committer_.send(output.records)) fail();
}

bool Ledger::has_moved() const {
  return std::ranges::any_of(cursors_, [](const auto& entry) { return !entry.second.is_committed(); });
}

bool Ledger::commit() {
  if (!in_step_) return false;
  const std::string stamp = fmt::format("weir:{}:{}", name_, ++commits_);
  Offsets offsets;
  for (const auto& [partition, cursor] : cursors_) {
    if (cursor.is_committed()) continue;
    const std::string redriven = cursor.redriven_.value_or(RedriveMark()).text();
    offsets[partition] = {cursor.next_, cursor.leader_epoch_, stamp + redriven + std::string(cursor.mark_)};
  }
  if (offsets.empty()) return true;

  in_step_ = false;  // in case it throws
  notes_.begin_commit();
  const Outcome outcome = committer_.commit(offsets);
  notes_.end_commit(outcome == Outcome::committed);
  if (outcome != Outcome::committed) {
    if (outcome == Outcome::unknown) {
      doubt_ = Doubt{.offsets = std::move(offsets),
                     .tally = tally_,
                     .notes = std::exchange(notes_, runtime::CommitNotes(run_.monitor()))};
      for (const auto& [partition, cursor] : cursors_) doubt_->earlier[partition] = cursor.stamp_;
    }
    fail();
    return false;
  }
  in_step_ = true;
  for (auto& [partition, position] : offsets) {
    Cursor& cursor = cursors_.at(partition);
    cursor.committed_ = position.offset;
    cursor.stamp_ = std::move(position.stamp);
  }
  run_.count(tally_);
  notes_.show();
  if (room() == 0) budget_ = std::min(budget_ + budget_ / 4, largest_commit_bytes);
  forget_work();
  return true;
}

void Ledger::roll_back() {
  in_step_ = false;
  forget_work();
  committer_.abort();
}

void Ledger::fail() {
  in_step_ = false;
  budget_ = std::max(std::min(budget_, bytes_) / 2, smallest_commit_bytes);
  forget_work();
}

void Ledger::forget_work() {
  tally_.clear();
  notes_.clear();
  bytes_ = 0;
}

Partitions Ledger::in_doubt() const {
  Partitions partitions;
  if (!doubt_) return partitions;
  for (const auto& [partition, position] : doubt_->offsets) partitions.push_back(partition);
  return partitions;
}

bool Ledger::settle(const Offsets& committed) {
  if (!doubt_) return true;
  Doubt doubt = *std::exchange(doubt_, std::nullopt);
  // Equal offsets prove nothing: a new owner may have done the same work. Our stamp does.
  bool fell_short = false;
  for (const auto& [partition, ours] : doubt.offsets) {
    const auto theirs = committed.find(partition);
    if (theirs == committed.end() || theirs->second.offset < ours.offset ||
        theirs->second.stamp == doubt.earlier.at(partition)) {
      fell_short = true;
    } else if (theirs->second.stamp == ours.stamp) {
      run_.count(doubt.tally);
      doubt.notes.show();
      return true;
    }
  }
  return fell_short;
}

void Ledger::restart(const Offsets& committed, const Offsets& fresh) {
  cursors_.clear();
  for (const auto& [partition, position] : fresh) cursors_[partition].next_ = position.offset;
  for (const auto& [partition, position] : committed) {
    Cursor& cursor = cursors_[partition];
    cursor.next_ = position.offset;
    cursor.leader_epoch_ = position.leader_epoch;
    cursor.committed_ = position.offset;
    cursor.stamp_ = position.stamp;
    cursor.redriven_ = RedriveMark::of_stamp(position.stamp);
  }
  in_step_ = true;
}

}  // namespace weir::commit
