#pragma once

#include "plan/plan.hpp"

namespace weir::plan {

/// Warns of queries that wait for time which may not pass, or whose input may be out of order by the
/// script's own doing. The queries are laid out.
void warn_about_time(Plan& plan);

}  // namespace weir::plan
