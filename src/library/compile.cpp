#include "library/compile.hpp"

#include <string_view>

#include "base/log.hpp"
#include "base/text.hpp"
#include "library/queries.hpp"
#include "library/sql_functions.hpp"
#include "plan/binder.hpp"

namespace weir::library {
namespace {

class Application final : public plan::Extension {
 public:
  explicit Application(const detail::Graph& graph) : graph_(graph) {}
  void add_queries(plan::Catalog& catalog) const override { library::add_queries(graph_, catalog); }

 private:
  const detail::Graph& graph_;
};

/// What the builder has made has no place in the script.
bool has_place(Span span) { return span.end > 0; }

/// render() begins with "error: " or "warning: ", which whoever shows the text adds again.
std::string without_severity(std::string_view rendered) {
  return std::string(trim(rendered.substr(rendered.find(' '))));
}

}  // namespace

runtime::Pipeline compile(const detail::Graph& graph, runtime::CompileOptions options) {
  const Script script{.name = graph.name + ".sql", .text = graph.sql};
  const Application application(graph);
  options.extension = &application;
  const std::vector<functions::Extra> extras = extras_of(graph.functions);
  const functions::ExtrasInScope in_scope(extras);
  if (options.group.empty()) options.group = graph.name;
  try {
    runtime::Pipeline pipeline = runtime::Pipeline::compile(script, options);
    if (pipeline.topology().steps.empty())
      throw UsageError("the application has nothing to run", "end a stream with to() or for_each()");
    for (const Warning& warning : pipeline.warnings()) {
      log::warn(has_place(warning.span)
                    ? without_severity(render(script, warning))
                    : warning.message + (warning.hint.empty() ? "" : "; " + warning.hint));
    }
    return pipeline;
  } catch (const ScriptError& error) {
    if (has_place(error.span())) throw UsageError(without_severity(render(script, error)));
    throw UsageError(error.what(), error.hint());
  }
}

}  // namespace weir::library
