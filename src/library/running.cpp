// Running an application on files or on Kafka.

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>

#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/execute.hpp"
#include "cli/exit_status.hpp"
#include "cli/redrive_arguments.hpp"
#include "cli/run_arguments.hpp"
#include "cli/standard_streams.hpp"
#include "library/compile.hpp"
#include "library/errors.hpp"
#include "library/run_setting.hpp"
#include "weir/app.hpp"

namespace weir::library {
namespace {

/// When it ends, the program has the handlers that it had before.
class KeptSignals {
 public:
  KeptSignals() {
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], nullptr, &actions_[i]);
  }
  KeptSignals(const KeptSignals&) = delete;
  KeptSignals& operator=(const KeptSignals&) = delete;
  KeptSignals(KeptSignals&&) = delete;
  KeptSignals& operator=(KeptSignals&&) = delete;
  ~KeptSignals() {
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &actions_[i], nullptr);
  }

 private:
  static constexpr std::array signals = {SIGINT, SIGTERM};
  std::array<struct sigaction, signals.size()> actions_{};
};

std::vector<std::filesystem::path> script_files(const detail::Graph& graph) {
  std::vector<std::filesystem::path> files;
  for (const Script& script : graph.scripts) {
    if (!script.name.empty()) files.emplace_back(script.name);
  }
  return files;
}

/// For what a transport refuses once it has seen its input.
template <class Work>
auto with_builder_hints(Work work) {
  try {
    return work();
  } catch (const UsageError& error) {
    throw UsageError(error.what(), in_builder_words(error.hint()));
  }
}

std::optional<runtime::Pipeline> compile_and_report(const detail::Graph& graph,
                                                    const runtime::CompileOptions& options) {
  try {
    runtime::Pipeline pipeline = compile(graph, options);
    show_warnings(graph, pipeline);
    return pipeline;
  } catch (const PlacedError& error) {
    if (log::format() == log::Format::json) throw;  // there it is one line like any other error
    cli::write_message(fmt::format("error: {}\n", error.what()));
    if (!error.hint().empty()) cli::write_message(fmt::format("  hint: {}\n", printable(error.hint())));
    return std::nullopt;
  }
}

/// `words` begin with "redrive".
cli::Status perform_redrive(const detail::Graph& graph, std::span<const char* const> words) {
  cli::CommandLine line(fmt::format("{} redrive", program_invocation_short_name),
                        printable(graph.name) + ": lists dead letters, and sends them through again");
  cli::RedriveArguments arguments(line.options(), graph.name);
  if (const auto help = line.parse(static_cast<int>(words.size()), words.data())) {
    cli::write_output(*help);
    return cli::Status::finished;
  }
  return arguments.perform(
      [&](const runtime::CompileOptions& options) { return compile_and_report(graph, options); },
      script_files(graph));
}

cli::Status perform(const detail::Graph& graph, std::span<const char* const> words) {
  if (words.size() > 1 && std::string_view(words[1]) == "redrive")
    return perform_redrive(graph, words.subspan(1));
  // Not the first word, as a program may have taken arguments of its own off the front.
  cli::CommandLine line(
      program_invocation_short_name,
      printable(graph.name) + ": runs on Apache Kafka, or on files; see also redrive --help");
  bool only_checks = false;
  line.options().add_flag("--check", only_checks, "Show the errors, warnings and plan; read no data");
  cli::RunArguments arguments(line.options(), graph.name);
  if (const auto help =
          words.empty() ? std::nullopt : line.parse(static_cast<int>(words.size()), words.data())) {
    cli::write_output(*help);
    return cli::Status::finished;
  }

  const cli::Setting setting = arguments.finish();
  const std::optional<runtime::Pipeline> pipeline = cli::compile_for(
      setting, [&](const runtime::CompileOptions& options) { return compile_and_report(graph, options); });
  if (!pipeline) return cli::Status::misused;
  if (only_checks) {
    cli::write_output(pipeline->describe());
  } else {
    with_builder_hints([&] { cli::execute(*pipeline, setting, script_files(graph)); });
  }
  return cli::Status::finished;
}

v1::Summary run(const detail::Graph& graph, const v1::RunOptions& options) {
  const cli::Setting setting = setting_of(options, graph.name);
  const runtime::Pipeline pipeline = cli::compile_for(setting, [&](const runtime::CompileOptions& given) {
                                       return compile(graph, given);
                                     }).value();
  show_warnings(graph, pipeline);
  const runtime::Tally totals = with_builder_hints(
      [&] { return cli::execute_quietly(pipeline, setting, script_files(graph), options.stop); });
  v1::Summary summary{.read = totals.records};
  for (const runtime::StepCounts& step : totals.steps) {
    summary.written += step.written;
    summary.dead_letters += step.dead_letter_count();
  }
  return summary;
}

}  // namespace
}  // namespace weir::library

namespace weir::v1 {

int App::main(int argc, const char* const* argv) const {
  const library::KeptSignals kept;
  return cli::exit_status_of(
      [&] { return library::perform(*graph_, {argv, static_cast<std::size_t>(argc)}); });
}

Summary App::run(const RunOptions& options) const {
  return library::with_public_errors([&] { return library::run(*graph_, options); });
}

std::string App::describe(const RunOptions& options) const {
  return library::with_public_errors([&] {
    return library::compile(*graph_, library::setting_of(options, graph_->name).compile).describe();
  });
}

}  // namespace weir::v1
