#pragma once

#include <functional>

#include "cli/command.hpp"

namespace weir::cli {

/// Does a program's whole work, and shows what that throws.
int exit_status_of(const std::function<Status()>& perform);

}  // namespace weir::cli
