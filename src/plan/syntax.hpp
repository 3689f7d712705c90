#pragma once

#include <functional>
#include <string>

#include "plan/scope.hpp"

/// Looking at expressions as they are written.
namespace weir::plan {

using ExprVisitor = std::function<void(const sql::Expr&)>;

/// The references that are not to parameters of the expression's own lambdas.
void for_each_reference(const sql::Expr& expression, const ExprVisitor& visit);

/// The items, and the expressions of every clause.
void for_each_expression(const sql::Select& select, const ExprVisitor& visit);

/// The same text for expressions that differ only in spacing, letter case and aliases. Stored state is
/// recognised by it, so it must stay as it is from one version to the next.
std::string canonical_text(const sql::Expr& expression, const Scope& scope);

}  // namespace weir::plan
