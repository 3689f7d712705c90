#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "cli/arguments.hpp"
#include "cli/execute.hpp"
#include "cli/signals.hpp"
#include "cli/standard_streams.hpp"
#include "cli/validate_script.hpp"

namespace weir::cli {
namespace {

constexpr int finished = 0;
constexpr int failed = 1;
constexpr int misused = 2;

constexpr std::size_t most_warnings_shown = 50;

void report(std::string_view severity, std::string_view message, std::string_view hint = {}) {
  write_message(fmt::format("{}: {}\n", severity, printable(message)));
  if (!hint.empty()) write_message(fmt::format("  hint: {}\n", printable(hint)));
}

Script load(const std::filesystem::path& path) {
  if (path == "-")
    return {.name = "stdin", .text = read_text_file("/dev/stdin", "script", limits::script_bytes)};
  return {.name = path.string(),
          .text = read_text_file(path, "script", limits::script_bytes),
          .folder = path.parent_path()};
}

/// Empty, once the error has been shown, if the script has one.
std::optional<runtime::Pipeline> compile(const Script& script, std::string group) {
  if (group.empty()) group = std::filesystem::path(script.name).stem().string();
  try {
    runtime::Pipeline pipeline = runtime::Pipeline::compile(script, {.group = group});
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

int perform(const ShowText& command) {
  write_output(command.text);
  return finished;
}

int perform(const CheckCommand& command) {
  const std::optional<runtime::Pipeline> pipeline = compile(load(command.script), command.group);
  if (!pipeline) return misused;
  if (pipeline->topology().steps.empty()) report("warning", "the script has nothing to run");
  write_output(pipeline->describe());
  return finished;
}

int perform(const RunCommand& command) {
  const std::optional<runtime::Pipeline> pipeline = compile(load(command.script), command.setting.group);
  if (!pipeline) return misused;
  if (pipeline->topology().steps.empty()) {
    throw UsageError("the script has nothing to run",
                     "add a CREATE STREAM ... AS SELECT, a SELECT or a PRINT");
  }
  execute(*pipeline, command.setting, command.script);
  return finished;
}

/// The user never saw this script, so its errors and warnings come without a place in it.
int perform(const ValidateCommand& command) {
  const Expansion expansion = expand(command);
  if (command.print_sql) return perform(ShowText{expansion.script.text});
  const runtime::Pipeline pipeline =
      runtime::Pipeline::compile(expansion.script, {.group = expansion.setting.group});
  for (const Warning& warning : pipeline.warnings()) report("warning", warning.message, warning.hint);
  execute(pipeline, expansion.setting, std::nullopt);
  return finished;
}

}  // namespace

int main(int argc, const char* const* argv) {
  ignore_write_signals();
  try {
    return std::visit([](const auto& command) { return perform(command); }, parse_arguments(argc, argv));
  } catch (const files::OutputClosed&) {
    return failed;  // the reader has what it wanted, as with `| head`, and needs no message
  } catch (const UsageError& error) {
    report("error", error.what(), error.hint());
    return misused;
  } catch (const Error& error) {
    report("error", error.what(), error.hint());
  } catch (const std::bad_alloc&) {
    report("error", "out of memory");
  } catch (const std::exception& error) {
    report("error", error.what());
  }
  return failed;
}

}  // namespace weir::cli
