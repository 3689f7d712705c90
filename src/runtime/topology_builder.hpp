#pragma once

#include "plan/plan.hpp"
#include "runtime/topology.hpp"

namespace weir::runtime {

/// Numbers a plan's topics and steps. A stage's topic gets the stage's own position.
Topology topology_of(const plan::Plan& plan);

}  // namespace weir::runtime
