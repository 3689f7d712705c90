#pragma once

#include <optional>
#include <vector>

#include "runtime/run.hpp"
#include "runtime/topology.hpp"
#include "runtime/wiring.hpp"
#include "transport/kafka/cluster.hpp"

namespace weir::kafka {

/// A script's topics as they are on the cluster.
struct Layout {
  std::vector<int> partitions;  ///< By TopicId.
  runtime::Wiring wiring;
  BatchLimits batch_limits;
};

/// Reaches the cluster, checks that the inputs exist, creates the other topics and reads what they
/// accept. Unlike a running pipeline it does not wait out an outage, but throws RunError.
/// Gives nothing if a stop was requested meanwhile.
std::optional<Layout> start_up(const Options& options, const runtime::Topology& topology,
                               const runtime::Run& run, const Cluster& cluster, Diagnostics& diagnostics);

}  // namespace weir::kafka
