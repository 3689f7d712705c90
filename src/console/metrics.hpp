#pragma once

#include <string>

#include "console/moment.hpp"

namespace weir::console {

/// In Prometheus's text format, version 0.0.4.
std::string metrics_of(const Moment& moment, const Graph& graph, const runtime::Topology& topology);

}  // namespace weir::console
