#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "runtime/vitals.hpp"
#include "state/shard.hpp"
#include "transport/commit/site.hpp"

namespace weir::commit {

/// How much a shard's disk needs to catch up with its changelog. The longer it can wait, the more is
/// overwritten or expires meanwhile, and so is never written.
enum class Urgency : std::uint8_t {
  none,
  /// It is behind.
  low,
  /// It has been so for a while.
  due,
  /// A restart would have much to replay, or it has long waited for its turn.
  high,
};

/// A shard, and its place in the changelog partition that backs it.
class LoggedShard {
 public:
  /// The group's offsets must have been read since the partition became ours, and since any commit of ours
  /// that failed: that settles the last transaction that wrote to the changelog.
  LoggedShard(const Site& site, runtime::TopicId changelog, std::int32_t partition)
      : site_(&site), changelog_(changelog), partition_(partition) {}

  /// Brings the shard a slice nearer to the end of its changelog.
  [[nodiscard]] Pace restore();
  [[nodiscard]] bool is_restored() const { return is_restored_; }
  [[nodiscard]] bool is_reading() const { return reader_ != nullptr; }
  /// Adds how far it has come, while its lane is not open.
  void report(runtime::Vitals& vitals) const;

  // Once it is restored.
  [[nodiscard]] state::Shard& shard() const { return *shard_; }
  [[nodiscard]] runtime::TopicId changelog() const { return changelog_; }
  [[nodiscard]] std::int64_t tombstone_millis() const { return extent_.tombstone_millis; }
  /// Visits what the next commit must write to the changelog, and gives whether there is any.
  bool log_changes(const state::Shard::ChangeVisitor& visit);
  /// That commit, which began at `now`, has succeeded. With `refresh` the disk is to be told so even if
  /// nothing has changed.
  void note_commit(std::int64_t now, bool refresh);
  [[nodiscard]] Urgency urgency(std::int64_t now) const;
  /// Brings the disk up to the last commit. Nothing has changed since.
  void save();

 private:
  [[nodiscard]] bool begin();
  [[nodiscard]] bool can_go_on_from(const state::Checkpoint& checkpoint, std::int64_t now) const;
  /// False if nothing had arrived.
  [[nodiscard]] bool replay();

  const Site* site_;
  runtime::TopicId changelog_;
  std::int32_t partition_;
  std::unique_ptr<state::Shard> shard_;
  /// What the shard holds, in memory, apart from changes that are not committed.
  state::Checkpoint checkpoint_;
  bool is_restored_ = false;
  bool has_logged_ = false;
  /// Since when the disk lacks `checkpoint_`, and how much has been logged in that time.
  std::optional<std::int64_t> behind_since_;
  std::size_t tail_bytes_ = 0;

  Changelogs::Extent extent_;
  std::int64_t extent_seen_at_ = 0;
  std::unique_ptr<ChangelogReader> reader_;
  Changelogs::Restored restored_;
};

}  // namespace weir::commit
