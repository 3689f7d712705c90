#include <memory>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/execute.hpp"
#include "cli/run_arguments.hpp"
#include "cli/scripts.hpp"

namespace weir::cli {
namespace {

class RunCommand final : public Command {
 public:
  explicit RunCommand(Options options) : arguments_(options) {
    options.add({"SCRIPT"}, script_, "The SQL script").required();
  }

  Status perform() override {
    const Setting setting = arguments_.finish();
    const std::optional<runtime::Pipeline> pipeline = compile_for(
        setting,
        [&](const runtime::CompileOptions& options) { return compile(load_script(script_), options); });
    if (!pipeline) return Status::misused;
    if (pipeline->topology().steps.empty()) {
      throw UsageError("the script has nothing to run",
                       "add a CREATE STREAM ... AS SELECT, a SELECT or a PRINT");
    }
    execute(*pipeline, setting, {script_});
    return Status::finished;
  }

 private:
  std::string script_;
  RunArguments arguments_;
};

}  // namespace

std::unique_ptr<Command> make_run_command(Options options) { return std::make_unique<RunCommand>(options); }

}  // namespace weir::cli
