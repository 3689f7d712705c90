#pragma once

#include <optional>
#include <string>

#include "cases/case_files.hpp"
#include "runtime/pipeline.hpp"

namespace weir::cases {

/// Runs a case on the memory transport. Empty if it passes; otherwise why not, in lines.
///
/// Of `options`, it uses the variables, and any registry for the schemas that the case does not give.
std::optional<std::string> run(const Case& test, const runtime::CompileOptions& options);

}  // namespace weir::cases
