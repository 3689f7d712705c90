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
#include "cli/summary.hpp"
#include "console/watched_run.hpp"
#include "formats/registry/registry.hpp"
#include "runtime/monitor.hpp"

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
    if (registry_ == nullptr) return;
    registry_->set_patience([&run] {
      if (run.monitor() != nullptr) run.monitor()->note_registry_wait();
      return !run.stop_requested();
    });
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

console::WatchedRun::Watcher watcher_for(const Setting& setting) {
  return {.server = console::listen(setting.http),
          .is_on_kafka = std::holds_alternative<kafka::Options>(setting.transport)};
}

void execute_on(runtime::Transport& transport, const std::vector<files::WrittenFile>& written,
                const runtime::Pipeline& pipeline, const Setting& setting) {
  const runtime::Topology& topology = pipeline.topology();
  StandardConsole console(topology, /*as_tables=*/is_terminal(STDOUT_FILENO));
  console::WatchedRun watched(watcher_for(setting), pipeline, setting.run, console);
  runtime::Run& run = watched.run();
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
    write_summary(topology, totals, std::chrono::steady_clock::now() - start, written);
  }
  if (failure) std::rethrow_exception(failure);
}

/// Calls `use` with the setting's transport, and with the list of the files that this will have written.
template <class Use>
auto with_transport(const runtime::Pipeline& pipeline, const Setting& setting,
                    const std::vector<std::filesystem::path>& scripts, Use use) {
  if (const auto* options = std::get_if<kafka::Options>(&setting.transport)) {
    kafka::KafkaTransport transport(*options, open_loaded_files(setting.loaded_files, pipeline.topology()));
    return use(transport, std::vector<files::WrittenFile>());
  }
  files::Options options = std::get<files::Options>(setting.transport);
  options.protected_files.assign(pipeline.files().begin(), pipeline.files().end());
  options.protected_files.insert(options.protected_files.end(), scripts.begin(), scripts.end());
  files::FileTransport transport(std::move(options));
  return use(transport, transport.written());
}

}  // namespace

void execute(const runtime::Pipeline& pipeline, const Setting& setting,
             const std::vector<std::filesystem::path>& scripts) {
  with_transport(pipeline, setting, scripts, [&](runtime::Transport& transport, const auto& written) {
    execute_on(transport, written, pipeline, setting);
  });
}

runtime::Tally execute_quietly(const runtime::Pipeline& pipeline, const Setting& setting,
                               const std::vector<std::filesystem::path>& scripts,
                               const std::stop_token& stop) {
  return with_transport(
      pipeline, setting, scripts, [&](runtime::Transport& transport, const auto& /*written*/) {
        StandardConsole console(pipeline.topology(), /*as_tables=*/is_terminal(STDOUT_FILENO));
        console::WatchedRun watched(watcher_for(setting), pipeline, setting.run, console);
        runtime::Run& run = watched.run();
        const std::stop_callback on_stop(stop, [&run] { run.request_stop(); });
        const WaitForRegistry wait_for_registry(setting.compile.registry.get(), run);
        const Reporter reporter(pipeline.topology(), run, /*draws_bar=*/false);
        transport.run(pipeline, run);
        runtime::Tally totals = run.totals();
        console.correct(totals);
        return totals;
      });
}

}  // namespace weir::cli
