#pragma once

#include <atomic>

#include "runtime/pipeline.hpp"
#include "runtime/run.hpp"
#include "transport/kafka/cluster.hpp"
#include "transport/kafka/finish_line.hpp"
#include "transport/kafka/start_up.hpp"

namespace weir::kafka {

/// What the threads of one run share. All of it is safe to use from any of them.
struct Job {
  const Options& options;
  const Settings& settings;
  const runtime::Pipeline& pipeline;
  const Layout& layout;
  const Cluster& cluster;
  runtime::Run& run;
  Diagnostics& diagnostics;
  /// Null unless the run has an end.
  FinishLine* finish_line = nullptr;
  /// The end was reached, or a thread failed.
  std::atomic<bool> over = false;
  /// The first worker to see it clears it, and leaves and joins the group to force a rebalance.
  std::atomic<bool> wants_rebalance = false;

  [[nodiscard]] bool stopping() const { return over || run.stop_requested() || run.console().satisfied(); }

  /// Deals with a request that failed while doing `action`, such as "read the group's offsets": throws
  /// RunError if it always will, and otherwise says what weir is waiting for.
  void tolerate(std::string_view action, const Failure& failure) const;
};

}  // namespace weir::kafka
