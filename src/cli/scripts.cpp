#include "cli/scripts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/limits.hpp"
#include "base/log.hpp"
#include "base/log_control.hpp"
#include "base/script_place.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "cli/standard_streams.hpp"

namespace weir::cli {
namespace {

constexpr std::size_t most_warnings_shown = 50;

std::string hint_member(std::string_view hint) {
  return hint.empty() ? "" : R"(,"hint":)" + log::json_string(hint);
}

std::string place_members(const Script& script, Span span) {
  const ScriptPlace place = place_of(script, span);
  return fmt::format(R"(,"file":{},"line":{},"column":{})", log::json_string(script.name), place.line,
                     place.column);
}

}  // namespace

void report(std::string_view severity, std::string_view message, std::string_view hint) {
  if (severity == "error") {
    log::error(message, hint);
  } else if (log::format() == log::Format::json) {
    log::write_json(severity == "warning" ? log::Level::warning : log::Level::info, message,
                    hint_member(hint));
  } else {
    write_message(fmt::format("{}: {}\n", severity, printable(message)));
    if (!hint.empty()) write_message(fmt::format("  hint: {}\n", printable(hint)));
  }
}

void report(const Script& script, const ScriptError& error) {
  if (log::format() == log::Format::text) {
    write_message(render(script, error));
  } else {
    log::write_json(log::Level::error, error.what(),
                    hint_member(error.hint()) + place_members(script, error.span()));
  }
}

void report(const Script& script, const Warning& warning) {
  if (log::format() == log::Format::text) {
    write_message(render(script, warning));
  } else {
    log::write_json(log::Level::warning, warning.message,
                    hint_member(warning.hint) + place_members(script, warning.span));
  }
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
    for (const Warning& warning : warnings.first(shown)) report(script, warning);
    if (shown < warnings.size())
      report("warning", fmt::format("and {} more", with_commas(warnings.size() - shown)));
    return pipeline;
  } catch (const ScriptError& error) {
    report(script, error);
    return std::nullopt;
  }
}

}  // namespace weir::cli
