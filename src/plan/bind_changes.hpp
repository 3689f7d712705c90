#pragma once

#include "plan/catalog.hpp"
#include "sql/ast.hpp"

/// Statements that change what earlier ones defined. The script runs as it stands at its end.
/// All throw ScriptError.
namespace weir::plan {

void bind_drop(const sql::Drop& statement, Catalog& catalog);
void bind_alter(const sql::AlterStream& statement, Catalog& catalog);

/// Frees a stream's name, and ends the query that defines it.
void retire_stream(std::size_t position, Catalog& catalog);

/// As in ksqlDB, CREATE OR REPLACE may add value columns at the end, and change nothing that is stored.
/// Whatever used the stream at `from` then uses the one at `to`.
void upgrade_stream(std::size_t from, std::size_t to, Catalog& catalog);

}  // namespace weir::plan
