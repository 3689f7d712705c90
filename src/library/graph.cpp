#include "library/graph.hpp"

#include <utility>

#include "cli/scripts.hpp"
#include "library/errors.hpp"
#include "weir/app.hpp"

namespace weir::library {

detail::Flow add_step(std::span<const detail::Flow> inputs, Step step) {
  const std::shared_ptr<detail::Graph>& graph = inputs.front().graph;
  for (const detail::Flow& input : inputs) {
    if (input.graph != graph) throw v1::Error(step.label + " is given streams of two applications");
    step.inputs.push_back(input.step);
  }
  graph->steps.push_back(std::move(step));
  return {.graph = graph, .step = graph->steps.size() - 1};
}

}  // namespace weir::library

namespace weir::v1 {

App::App(std::string name) : graph_(std::make_shared<detail::Graph>(std::move(name))) {}

void App::sql(const std::string& statements) {
  std::vector<Script>& scripts = graph_->scripts;
  if (scripts.empty() || !scripts.back().name.empty()) {
    scripts.push_back({.text = statements});
  } else {
    scripts.back().text += '\n' + statements;
  }
}

void App::sql_file(const std::string& path) {
  graph_->scripts.push_back(library::with_public_errors([&] { return cli::load_script(path); }));
}

const detail::Graph& detail::Graph::of(const App& app) { return *app.graph_; }

}  // namespace weir::v1
