#pragma once

#include <vector>

#include "plan/look_back_scope.hpp"

namespace weir::plan {

/// One node of a look-back, for wanted aggregates that are partitioned alike.
struct LookBackStep {
  Span span;
  std::vector<sql::Expr> partition_by;
  /// That is the source's key, so the rows can stay where they are.
  bool has_own_key = false;
  /// Into LookBackCalls::wanted().
  std::vector<std::size_t> aggregates;
};

/// Gives `rows` with the aggregates' results after their columns, and notes where those lie. The rows keep
/// their key. `scope` is what expressions see of them. Throws ScriptError.
Input add_look_back(const LookBackStep& step, const LookBackCalls& calls, Scope& scope, Input rows,
                    LookBackScope::Added& added, Catalog& catalog);

}  // namespace weir::plan
