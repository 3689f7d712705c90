#pragma once

#include "runtime/topology.hpp"
#include "transport/kafka/connection.hpp"
#include "transport/kafka/layout.hpp"

namespace weir::kafka {

/// Where `start` lies in each partition now. One with no record that late has it at its end.
/// Throws RunError.
[[nodiscard]] Offsets offsets_for(const Admin& admin, const Cluster& cluster, Start start,
                                  const Partitions& partitions);

/// For Layout::first_offsets, once the topics are placed. Says what --from will do. Throws RunError.
[[nodiscard]] Offsets choose_first_offsets(const Connection& connection, const runtime::Topology& topology,
                                           const Layout& layout);

}  // namespace weir::kafka
