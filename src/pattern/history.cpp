#include "pattern/history.hpp"

#include <algorithm>
#include <utility>

namespace weir::pattern {

void History::reset() {
  attempts_.clear();
  traces_.clear();
  kept_.clear();
}

void History::join(AttemptId follower, AttemptId leader, RowId row) {
  Attempt& joining = attempts_[follower];
  joining.leader = leader;
  joining.joined_at = row;
  joining.kept_at = static_cast<std::uint32_t>(kept_.size());
  attempts_[leader].size += joining.size;
  std::swap(joining.next_member, attempts_[leader].next_member);
}

void History::trace(AttemptId id, Tip tip, std::int64_t base, Path& path) const {
  path.start = base + id;
  path.runs.clear();
  retrace_leaders(id, tip, base, path);
  retrace(tip, id, base, path);
  std::ranges::reverse(path.runs);
}

// Each leader has at least twice the members of its follower, so this goes at most 32 deep.
void History::retrace_leaders(AttemptId id, Tip& tip, std::int64_t base, Path& path) const {
  const Attempt& attempt = attempts_[id];
  if (attempt.leader == id) return;
  retrace_leaders(attempt.leader, tip, base, path);
  retrace(tip, attempt.joined_at, base, path);
  tip.trace = kept_[attempt.kept_at + tip.slot];
}

void History::retrace(Tip& tip, RowId row, std::int64_t base, Path& path) const {
  while (tip.row > row) {
    const Trace& trace = traces_[tip.trace];
    const RowId from = std::max(trace.from, row);
    if (trace.label.role != Label::Role::after)
      path.runs.push_back({.from = base + from, .to = base + tip.row, .label = trace.label});
    tip = {.trace = trace.earlier, .slot = trace.slot, .row = from};
  }
}

}  // namespace weir::pattern
