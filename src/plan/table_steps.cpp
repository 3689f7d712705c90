#include "plan/table_steps.hpp"

#include <algorithm>
#include <utility>

namespace weir::plan {
namespace {

bool deletes(const std::shared_ptr<const Operation>& operation) {
  const auto* filter = std::get_if<Filter>(operation.get());
  return filter != nullptr && filter->deletes;
}

}  // namespace

Input with_presence(Input table, Span query) {
  if (std::ranges::none_of(table.branches.front().operations, deletes)) return table;
  return pass_through(operators::Presence{}, std::move(table),
                      {.span = query, .label = "remember the keys that pass the filter"});
}

Input with_expiry(Input table, std::int64_t ttl, Span query) {
  return pass_through(operators::Expiry{.ttl = ttl}, std::move(table),
                      {.span = query, .label = "delete rows that outlive the TTL"});
}

Relation with_own_ttl(Relation relation, Span query, Catalog& catalog) {
  if (!relation.is_stream || !relation.is_table) return relation;
  Stream& table = catalog.plan().streams[relation.branches.front().source];
  if (table.is_result || !table.table->ttl_millis) return relation;
  table.used.assign(table.used.size(), true);
  Input rows{.shape = relation.shape(), .branches = std::move(relation.branches)};
  relation.branches = with_expiry(std::move(rows), *table.table->ttl_millis, query).branches;
  return relation;
}

Input with_final_rows(Input table, Span query) {
  return pass_through(operators::FinalRows{}, std::move(table),
                      {.span = query, .label = "keep the last rows"});
}

}  // namespace weir::plan
