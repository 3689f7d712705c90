#include "plan/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "sql/over.hpp"

namespace weir::plan {
namespace {

using sql::ExprKind;

void visit_references(const sql::Expr& expression, std::vector<std::string_view>& parameters,
                      const ExprVisitor& visit) {
  if (expression.kind == ExprKind::column) {
    if (expression.qualifier || !std::ranges::contains(parameters, expression.text)) visit(expression);
    return;
  }
  const std::size_t outer = parameters.size();
  if (expression.kind == ExprKind::lambda) {
    for (std::size_t i = 0; i + 1 < expression.operands.size(); ++i)
      parameters.emplace_back(expression.operands[i].text);
  }
  for (const sql::Expr& operand : expression.operands) visit_references(operand, parameters, visit);
  if (expression.over) {
    for (const sql::Expr& part : expression.over->partition_by) visit_references(part, parameters, visit);
  }
  parameters.resize(outer);
}

/// What stands before the operands.
std::string head_of(const sql::Expr& expression, const Scope& scope) {
  switch (expression.kind) {
    case ExprKind::null_literal: return "NULL";
    case ExprKind::boolean_literal:
    case ExprKind::integer_literal:
    case ExprKind::double_literal: return to_upper(expression.text);
    case ExprKind::call:
      return to_upper(expression.text) +
             (expression.qualifier ? " OF " + spell_name(expression.qualifier->text) : "");
    case ExprKind::decimal_literal: return "DECIMAL " + expression.text;
    case ExprKind::string_literal: return fmt::format("{:?}", expression.text);
    case ExprKind::column: return scope.canonical_name(expression);
    case ExprKind::field: return "->" + spell_name(expression.text);
    case ExprKind::subscript: return "[]";
    case ExprKind::cast: return "CAST AS " + expression.type.to_string();
    case ExprKind::lambda: return "=>";
    case ExprKind::array: return "ARRAY";
    case ExprKind::map: return "MAP";
    case ExprKind::structure: return expression.type.to_string();
    case ExprKind::negate:
    case ExprKind::subtract: return "-";
    case ExprKind::unary_plus:
    case ExprKind::add: return "+";
    case ExprKind::multiply: return "*";
    case ExprKind::divide: return "/";
    case ExprKind::modulo: return "%";
    case ExprKind::concatenate: return "||";
    case ExprKind::equal: return "=";
    case ExprKind::not_equal: return "<>";
    case ExprKind::less: return "<";
    case ExprKind::less_or_equal: return "<=";
    case ExprKind::greater: return ">";
    case ExprKind::greater_or_equal: return ">=";
    case ExprKind::is_distinct_from: return "IS DISTINCT FROM";
    case ExprKind::is_null: return "IS NULL";
    case ExprKind::between: return "BETWEEN";
    case ExprKind::in_list: return "IN";
    case ExprKind::like: return "LIKE";
    case ExprKind::logical_not: return "NOT";
    case ExprKind::logical_and: return "AND";
    case ExprKind::logical_or: return "OR";
    case ExprKind::searched_case: return "CASE WHEN";
    case ExprKind::simple_case: return "CASE";
    case ExprKind::subquery: return fmt::format("SELECT AT {}", expression.span.begin);  // Never stored.
  }
  std::unreachable();
}

/// Rows have only one order, so ORDER BY makes no difference.
void append_over(const sql::Over& over, const Scope& scope, std::string& text) {
  text += over.ignores_nulls == true ? " IGNORE NULLS OVER (" : " OVER (";
  for (const sql::Expr& part : over.partition_by) text += canonical_text(part, scope) + ", ";
  if (over.preceding)
    text += fmt::format("{} {}", over.unit == sql::Over::Unit::rows ? "ROWS" : "RANGE", *over.preceding);
  text += over.excludes_current_row ? " EXCLUDE)" : ")";
}

void append_canonical(const sql::Expr& expression, const Scope& scope, std::string& text) {
  text += head_of(expression, scope);
  if (expression.operands.empty() && expression.kind != ExprKind::call) return;
  text += '(';
  for (const sql::Expr& operand : expression.operands) {
    if (&operand != expression.operands.data()) text += ", ";
    append_canonical(operand, scope, text);
  }
  text += ')';
  if (expression.over) append_over(*expression.over, scope, text);
}

}  // namespace

void for_each_reference(const sql::Expr& expression, const ExprVisitor& visit) {
  std::vector<std::string_view> parameters;
  visit_references(expression, parameters, visit);
}

void for_each_expression(const sql::Select& select, const ExprVisitor& visit) {
  for (const sql::SelectItem& item : select.items) {
    if (item.expression) visit(*item.expression);
  }
  for (const sql::Join& join : select.joins) visit(join.condition);
  if (select.where) visit(*select.where);
  for (const sql::Expr& part : select.group_by) visit(part);
  for (const sql::Expr& part : select.partition_by) visit(part);
  if (select.having) visit(*select.having);
  if (select.qualify) visit(*select.qualify);
}

std::string canonical_text(const sql::Expr& expression, const Scope& scope) {
  std::string text;
  append_canonical(expression, scope, text);
  return text;
}

}  // namespace weir::plan
