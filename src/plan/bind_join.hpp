#pragma once

#include <memory>
#include <vector>

#include "plan/scope.hpp"

namespace weir::plan {

/// Joins the sources of a SELECT from left to right, and gives the scope of the joined rows.
/// Throws ScriptError.
std::unique_ptr<Scope> bind_joins(const sql::Select& select, std::vector<Relation> sources, Catalog& catalog);

}  // namespace weir::plan
