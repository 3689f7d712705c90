#pragma once

#include <optional>

#include "weir/types.hpp"

namespace WEIR_NAMESPACE {

/// Make one with tumbling(), hopping() or sessions().
struct Windows {
  /// Of sessions, the gap.
  Duration size{};
  /// Absent for sessions.
  std::optional<Duration> advance{};
  Duration grace_period{};
  bool gives_final_results = false;

  /// Keeps each window open for so much longer. The default is none.
  [[nodiscard]] Windows grace(Duration period) const { return {size, advance, period, gives_final_results}; }
  /// Gives each window once, when it closes, and not at every change.
  [[nodiscard]] Windows final_results() const { return {size, advance, grace_period, true}; }
};

inline Windows tumbling(Duration size) { return {size, size}; }
inline Windows hopping(Duration size, Duration advance) { return {size, advance}; }
inline Windows sessions(Duration gap) { return {gap}; }

/// A right event matches from `before` a left event's time to `after` it.
struct JoinWindow {
  Duration before{};
  Duration after{};
  Duration grace_period{};

  /// Keeps each event for so much longer. The default is none.
  [[nodiscard]] JoinWindow grace(Duration period) const { return {before, after, period}; }
};

inline JoinWindow within(Duration distance) { return {distance, distance}; }
inline JoinWindow within(Duration before, Duration after) { return {before, after}; }

}  // namespace WEIR_NAMESPACE
