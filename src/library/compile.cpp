#include "library/compile.hpp"

#include <string_view>

#include "base/text.hpp"
#include "cli/scripts.hpp"
#include "library/errors.hpp"
#include "library/queries.hpp"
#include "library/sql_functions.hpp"
#include "plan/binder.hpp"

namespace weir::library {
namespace {

// A span counts from the start of the first script, as if each followed the last after one more byte. So it
// also says which script it is in.

class Application final : public plan::Extension {
 public:
  Application(const detail::Graph& graph, const runtime::CompileOptions& options)
      : graph_(graph), options_(options) {}

  void add_queries(plan::Catalog& catalog) const override {
    const Script& own = catalog.script();
    std::size_t start = 0;
    for (const Script& script : graph_.scripts) {
      const Script shifted{.text = std::string(start, ' ') + script.text, .folder = script.folder};
      plan::bind_statements(shifted, catalog, options_.variables);
      catalog.read_from(own);
      start = shifted.text.size() + 1;
    }
    library::add_queries(graph_, catalog);
  }

 private:
  const detail::Graph& graph_;
  const runtime::CompileOptions& options_;
};

struct Placed {
  Script script;
  Warning warning;
};

/// With a span within its own script. Nothing for what the builder has made, which has no place in one.
std::optional<Placed> find_place(const detail::Graph& graph, Warning warning) {
  if (warning.span.end == 0) return std::nullopt;
  for (const Script& script : graph.scripts) {
    const auto size = static_cast<std::uint32_t>(script.text.size() + 1);
    if (warning.span.begin < size) {
      return Placed{.script = Script{.name = script.name.empty() ? graph.name + ".sql" : script.name,
                                     .text = script.text},
                    .warning = std::move(warning)};
    }
    warning.span = {.begin = warning.span.begin - size, .end = warning.span.end - size};
  }
  return std::nullopt;
}

/// render() begins with "warning: ".
std::string without_severity(std::string_view rendered) {
  return std::string(trim(rendered.substr(rendered.find(' '))));
}

}  // namespace

runtime::Pipeline compile(const detail::Graph& graph, runtime::CompileOptions options) {
  const Application application(graph, options);
  options.extension = &application;
  const std::vector<functions::Extra> extras = extras_of(graph.functions);
  const functions::ExtrasInScope in_scope(extras);
  if (options.group.empty()) options.group = graph.name;
  try {
    runtime::Pipeline pipeline = runtime::Pipeline::compile({}, options);
    if (pipeline.topology().steps.empty())
      throw UsageError("the application has nothing to run", "end a stream with to() or for_each()");
    return pipeline;
  } catch (const ScriptError& error) {
    if (const auto placed = find_place(graph, {.span = error.span(), .message = error.what()}))
      throw PlacedError(without_severity(render(placed->script, placed->warning)), error.hint());
    throw UsageError(error.what(), in_builder_words(error.hint()));
  } catch (const UsageError& error) {
    throw UsageError(error.what(), in_builder_words(error.hint()));
  }
}

void show_warnings(const detail::Graph& graph, const runtime::Pipeline& pipeline) {
  for (const Warning& warning : pipeline.warnings()) {
    if (const std::optional<Placed> placed = find_place(graph, warning)) {
      cli::report(placed->script, placed->warning);
    } else {
      cli::report("warning", warning.message, in_builder_words(warning.hint));
    }
  }
}

}  // namespace weir::library
