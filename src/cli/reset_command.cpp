#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/script_options.hpp"
#include "cli/signals.hpp"
#include "cli/standard_console.hpp"
#include "transport/kafka/reset.hpp"

namespace weir::cli {
namespace {

class ResetCommand final : public Command {
 public:
  explicit ResetCommand(Options options) {
    options.start_group("What to delete");
    options.add({"SCRIPT"}, script_, "Not needed, and not read: the group knows its queries");
    options.add({"--brokers", "HOST:PORT"}, kafka_.brokers, "Where the group runs").required();
    options.add({"--group", "ID"}, kafka_.group, "The application, with all its processes stopped")
        .required();
    options.add({"--query", "NAME"}, queries_, "Only this query's state (default all state and offsets)");
    options.add({"--state-dir", "DIR"}, kafka_.state_dir, "Where this machine keeps its state");
    script_options_.add_settings(options);
  }

  Status perform() override {
    // A query's name in the wrong place must not reset the whole group.
    std::error_code ignored;
    if (script_ && !std::filesystem::exists(*script_, ignored) && !to_lower(*script_).ends_with(".sql")) {
      throw UsageError(quote(*script_) + " is not a script", "to reset one query, name it with --query");
    }
    static_cast<void>(script_options_.finish(&kafka_));

    const runtime::Topology no_script;
    StandardConsole console(no_script, /*as_tables=*/false);
    runtime::Run run({}, console);
    const StopOnSignal stop_on_signal(run);
    kafka::reset(kafka_, queries_, [&] { return run.stop_requested(); });
    return Status::finished;
  }

 private:
  std::optional<std::string> script_;
  std::vector<std::string> queries_;
  ScriptOptions script_options_;
  kafka::Options kafka_;
};

}  // namespace

std::unique_ptr<Command> make_reset_command(Options options) {
  return std::make_unique<ResetCommand>(options);
}

}  // namespace weir::cli
