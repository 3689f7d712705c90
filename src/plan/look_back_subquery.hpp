#pragma once

#include "plan/look_back_calls.hpp"

namespace weir::plan {

/// Adds a subquery in an expression of `outer`. It must aggregate the same stream over a window, and so
/// stands for aggregates over each row's earlier rows in that window. Throws ScriptError.
void add_subquery(const sql::Expr& subquery, const sql::Select& outer, const Scope& rows,
                  LookBackCalls& calls, Catalog& catalog);

}  // namespace weir::plan
