#pragma once

#include <optional>
#include <vector>

#include "plan/scope.hpp"

namespace weir::plan {

/// One column of a query's result.
struct Selected {
  Field field;
  expr::Labelled expression;
  Span span;
  /// The source column's position, if this is that column and nothing more.
  std::optional<std::size_t> copies;
};

/// Expands stars, compiles the items and names those without an alias as ksqlDB does.
/// Throws ScriptError.
std::vector<Selected> bind_select_list(const sql::Select& select, Scope& scope);

}  // namespace weir::plan
