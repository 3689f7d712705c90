#pragma once

#include <filesystem>
#include <optional>

#include "cli/setting.hpp"
#include "runtime/pipeline.hpp"

namespace weir::cli {

/// Runs a pipeline to its end, with progress and a closing summary. No output may overwrite
/// `script_file` or a file that the script names. Throws UsageError or RunError.
void execute(const runtime::Pipeline& pipeline, const Setting& setting,
             const std::optional<std::filesystem::path>& script_file);

}  // namespace weir::cli
