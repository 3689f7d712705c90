#include "transport/commit/logged_shard.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"

namespace weir::commit {
namespace {

constexpr int slice_records = 4096;
/// What a restore gathers in memory before it saves.
constexpr std::size_t save_bytes = 8 * limits::mib;
/// How far a disk may fall behind its changelog.
constexpr std::int64_t longest_tail_millis = 10'000;
constexpr std::size_t largest_tail_bytes = 16 * limits::mib;

}  // namespace

Pace LoggedShard::restore() {
  if (is_restored_) return Pace::done;
  if (!reader_ && !begin()) return Pace::waiting;
  if (checkpoint_.offset < extent_.end) {
    const bool has_read = replay();
    if (reader_->has_failed()) {
      reader_.reset();
      shard_.reset();
      return Pace::waiting;
    }
    if (checkpoint_.offset < extent_.end) return has_read ? Pace::working : Pace::waiting;
  }
  reader_.reset();
  checkpoint_.saved_at = extent_seen_at_;
  shard_->save(checkpoint_);
  is_restored_ = true;
  if (extent_.end > 0) site_->changelogs.note(restored_);
  return Pace::done;
}

void LoggedShard::report(runtime::Vitals& vitals) const {
  runtime::Vitals::Restore& restore = vitals.restores.emplace_back();
  restore.place = {.topic = changelog_, .partition = partition_};
  if (!is_restored_ && !reader_) return;
  const std::int64_t from = restored_.tail_from.value_or(extent_.start);
  restore.done = checkpoint_.offset - from;
  restore.total = extent_.end - from;
  const state::Usage usage = shard_->usage();
  vitals.stores.push_back({.changelog = changelog_, .entries = usage.entries, .bytes = usage.bytes});
}

bool LoggedShard::begin() {
  // Another worker of this process may not have learnt yet that it has lost the partition.
  if (!shard_) shard_ = site_->storage.open(site_->pipeline.topology().topics[changelog_].name, partition_);
  if (!shard_) return false;
  extent_seen_at_ = site_->wiring.wall_clock();
  std::optional<Changelogs::Extent> extent = site_->changelogs.extent(changelog_, partition_);
  if (!extent) return false;
  extent_ = *std::move(extent);

  restored_ = {.changelog = changelog_, .partition = partition_};
  const std::optional<state::Checkpoint> found = shard_->checkpoint();
  if (found && can_go_on_from(*found, extent_seen_at_)) {
    checkpoint_ = *found;
    restored_.tail_from = found->offset;
  } else {
    if (found) shard_->wipe();
    checkpoint_ = {.offset = extent_.start, .log_id = extent_.log_id, .saved_at = extent_seen_at_};
  }
  if (checkpoint_.offset < extent_.end)
    reader_ = site_->changelogs.read(changelog_, partition_, checkpoint_.offset);
  return true;
}

bool LoggedShard::can_go_on_from(const state::Checkpoint& checkpoint, std::int64_t now) const {
  // Compaction may have removed deletions that an older disk has not seen.
  return checkpoint.log_id == extent_.log_id && checkpoint.offset >= extent_.start &&
         checkpoint.offset <= extent_.end && now - checkpoint.saved_at <= extent_.tombstone_millis;
}

bool LoggedShard::replay() {
  int count = 0;
  // Markers, aborted records and compaction leave gaps, so the record just before the end may never come.
  for (; count < slice_records && checkpoint_.offset < extent_.end; ++count) {
    const std::optional<ChangelogReader::Entry> entry = reader_->next();
    if (!entry) break;
    if (entry->is_end || entry->offset >= extent_.end) {
      checkpoint_.offset = std::clamp(entry->offset, checkpoint_.offset, extent_.end);
      continue;
    }
    shard_->restore(entry->key, entry->value);
    checkpoint_.offset = entry->offset + 1;
    ++restored_.records;
    if (shard_->unsaved_bytes() >= save_bytes) shard_->save(checkpoint_);
  }
  if (count > 0 && site_->storage.is_over_budget()) {
    shard_->save(checkpoint_);
    shard_->trim();
  }
  return count > 0;
}

bool LoggedShard::log_changes(const state::Shard::ChangeVisitor& visit) {
  has_logged_ = false;
  tail_bytes_ += shard_->unlogged_bytes();
  shard_->log_changes([&](std::string_view key, Bytes value) {
    has_logged_ = true;
    visit(key, value);
  });
  return has_logged_;
}

void LoggedShard::note_commit(std::int64_t now, bool refresh) {
  if (std::exchange(has_logged_, false)) {
    checkpoint_.offset = std::max(checkpoint_.offset, site_->committer.end_of(changelog_, partition_));
  } else if (!refresh) {
    return;
  }
  checkpoint_.saved_at = now;
  if (!behind_since_ || now < *behind_since_) behind_since_ = now;
}

Urgency LoggedShard::urgency(std::int64_t now) const {
  if (!behind_since_) return Urgency::none;
  // A checkpoint that grows older than the changelog's deletions can no longer be trusted.
  const std::int64_t longest = std::min(longest_tail_millis, extent_.tombstone_millis / 4);
  const std::int64_t behind = now - *behind_since_;
  if (tail_bytes_ >= largest_tail_bytes || behind >= 2 * longest) return Urgency::high;
  return behind >= longest ? Urgency::due : Urgency::low;
}

void LoggedShard::save() {
  shard_->save(checkpoint_);
  behind_since_.reset();
  tail_bytes_ = 0;
}

}  // namespace weir::commit
