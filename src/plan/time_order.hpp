#pragma once

#include "plan/scope.hpp"

namespace weir::plan {

/// A stream can only be ordered by its time. Throws ScriptError unless the expression is ROWTIME, or a column
/// that holds it in every row: a source's TIMESTAMP column, under whatever name views have given it.
void require_time_order(const sql::Expr& order_by, const Scope& scope);

}  // namespace weir::plan
