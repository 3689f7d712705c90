#pragma once

#include <string_view>

#include "base/script.hpp"
#include "plan/plan.hpp"

namespace weir::plan {

/// Parses a script, checks it and plans it. `group` names the default dead-letter topic.
/// Throws ScriptError at the first mistake.
Plan bind(const Script& script, std::string_view group);

}  // namespace weir::plan
