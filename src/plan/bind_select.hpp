#pragma once

#include <string>

#include "plan/catalog.hpp"
#include "plan/result.hpp"

/// Queries, wherever they stand. Both throw ScriptError.
namespace weir::plan {

Result bind_select(const sql::Query& query, Catalog& catalog);

/// A query as something to select from.
Relation bind_view(std::string name, const sql::Query& query, Catalog& catalog);

/// Throws unless the query has no LIMIT, which `statement` does not take.
void refuse_limit(const sql::Query& query, std::string_view statement);

}  // namespace weir::plan
