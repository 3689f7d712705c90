#pragma once

#include "library/graph.hpp"
#include "runtime/pipeline.hpp"

namespace weir::library {

/// Logs the warnings. The group defaults to the application's name. Throws UsageError, whose message shows
/// the place of a mistake in the application's SQL.
runtime::Pipeline compile(const detail::Graph& graph, runtime::CompileOptions options);

}  // namespace weir::library
