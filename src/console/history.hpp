#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "console/moment.hpp"

namespace weir::console {

/// The counts of a run, by node and edge.
struct Figures {
  using Time = runtime::Monitor::Clock::time_point;

  struct Node {
    std::uint64_t in = 0;
    std::uint64_t filtered = 0;
    std::uint64_t dead = 0;
    /// What it has handed on.
    std::uint64_t written = 0;
    std::uint64_t failed_expressions = 0;
  };

  Time at;
  /// Of the whole run: records from outside, results and dead letters.
  Node run;
  std::vector<Node> nodes;
  std::vector<std::uint64_t> edges;
  runtime::Monitor::Commits commits;
};

Figures figures_of(const Moment& moment, const Graph& graph, const runtime::Topology& topology,
                   const runtime::Excerpts& excerpts);

/// What a page that has just been opened needs to know of the past.
class History {
 public:
  struct Point {
    Figures::Time at;
    Figures::Node run;
    std::optional<std::int64_t> lag;
  };

  /// When a node last had input and gave output. Both are the start, if it never has.
  struct Activity {
    Figures::Time input_at;
    Figures::Time output_at;
    Figures::Node at_output;
  };

  explicit History(const Figures& start);

  /// Once a second.
  void add(Figures figures, const Moment& moment);

  [[nodiscard]] Figures::Time start() const { return start_; }
  [[nodiscard]] const std::deque<Point>& points() const { return points_; }
  /// Those that rates are counted from.
  [[nodiscard]] const Figures& earlier() const { return recent_.front(); }
  /// By node.
  [[nodiscard]] const std::vector<Activity>& activity() const { return activity_; }
  /// One write to files has lasted for seconds.
  [[nodiscard]] bool is_blocked() const { return ticks_in_write_ >= 2; }

 private:
  Figures::Time start_;
  std::deque<Point> points_;
  std::deque<Figures> recent_;
  std::vector<Activity> activity_;
  std::uint64_t writes_ = 0;
  std::uint64_t ticks_in_write_ = 0;
};

}  // namespace weir::console
