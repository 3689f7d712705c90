#pragma once

#include <absl/container/btree_set.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "state/cache.hpp"
#include "state/shard_disk.hpp"

namespace weir::state {

/// Finds what is due first in a shard.
///
/// The disk has one timer for each saved value that expires, at exactly its due time. So finding the first
/// reads no value, however many due times have moved. A cell that has changed since has a timer in memory,
/// which overrides the disk's. That one is a hint: when the due time moves later, it stays until it is first.
class Timers {
 public:
  Timers(ShardDisk& disk, Cache& cache);

  /// Gives a changed cell its due time.
  void set(Node& node, std::int64_t due) {
    if (due != node.second.armed || due != node.second.due) move(node, due);
  }

  [[nodiscard]] std::int64_t next_due() {
    if (!next_due_) next_due_ = std::min(first_unsaved_time(), first_saved().time);
    return *next_due_;
  }
  /// The cell that is due first. There is one.
  [[nodiscard]] Node& first();

  /// Moves the timers of all the changed cells to the disk.
  void save(std::span<Node* const> changes, ShardDisk::Writer& writer);
  void trim() { keep_ahead(ahead_.size() / 2); }
  /// The disk has been wiped.
  void clear();
  [[nodiscard]] std::size_t bytes() const {
    // A B-tree is about two thirds full.
    return (unsaved_.size() * sizeof(Armed) * 3 / 2) + ahead_bytes_;
  }

 private:
  struct Armed {
    std::int64_t time;
    Ranked cell;

    bool operator<(const Armed& other) const {
      return time != other.time ? time < other.time : cell < other.cell;
    }
  };
  using Ahead = std::set<std::string, std::less<>>;

  void move(Node& node, std::int64_t due);
  void arm(Node& node, std::int64_t time);
  /// Leaves that timer at the front.
  std::int64_t first_unsaved_time();
  void fetch_what_follows() const;
  Timer first_saved();
  void read_ahead();
  void add_ahead(std::string_view timer);
  void drop_ahead(Ahead::const_iterator timer);
  void keep_ahead(std::size_t count);
  std::string_view encode(std::int64_t time, const Node& node);

  ShardDisk& disk_;
  Cache& cache_;
  absl::btree_set<Armed> unsaved_;
  /// The disk's timers before `floor_`, except perhaps those of changed cells.
  Ahead ahead_;
  std::size_t ahead_bytes_ = 0;
  /// Where reading goes on, so that it never steps over the deleted timers before. None if all is read.
  std::optional<std::string> floor_;
  std::optional<std::int64_t> next_due_;
  Buffer encoded_;
};

}  // namespace weir::state
