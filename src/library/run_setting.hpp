#pragma once

#include <string>

#include "cli/setting.hpp"
#include "weir/run.hpp"

namespace weir::library {

/// What the same flags would give, with the same checks. Throws UsageError.
cli::Setting setting_of(const v1::RunOptions& options, const std::string& application);

}  // namespace weir::library
