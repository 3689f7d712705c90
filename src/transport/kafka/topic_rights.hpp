#pragma once

#include "transport/kafka/cluster.hpp"
#include "transport/kafka/layout.hpp"

namespace weir::kafka {

/// Throws Denied if the brokers say that weir may not read or write a topic as the layout needs, or write to
/// one of `routed`. Otherwise a sink's first record would show it, and a failed transaction names no topic.
/// It is one try: without an answer, nothing is thrown.
void check_topic_rights(const Cluster& cluster, const Layout& layout, const Partitions& routed = {});

}  // namespace weir::kafka
