#pragma once

#include "plan/bind_select.hpp"
#include "plan/scope.hpp"

namespace weir::plan {

/// Whether the SELECT has QUALIFY, a call with OVER or a subquery in an expression.
bool looks_back(const sql::Select& select);

/// Binds all of such a SELECT but its FROM, which `source` stands for and `part.rows` holds. The order is
/// subqueries, WHERE, OVER, QUALIFY and the select list. Throws ScriptError.
void bind_look_back(const sql::Select& select, Scope& source, Result::Part& part, Catalog& catalog);

}  // namespace weir::plan
