#pragma once

#include <cstdint>

#include "plan/catalog.hpp"

/// The nodes that pass a table on. `query` is the SELECT that they serve.
namespace weir::plan {

/// A filter deletes every key whose row fails it. If there is one since the last node, only the deletions of
/// rows that once passed go on.
Input with_presence(Input table, Span query);

Input with_expiry(Input table, std::int64_t ttl, Span query);

/// Deletes the rows of a declared table as its TTL says. Any other relation stays as it is: the topic of a
/// query's result has the deletions already.
Relation with_own_ttl(Relation relation, Span query, Catalog& catalog);

Input with_final_rows(Input table, Span query);

}  // namespace weir::plan
