#pragma once

#include "expr/expression.hpp"
#include "sql/ast.hpp"

/// How far trouble spreads. ksqlDB compiles expressions to Java, where a failure or a NULL in arithmetic is
/// an exception. It is caught around the whole expression, and around a few kinds of part.
namespace weir::expr {

/// Whether ksqlDB catches what goes wrong in this operand of `parent`, and makes just the operand NULL.
bool has_boundary(const sql::Expr& parent, const sql::Expr& operand);

/// Gives NULL if the part fails or is voided, and lets the rest go on. REJECT passes through.
ExpressionPtr enclose_part(ExpressionPtr code);

/// Gives NULL if the expression is voided. A failure is left for the caller to find.
ExpressionPtr enclose_whole(const sql::Expr& syntax, ExpressionPtr code);

}  // namespace weir::expr
