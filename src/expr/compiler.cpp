#include "expr/compiler.hpp"

#include <utility>
#include <vector>

#include "base/text.hpp"
#include "expr/nodes.hpp"

namespace weir::expr {
namespace {

using sql::ExprKind;

ExpressionPtr make_node(const sql::Expr& syntax, Operands operands, const ColumnResolver& resolve,
                        NullLogic nulls) {
  switch (syntax.kind) {
    case ExprKind::null_literal:
    case ExprKind::boolean_literal:
    case ExprKind::integer_literal:
    case ExprKind::decimal_literal:
    case ExprKind::double_literal:
    case ExprKind::string_literal: return make_literal(syntax);

    case ExprKind::column: return resolve(syntax);
    case ExprKind::field: return make_field(syntax, operands[0]);
    case ExprKind::subscript: return make_subscript(operands[0], operands[1]);
    case ExprKind::call: break;
    case ExprKind::cast: return make_cast(syntax, operands[0]);

    case ExprKind::negate:
    case ExprKind::unary_plus: return make_sign(syntax, operands[0]);
    case ExprKind::add:
      if (operands[0].is(TypeKind::string) && operands[1].is(TypeKind::string)) {
        return make_concatenation(syntax, operands[0], operands[1]);
      }
      [[fallthrough]];
    case ExprKind::subtract:
    case ExprKind::multiply:
    case ExprKind::divide:
    case ExprKind::modulo: return make_arithmetic(syntax, operands[0], operands[1]);
    case ExprKind::concatenate: return make_concatenation(syntax, operands[0], operands[1]);

    case ExprKind::equal:
    case ExprKind::not_equal:
    case ExprKind::less:
    case ExprKind::less_or_equal:
    case ExprKind::greater:
    case ExprKind::greater_or_equal:
    case ExprKind::is_distinct_from: return make_comparison(syntax, operands[0], operands[1], nulls);

    case ExprKind::is_null: return make_is_null(operands[0]);
    case ExprKind::between: return make_between(operands, nulls);
    case ExprKind::in_list: return make_in_list(operands, nulls);
    case ExprKind::like: return make_like(operands);

    case ExprKind::logical_not: return make_not(operands[0]);
    case ExprKind::logical_and:
    case ExprKind::logical_or: return make_junction(syntax, operands);

    case ExprKind::searched_case:
    case ExprKind::simple_case: return make_case(syntax, operands);
  }
  throw ScriptError(syntax.span, "unknown function " + quote(syntax.text), "functions are not supported yet");
}

}  // namespace

ExpressionPtr compile(const sql::Expr& expression, const ColumnResolver& resolve, NullLogic nulls) {
  std::vector<Operand> operands;
  // A function says what its arguments mean: in DATEADD(DAYS, ...), DAYS is not a column.
  if (expression.kind != ExprKind::call) {
    operands.reserve(expression.operands.size());
    for (const sql::Expr& operand : expression.operands) {
      operands.push_back({&operand, compile(operand, resolve, nulls)});
    }
  }
  return make_node(expression, operands, resolve, nulls);
}

}  // namespace weir::expr
