#pragma once

#include <span>

#include "runtime/topology.hpp"
#include "transport/kafka/admin.hpp"
#include "transport/kafka/layout.hpp"

namespace weir::kafka {

/// Reaches the cluster, checks that the inputs exist, creates the other topics and reads what they
/// accept. Unlike a running pipeline it does not wait out an outage, but throws RunError.
/// `from_files` are the topics that files feed. Throws Stopped.
Layout start_up(const Options& options, const Settings& settings, const runtime::Topology& topology,
                std::span<const runtime::TopicId> from_files, const Admin& admin);

}  // namespace weir::kafka
