#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "cli/command.hpp"
#include "cli/script_options.hpp"
#include "cli/scripts.hpp"
#include "cli/standard_streams.hpp"
#include "console/graph.hpp"

namespace weir::cli {
namespace {

class CheckCommand final : public Command {
 public:
  explicit CheckCommand(Options options) {
    options.add({"SCRIPT"}, script_, "The SQL script").required();
    options.add({"--group", "ID"}, group_, "Names the application");
    options.add_flag("--dot", draws_, "Give the plan as a graph, for Graphviz's dot");
    script_options_.add_variables(options);
    script_options_.add_registry(options);
    script_options_.add_settings(options);
  }

  Status perform() override {
    runtime::CompileOptions options = script_options_.finish_locally();
    options.group = group_;
    const std::optional<runtime::Pipeline> pipeline = compile(load_script(script_), std::move(options));
    if (!pipeline) return Status::misused;
    if (pipeline->topology().steps.empty()) report("warning", "the script has nothing to run");
    write_output(draws_ ? to_dot(console::graph_of(*pipeline), pipeline->topology()) : pipeline->describe());
    return Status::finished;
  }

 private:
  std::string script_;
  std::string group_;
  bool draws_ = false;
  ScriptOptions script_options_;
};

}  // namespace

std::unique_ptr<Command> make_check_command(Options options) {
  return std::make_unique<CheckCommand>(options);
}

}  // namespace weir::cli
