#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "pattern/path.hpp"

namespace weir::pattern {

/// How threads got where they are, and which attempts share them.
///
/// An attempt is the search for a match from one row. Attempts whose threads have become alike form a cohort,
/// which is advanced as one, and whose leader's traces go on for all. The others keep their own traces up to
/// that row, one for each thread. So a row costs the same however many attempts wait, and an attempt's path
/// is put together only if it is wanted. Nothing is ever removed: the owner begins again instead.
class History {
 public:
  /// Both count from the first row since reset(). An attempt has the number of its first row.
  using AttemptId = std::uint32_t;
  using RowId = std::uint32_t;
  using TraceId = std::uint32_t;
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  void reset();
  /// It leads a cohort of its own.
  AttemptId add_attempt() {
    const auto id = static_cast<AttemptId>(attempts_.size());
    attempts_.push_back({.leader = id, .next_member = id});
    return id;
  }
  [[nodiscard]] std::size_t attempts() const { return attempts_.size(); }

  /// The trace of the thread in that slot of its cohort, once it has taken the row.
  TraceId extend(TraceId trace, RowId row, std::uint32_t slot, Label label) {
    if (trace != none && traces_[trace].slot == slot && traces_[trace].label == label) return trace;
    traces_.push_back({.earlier = trace, .from = row, .slot = slot, .label = label});
    return static_cast<TraceId>(traces_.size() - 1);
  }

  [[nodiscard]] AttemptId leader_of(AttemptId id) const {
    while (attempts_[id].leader != id) id = attempts_[id].leader;
    return id;
  }
  [[nodiscard]] std::uint32_t size_of(AttemptId leader) const { return attempts_[leader].size; }
  /// Members form a ring.
  [[nodiscard]] AttemptId next_member(AttemptId id) const { return attempts_[id].next_member; }

  /// One cohort joins another that is no smaller, before `row`. keep() follows for each of its threads.
  void join(AttemptId follower, AttemptId leader, RowId row);
  void keep(TraceId trace) { kept_.push_back(trace); }

  /// A thread of a cohort, before a row.
  struct Tip {
    TraceId trace = none;
    std::uint32_t slot = 0;
    RowId row = 0;
  };
  /// The attempt's way to that thread. `base` is the number that the first row has in the path.
  void trace(AttemptId id, Tip tip, std::int64_t base, Path& path) const;

  [[nodiscard]] std::size_t bytes() const {
    return std::span(attempts_).size_bytes() + std::span(traces_).size_bytes() +
           std::span(kept_).size_bytes();
  }

 private:
  /// Rows that one thread after another took alike, from the same slot. They end where the next trace begins.
  struct Trace {
    TraceId earlier;
    RowId from;
    std::uint32_t slot;
    Label label;
  };
  struct Attempt {
    AttemptId leader;
    AttemptId next_member;
    std::uint32_t size = 1;
    RowId joined_at = 0;
    std::uint32_t kept_at = 0;
  };

  /// Goes back as far as `row`, and adds the runs that it passes, last first.
  void retrace(Tip& tip, RowId row, std::int64_t base, Path& path) const;
  /// Goes back through the attempt's leaders, to its own thread at the row where it joined them.
  void retrace_leaders(AttemptId id, Tip& tip, std::int64_t base, Path& path) const;

  std::vector<Attempt> attempts_;
  std::vector<Trace> traces_;
  std::vector<TraceId> kept_;
};

}  // namespace weir::pattern
