#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/script.hpp"
#include "plan/plan.hpp"

namespace weir::plan {

/// What a script is bound in, besides its own text. See runtime::CompileOptions.
struct Surroundings {
  std::string group;
  std::map<std::string, std::string> variables;
  std::map<std::string, std::string> settings;
  std::string prelude;
  std::shared_ptr<formats::registry::Registry> registry;
  bool shows_final_rows = false;
};

/// Parses a script, checks it and plans it. Throws ScriptError at the first mistake.
Plan bind(const Script& script, const Surroundings& surroundings);

}  // namespace weir::plan
