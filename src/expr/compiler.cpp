#include "expr/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "expr/boundary.hpp"
#include "expr/call.hpp"

namespace weir::expr {
namespace {

using sql::ExprKind;

ExpressionPtr make_node(const sql::Expr& syntax, Operands operands, NullLogic nulls) {
  switch (syntax.kind) {
    case ExprKind::null_literal:
    case ExprKind::boolean_literal:
    case ExprKind::integer_literal:
    case ExprKind::decimal_literal:
    case ExprKind::double_literal:
    case ExprKind::string_literal: return make_literal(syntax);

    case ExprKind::field: return make_field(syntax, operands[0]);
    case ExprKind::subscript: return make_subscript(operands[0], operands[1]);
    case ExprKind::cast: return make_cast(syntax, operands[0]);

    case ExprKind::negate:
    case ExprKind::unary_plus: return make_sign(syntax, operands[0]);
    case ExprKind::add:
      if (operands[0].is(TypeKind::string) && operands[1].is(TypeKind::string)) {
        return make_concatenation(syntax, operands[0], operands[1], nulls);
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

    case ExprKind::array: return make_array(syntax, operands);
    case ExprKind::map: return make_map(syntax, operands);
    case ExprKind::structure: return make_struct(syntax, operands);

    case ExprKind::subquery:
      throw ScriptError(syntax.span, "a subquery cannot stand here",
                        "it belongs in the SELECT list, in WHERE or in QUALIFY");

    case ExprKind::column:
    case ExprKind::call:
    case ExprKind::lambda: break;
  }
  std::unreachable();
}

class LambdaParameter final : public Expression {
 public:
  LambdaParameter(Type type, std::size_t depth, std::size_t position)
      : Expression(std::move(type)), depth_(depth), position_(position) {}

  Value evaluate(Frame& frame) const override {
    const LambdaArguments* arguments = frame.lambda;
    for (std::size_t i = 0; i < depth_; ++i) arguments = arguments->outer;
    return arguments->values[position_];
  }

 private:
  std::size_t depth_;  // lambdas between the reference and the one that has the parameter
  std::size_t position_;
};

/// Null unless the reference names a parameter, which hides a column of its name.
ExpressionPtr find_parameter(const sql::Expr& reference, const LambdaScope* scope) {
  if (reference.qualifier) return nullptr;
  for (std::size_t depth = 0; scope != nullptr; scope = scope->outer, ++depth) {
    const auto name = std::ranges::find(scope->names, reference.text, &sql::Expr::text);
    if (name == scope->names.end()) continue;
    const std::size_t position = name - scope->names.begin();
    return std::make_unique<LambdaParameter>(scope->types[position], depth, position);
  }
  return nullptr;
}

Operand compile_operand(const sql::Expr& parent, const sql::Expr& operand, const Environment& environment,
                        const LambdaScope* lambdas);

ExpressionPtr compile_in(const sql::Expr& syntax, const Environment& environment,
                         const LambdaScope* lambdas) {
  if (syntax.kind == ExprKind::column) {
    ExpressionPtr parameter = find_parameter(syntax, lambdas);
    return parameter ? std::move(parameter) : environment.column(syntax);
  }
  if (syntax.kind == ExprKind::call) {
    if (syntax.over)
      throw ScriptError(syntax.span, "OVER cannot stand here", "it belongs in the SELECT list or in QUALIFY");
    Call call(syntax, environment, lambdas);
    return environment.function(call);
  }
  if (syntax.kind == ExprKind::lambda) {
    throw ScriptError(syntax.span, "a lambda cannot stand here",
                      "it is the last argument of TRANSFORM, FILTER or REDUCE");
  }
  std::vector<Operand> operands;
  operands.reserve(syntax.operands.size());
  for (const sql::Expr& operand : syntax.operands) {
    operands.push_back(compile_operand(syntax, operand, environment, lambdas));
  }
  return make_node(syntax, operands, environment.nulls);
}

Operand compile_operand(const sql::Expr& parent, const sql::Expr& operand, const Environment& environment,
                        const LambdaScope* lambdas) {
  ExpressionPtr code = compile_in(operand, environment, lambdas);
  if (environment.nulls == NullLogic::ksqldb && has_boundary(parent, operand))
    code = enclose_part(std::move(code));
  return {&operand, std::move(code)};
}

}  // namespace

Operand Call::argument(std::size_t position) const {
  return compile_operand(syntax_, syntax_.operands[position], environment_, lambdas_);
}

Operand Call::lambda_body(std::size_t position, std::span<const Type> parameters) const {
  const sql::Expr& lambda = syntax_.operands[position];
  if (lambda.kind != ExprKind::lambda || lambda.operands.size() != parameters.size() + 1) {
    throw ScriptError(
        lambda.span,
        fmt::format("{} needs a lambda of {} here", printable(syntax_.text),
                    count_of(parameters.size(), "parameter")),
        parameters.size() == 1 ? "write x => ..." : "write (x, y) => ..., with a name for each");
  }
  const LambdaScope scope{
      .names = std::span(lambda.operands).first(parameters.size()), .types = parameters, .outer = lambdas_};
  for (const sql::Expr& name : scope.names) {
    if (!find_parameter(name, lambdas_)) continue;
    throw ScriptError(name.span,
                      fmt::format("a lambda around this one already has a parameter {}", quote(name.text)),
                      "choose another name");
  }
  return compile_operand(lambda, lambda.operands.back(), environment_, &scope);
}

ExpressionPtr compile(const sql::Expr& expression, const Environment& environment) {
  ExpressionPtr code = compile_in(expression, environment, nullptr);
  if (environment.nulls == NullLogic::standard) return code;
  return enclose_whole(expression, std::move(code));
}

}  // namespace weir::expr
