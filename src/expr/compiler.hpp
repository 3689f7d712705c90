#pragma once

#include <cstdint>
#include <functional>

#include "expr/expression.hpp"
#include "sql/ast.hpp"

namespace weir::expr {

/// What a comparison with NULL gives.
enum class NullLogic : std::uint8_t {
  ksqldb,    ///< FALSE, as in ksqlDB's queries.
  standard,  ///< NULL, carried through NOT, AND and OR as the SQL standard says. CHECK needs it.
};

/// Turns a reference (ExprKind::column) into the expression that reads it, or throws ScriptError.
using ColumnResolver = std::function<ExpressionPtr(const sql::Expr& reference)>;

/// Checks the types of an expression and compiles it. Throws ScriptError.
ExpressionPtr compile(const sql::Expr& expression, const ColumnResolver& resolve,
                      NullLogic nulls = NullLogic::ksqldb);

}  // namespace weir::expr
