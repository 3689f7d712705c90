#pragma once

#include "library/graph.hpp"

namespace weir::library {

/// Adds the application's sources, sinks and queries to the plan. Throws UsageError.
///
/// Outlets that only plain steps lead to from one source, merge or step with state are one query, which
/// forks. It is named after its first sink. As with a view, each query computes what lies before it for
/// itself.
void add_queries(const detail::Graph& graph, plan::Catalog& catalog);

}  // namespace weir::library
