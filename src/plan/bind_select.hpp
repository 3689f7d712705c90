#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "plan/catalog.hpp"
#include "plan/result.hpp"

/// Queries, wherever they stand. Both throw ScriptError.
namespace weir::plan {

/// What a statement asks of its outermost SELECT.
struct Destination {
  bool is_console = false;
  std::optional<std::int64_t> ttl;
};

Result bind_select(const sql::Query& query, const Destination& destination, Catalog& catalog);

/// A query as something to select from.
Relation bind_view(std::string name, const sql::Query& query, Catalog& catalog);

/// Throws unless the query has no LIMIT, which `statement` does not take.
void refuse_limit(const sql::Query& query, std::string_view statement);

}  // namespace weir::plan
