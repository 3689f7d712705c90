#include "cli/scripts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "cli/standard_streams.hpp"

namespace weir::cli {
namespace {

constexpr std::size_t most_warnings_shown = 50;

}  // namespace

void report(std::string_view severity, std::string_view message, std::string_view hint) {
  write_message(fmt::format("{}: {}\n", severity, printable(message)));
  if (!hint.empty()) write_message(fmt::format("  hint: {}\n", printable(hint)));
}

Script load_script(const std::filesystem::path& path) {
  if (path == "-")
    return {.name = "stdin", .text = read_text_file("/dev/stdin", "script", limits::script_bytes)};
  return {.name = path.string(),
          .text = read_text_file(path, "script", limits::script_bytes),
          .folder = path.parent_path()};
}

std::optional<runtime::Pipeline> compile(const Script& script, runtime::CompileOptions options) {
  if (options.group.empty()) options.group = std::filesystem::path(script.name).stem().string();
  try {
    runtime::Pipeline pipeline = runtime::Pipeline::compile(script, options);
    const std::span<const Warning> warnings = pipeline.warnings();
    const std::size_t shown = std::min(warnings.size(), most_warnings_shown);
    for (const Warning& warning : warnings.first(shown)) write_message(render(script, warning));
    if (shown < warnings.size())
      report("warning", fmt::format("and {} more", with_commas(warnings.size() - shown)));
    return pipeline;
  } catch (const ScriptError& error) {
    write_message(render(script, error));
    return std::nullopt;
  }
}

}  // namespace weir::cli
