#pragma once

#include <cstdint>
#include <functional>

#include "expr/expression.hpp"
#include "sql/ast.hpp"

namespace weir::expr {

/// Whose rules hold for NULL.
enum class NullLogic : std::uint8_t {
  ksqldb,    ///< A comparison with it is FALSE, and arithmetic on it makes the whole expression NULL.
  standard,  ///< It is carried through each operator as the SQL standard says. CHECK needs that.
};

class Call;

/// What an expression's names stand for. Both resolvers throw ScriptError at one that they do not know.
struct Environment {
  /// Turns a reference (ExprKind::column) into the expression that reads it.
  std::function<ExpressionPtr(const sql::Expr& reference)> column;
  std::function<ExpressionPtr(Call& call)> function;
  NullLogic nulls = NullLogic::ksqldb;
};

/// Checks the types of an expression and compiles it. Throws ScriptError.
ExpressionPtr compile(const sql::Expr& expression, const Environment& environment);

}  // namespace weir::expr
