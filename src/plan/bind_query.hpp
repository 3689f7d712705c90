#pragma once

#include "plan/catalog.hpp"

namespace weir::plan {

/// CREATE STREAM ... AS SELECT: adds the query and the stream that it writes.
void bind_persistent_query(const sql::CreateStream& statement, Catalog& catalog);

/// A bare SELECT.
void bind_console_query(const sql::Query& query, Catalog& catalog);

}  // namespace weir::plan
