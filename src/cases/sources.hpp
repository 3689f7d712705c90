#pragma once

#include <string>
#include <vector>

#include "cases/datum.hpp"
#include "plan/plan.hpp"

namespace weir::cases {

/// How the script's streams differ from a case's `post`. Throws UsageError.
std::vector<std::string> compare_sources(const Datum& body, const plan::Plan& plan);

}  // namespace weir::cases
