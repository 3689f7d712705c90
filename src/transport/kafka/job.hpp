#pragma once

#include <atomic>
#include <string>
#include <utility>

#include "runtime/pipeline.hpp"
#include "runtime/run.hpp"
#include "state/storage.hpp"
#include "transport/kafka/cluster.hpp"
#include "transport/kafka/finish_line.hpp"
#include "transport/kafka/layout.hpp"
#include "transport/kafka/producer.hpp"
#include "transport/kafka/routed_topics.hpp"

namespace weir::kafka {

class RedriveTopic;

/// What the threads of one run share. All of it is safe to use from any of them.
struct Job {
  const Options& options;
  const Settings& settings;
  const runtime::Pipeline& pipeline;
  const Layout& layout;
  const RoutedTopics& routed;
  const Cluster& cluster;
  state::Storage& storage;
  runtime::Run& run;
  Diagnostics& diagnostics;
  RedriveTopic& redrive;
  /// Null unless the run has an end.
  FinishLine* finish_line = nullptr;
  /// A thread has failed.
  std::atomic<bool> over = false;
  /// The first worker to see it clears it, and leaves and joins the group to force a rebalance.
  std::atomic<bool> wants_rebalance = false;

  [[nodiscard]] bool stopping() const { return over || run.stop_requested() || run.console().satisfied(); }

  [[nodiscard]] ProducerPlan producer_plan(std::string member) const {
    return {.settings = settings, .layout = layout, .routed = routed, .member = std::move(member)};
  }
};

}  // namespace weir::kafka
