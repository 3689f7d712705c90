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
