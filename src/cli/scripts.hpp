#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "base/script.hpp"
#include "runtime/pipeline.hpp"

namespace weir::cli {

/// Writes `severity: message`, and any hint, to standard error. In a JSON log it is one object.
void report(std::string_view severity, std::string_view message, std::string_view hint = {});
/// The same, with the place in the script.
void report(const Script& script, const ScriptError& error);
void report(const Script& script, const Warning& warning);

/// `-` is standard input. Throws UsageError.
Script load_script(const std::filesystem::path& path);

/// Shows the script's warnings. Empty, once the error has been shown, if it has one. Without a group,
/// the script's name is the group.
std::optional<runtime::Pipeline> compile(const Script& script, runtime::CompileOptions options);

}  // namespace weir::cli
