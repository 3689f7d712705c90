#pragma once

#include "operators/specs.hpp"
#include "sql/ast.hpp"

/// Lengths of time in WINDOW and WITHIN, with ksqlDB's defaults.
namespace weir::plan {

/// Throws ScriptError.
operators::Windows bind_windows(const sql::WindowClause& clause, bool emits_final);

operators::StreamJoin bind_within(const sql::Within& within, operators::Outer outer);

}  // namespace weir::plan
