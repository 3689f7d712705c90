#pragma once

#include <filesystem>
#include <stop_token>
#include <vector>

#include "cli/setting.hpp"
#include "runtime/pipeline.hpp"

namespace weir::cli {

/// Runs a pipeline to its end, with progress and a closing summary. No output may overwrite
/// `scripts` or a file that they name. Throws UsageError or RunError.
void execute(const runtime::Pipeline& pipeline, const Setting& setting,
             const std::vector<std::filesystem::path>& scripts);

/// The same inside another program: with no progress bar or summary, and stopped by `stop` and by no signal.
runtime::Tally execute_quietly(const runtime::Pipeline& pipeline, const Setting& setting,
                               const std::vector<std::filesystem::path>& scripts,
                               const std::stop_token& stop);

}  // namespace weir::cli
