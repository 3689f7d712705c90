#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "simulation/random.hpp"

namespace weir::simulation {

enum class Event : std::uint8_t {
  // Faults, which are brought about.
  crash_before_output,
  crash_after_output,
  crash_before_changelog,
  crash_after_changelog,
  crash_before_commit,
  crash_after_offsets,
  crash_after_commit,
  crash_before_save,
  crash_after_save,
  crash_in_restore,
  crash_between_batches,
  failed_prepare,
  failed_send,
  failed_commit,
  unknown_and_committed,
  unknown_and_aborted,
  failed_restore,
  rebalance,
  expulsion,
  departure,
  long_pause,
  wiped_disk,
  compaction,
  // What follows from them, and from the other choices of a seed.
  revocation,
  zombie_fenced,
  transaction_timed_out,
  tombstone_removed,
  restore_of_tail,
  restore_from_start,
  stale_disk,
  shard_in_use,
  trim,
  full_queue,
  empty_partition,
  repartition,
  stage_feeds_itself,
  run_left_open,
  run_without_end,
};

struct EventTraits {
  std::string_view name;
  /// A fault strikes at one in so many of its chances. 0 for what is no fault.
  std::size_t rarity = 0;
};

inline constexpr auto event_traits = std::to_array<EventTraits>({
    {"crash before output", 60},
    {"crash after output", 60},
    {"crash before the changelog", 40},
    {"crash after the changelog", 40},
    {"crash before a commit", 40},
    {"crash after the offsets", 40},
    {"crash after a commit", 30},
    {"crash before a save", 60},
    {"crash after a save", 60},
    {"crash in a restore", 40},
    {"crash between batches", 150},
    {"failed prepare", 20},
    {"failed send", 40},
    {"failed commit", 30},
    {"unknown outcome, committed", 30},
    {"unknown outcome, aborted", 30},
    {"failed restore", 40},
    {"rebalance", 60},
    {"expulsion", 60},
    {"departure", 150},
    {"long pause", 150},
    {"wiped disk", 2},
    {"compaction", 10},
    {"revocation"},
    {"zombie fenced"},
    {"transaction timed out"},
    {"tombstone removed"},
    {"restore of the tail"},
    {"restore from the start"},
    {"stale disk"},
    {"shard in use by another worker"},
    {"trim"},
    {"full queue"},
    {"empty partition"},
    {"repartition"},
    {"stage that feeds itself"},
    {"run left open"},
    {"run without an end"},
});
static_assert(event_traits.size() == static_cast<std::size_t>(Event::run_without_end) + 1);

/// By Event.
using EventCounts = std::array<std::size_t, event_traits.size()>;

/// Thrown where a process dies. It is no std::exception, so that nothing on the way tidies up.
struct Crash {};

/// Decides when faults strike, and counts what has happened.
class Events {
 public:
  /// Each seed has only some kinds of fault, so that the frequent do not always forestall the rare.
  Events(std::uint64_t seed, bool has_faults) : random_(seed) {
    for (bool& enabled : enabled_) enabled = has_faults && random_.one_in(2);
  }

  /// A run has so many faults at most, so that it ends.
  void allow(int faults) { faults_left_ = faults; }

  [[nodiscard]] bool strikes(Event fault) {
    const auto index = static_cast<std::size_t>(fault);
    const bool sets_back = fault != Event::compaction && fault != Event::wiped_disk;
    if (!enabled_[index] || (sets_back && faults_left_ == 0) || !random_.one_in(event_traits[index].rarity))
      return false;
    if (sets_back) --faults_left_;
    note(fault);
    return true;
  }

  void may_crash(Event point) {
    if (strikes(point)) throw Crash();
  }

  void note(Event event) { ++counts_[static_cast<std::size_t>(event)]; }
  [[nodiscard]] const EventCounts& counts() const { return counts_; }

 private:
  Random random_;
  std::array<bool, event_traits.size()> enabled_{};
  EventCounts counts_{};
  int faults_left_ = 0;
};

}  // namespace weir::simulation
