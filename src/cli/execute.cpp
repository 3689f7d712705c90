#include "cli/execute.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <exception>

#include "base/error.hpp"
#include "cli/loaded_files.hpp"
#include "cli/reporter.hpp"
#include "cli/signals.hpp"
#include "cli/standard_console.hpp"
#include "cli/standard_streams.hpp"
#include "cli/summary.hpp"
#include "formats/registry/registry.hpp"

namespace weir::cli {
namespace {

bool is_terminal(int descriptor) { return isatty(descriptor) != 0; }

/// A bar would be drawn through the rows, or through what the user types.
bool terminal_is_taken(const runtime::Topology& topology, const Setting& setting) {
  bool writes = std::ranges::contains(topology.steps, runtime::Step::Kind::console, &runtime::Step::kind);
  bool reads = std::ranges::contains(setting.loaded_files, "-", &files::TopicFile::path);
  if (const auto* files = std::get_if<files::Options>(&setting.transport)) {
    writes = writes || files->capture == "-" ||
             std::ranges::contains(files->outputs, "-", &files::TopicFile::path);
    reads = files->replay == "-" || std::ranges::contains(files->inputs, "-", &files::TopicFile::path);
  }
  // Rows in a pipe usually reach the same terminal through jq or less.
  std::error_code ignored;
  return (writes && !std::filesystem::is_regular_file("/dev/stdout", ignored)) ||
         (reads && is_terminal(STDIN_FILENO));
}

/// For as long as it lives, the registry waits out an outage until the run is asked to stop.
class WaitForRegistry {
 public:
  WaitForRegistry(formats::registry::Registry* registry, const runtime::Run& run) : registry_(registry) {
    if (registry_ != nullptr) registry_->set_patience([&run] { return !run.stop_requested(); });
  }
  WaitForRegistry(const WaitForRegistry&) = delete;
  WaitForRegistry& operator=(const WaitForRegistry&) = delete;
  WaitForRegistry(WaitForRegistry&&) = delete;
  WaitForRegistry& operator=(WaitForRegistry&&) = delete;
  ~WaitForRegistry() {
    if (registry_ != nullptr) registry_->set_patience({});
  }

 private:
  formats::registry::Registry* registry_;
};

void execute_on(runtime::Transport& transport, const std::vector<files::WrittenFile>& written,
                const runtime::Pipeline& pipeline, const Setting& setting) {
  const runtime::Topology& topology = pipeline.topology();
  StandardConsole console(topology, /*as_tables=*/is_terminal(STDOUT_FILENO));
  runtime::Run run(setting.run, console);
  const StopOnSignal stop_on_signal(run);
  const WaitForRegistry wait_for_registry(setting.compile.registry.get(), run);
  const auto start = std::chrono::steady_clock::now();

  std::exception_ptr failure;
  try {
    const Reporter reporter(topology, run,
                            is_terminal(STDERR_FILENO) && !terminal_is_taken(topology, setting));
    transport.run(pipeline, run);
  } catch (const files::OutputClosed&) {
    throw;
  } catch (const Error&) {
    failure = std::current_exception();
  }

  runtime::Tally totals = run.totals();
  console.correct(totals);
  // Counts would mislead if a failure threw away the files that they are of.
  const bool is_delivered = std::holds_alternative<kafka::Options>(setting.transport) || !written.empty();
  if (!failure || (totals.records > 0 && is_delivered)) {
    write_message(summarize(topology, totals, std::chrono::steady_clock::now() - start, written));
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

void execute(const runtime::Pipeline& pipeline, const Setting& setting,
             const std::optional<std::filesystem::path>& script_file) {
  if (const auto* options = std::get_if<kafka::Options>(&setting.transport)) {
    kafka::KafkaTransport transport(*options, open_loaded_files(setting.loaded_files, pipeline.topology()));
    execute_on(transport, {}, pipeline, setting);
    return;
  }
  files::Options options = std::get<files::Options>(setting.transport);
  options.protected_files.assign(pipeline.files().begin(), pipeline.files().end());
  if (script_file) options.protected_files.push_back(*script_file);
  files::FileTransport transport(std::move(options));
  execute_on(transport, transport.written(), pipeline, setting);
}

}  // namespace weir::cli
