#pragma once

#include "plan/bind_select.hpp"

/// GROUP BY, and the clauses that go with it. Both throw ScriptError.
namespace weir::plan {

/// Whether the SELECT aggregates. Refuses clauses that need it to, and those that cannot go with that.
/// With `may_lack_key`, aggregate functions without GROUP BY make one group of all rows.
bool is_grouping(const sql::Select& select, bool may_lack_key);

/// Groups the part's rows, which `scope` sees, and binds the select list over the groups.
void bind_grouping(const sql::Select& select, const Destination& destination, Scope& scope,
                   Result::Part& part, Catalog& catalog);

}  // namespace weir::plan
