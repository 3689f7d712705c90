#pragma once

#include "plan/catalog.hpp"

namespace weir::plan {

/// CREATE STREAM without a query: columns, schema and rules over a topic.
Stream bind_source(const sql::CreateStream& statement, Catalog& catalog);

}  // namespace weir::plan
