#pragma once

#include <span>

#include "runtime/pipeline.hpp"
#include "transport/kafka/connection.hpp"
#include "transport/kafka/group_record.hpp"
#include "transport/kafka/layout.hpp"

namespace weir::kafka {

/// Reaches the cluster, checks that the inputs exist and that the group's state fits the script, places the
/// pipeline, creates the other topics and reads what they accept. Unlike a running pipeline it does not wait
/// out an outage, but throws RunError. `from_files` are the topics that files feed. Throws Stopped.
Layout start_up(const Connection& connection, const runtime::Pipeline& pipeline,
                std::span<const runtime::TopicId> from_files, GroupRecord& record);

}  // namespace weir::kafka
