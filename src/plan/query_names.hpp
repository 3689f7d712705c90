#pragma once

#include <string>

#include "plan/catalog.hpp"
#include "plan/properties.hpp"

/// What queries are called. Stores and internal topics are named after them, so no two with state share a
/// name. All throw ScriptError.
namespace weir::plan {

/// For a query that is named after the stream or table that it makes.
void require_free_query_name(const sql::Name& name, const Catalog& catalog);

/// Not by its position in the script, so that editing one statement renames only those that are like it.
std::string name_insert(const sql::InsertSelect& statement, const Properties& properties, bool has_state,
                        Catalog& catalog);

std::string name_console_query(const sql::Query& query, bool has_state, Catalog& catalog);

}  // namespace weir::plan
