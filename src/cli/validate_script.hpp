#pragma once

#include "base/script.hpp"
#include "cli/arguments.hpp"

namespace weir::cli {

/// What `weir validate` is shorthand for.
struct Expansion {
  Script script;
  Setting setting;
};

Expansion expand(const ValidateCommand& command);

}  // namespace weir::cli
