#pragma once

#include "plan/catalog.hpp"
#include "sql/ast.hpp"

namespace weir::plan {

/// Adds the rows of INSERT ... VALUES to the plan. Throws ScriptError.
void bind_values(const sql::InsertValues& statement, Catalog& catalog);

}  // namespace weir::plan
