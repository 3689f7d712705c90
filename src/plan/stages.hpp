#pragma once

#include "plan/plan.hpp"

namespace weir::plan {

/// Lays out the queries, and fills Plan::intakes: one for each topic that is read, upstream first. A stream
/// is read if a query selects from it or it has rules to enforce. Throws ScriptError if records would go
/// round in a loop. Which intakes share a stage depends on their partitions: see runtime::Placement.
void cut_into_stages(Plan& plan);

}  // namespace weir::plan
