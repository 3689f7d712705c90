#pragma once

#include <string>

#include "plan/plan.hpp"

namespace weir::plan {

/// The plan as an indented outline: each stage, the streams that it reads and what each query does.
std::string describe(const Plan& plan);

}  // namespace weir::plan
