#pragma once

#include <cstdint>
#include <optional>

#include "console/condition.hpp"
#include "console/graph.hpp"
#include "runtime/monitor.hpp"
#include "runtime/tally.hpp"

namespace weir::console {

/// All that is known of a run at one time.
struct Moment {
  runtime::Monitor::Clock::time_point at;
  Status status = Status::starting;
  /// With an entry for every step.
  runtime::Tally totals;
  Condition condition;
  runtime::Monitor::Commits commits;
  /// As in a Snapshot.
  std::uint64_t writes = 0;
  /// From 0 to 1, for a run with a known end.
  std::optional<double> progress;
};

}  // namespace weir::console
