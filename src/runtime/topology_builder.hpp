#pragma once

#include "plan/plan.hpp"
#include "runtime/blueprint.hpp"

namespace weir::runtime {

/// Numbers a plan's topics and steps. Throws UsageError if the script uses the name of an internal topic.
Topology topology_of(const plan::Plan& plan, Numbering& numbering);

}  // namespace weir::runtime
