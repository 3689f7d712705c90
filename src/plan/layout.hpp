#pragma once

#include "plan/plan.hpp"

namespace weir::plan {

/// Turns each query's tree of branches into its reads and nodes, and fills Plan::global_copies.
void lay_out_queries(Plan& plan);

/// Whether it has a window or a join of streams, whose results depend on event time.
bool is_timed(const Query& query);
/// Whether it makes no sense of rows that all have the time 0. A frame that counts rows does: it takes them
/// as they come.
bool needs_times(const Query& query);
/// Whether rows wait there for the watermark.
bool orders_rows(const operators::Spec& spec);
/// Whether time passes for the query as it reads this. A table moves it only where there is no stream.
bool moves_time(const Query::Read& read, const Query& query, const Plan& plan);

/// Whether the rows are events: not a table, nor the changes that a table's groups go through.
bool has_events(const Input& input);

}  // namespace weir::plan
