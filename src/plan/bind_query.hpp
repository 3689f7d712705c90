#pragma once

#include "plan/catalog.hpp"
#include "sql/ast.hpp"

/// The statements that run a query. Each adds it to the plan, and throws ScriptError.
namespace weir::plan {

/// CREATE STREAM or TABLE ... AS SELECT. Gives the position of what it makes.
std::size_t bind_persistent_query(const sql::CreateStream& statement, Catalog& catalog);

void bind_insert(const sql::InsertSelect& statement, Catalog& catalog);

/// A bare SELECT.
void bind_console_query(const sql::Query& query, Catalog& catalog);

}  // namespace weir::plan
