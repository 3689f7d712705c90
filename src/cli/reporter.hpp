#pragma once

#include <chrono>
#include <stop_token>
#include <thread>
#include <vector>

#include "runtime/run.hpp"

namespace weir::cli {

/// For as long as it lives, tells of a run on standard error: a progress bar, and log lines for
/// dead letters and failed expressions, at a rate that does not depend on how many there are.
class Reporter {
 public:
  /// The topology and the run must outlive it.
  Reporter(const runtime::Topology& topology, runtime::Run& run, bool draws_bar);

 private:
  using Clock = std::chrono::steady_clock;

  /// What the log has said of one kind of trouble at one step.
  struct Logged {
    std::uint64_t count = 0;
    Clock::time_point next;
  };

  void work(const std::stop_token& stop);
  void log_trouble(const runtime::Tally& totals);
  void draw_bar(const runtime::Tally& totals) const;

  const runtime::Topology& topology_;
  runtime::Run& run_;
  bool draws_bar_;
  Clock::time_point start_ = Clock::now();
  std::vector<Logged> logged_;  // by step, then by fault stage and last failed expressions
  std::jthread thread_;         // last, so that it stops before the rest is destroyed
};

}  // namespace weir::cli
