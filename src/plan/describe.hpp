#pragma once

#include <string>

#include "plan/plan.hpp"

namespace weir::plan {

/// The plan as an indented outline: each topic, the streams that read it and what each query does with
/// them, and then the steps that have state.
std::string describe(const Plan& plan);

}  // namespace weir::plan
