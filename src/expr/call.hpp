#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "expr/nodes.hpp"

namespace weir::expr {

/// A compiled `(x, y) => body`.
class Lambda {
 public:
  explicit Lambda(ExpressionPtr body) : body_(std::move(body)) {}

  [[nodiscard]] const Type& result() const { return body_->type(); }

  Value operator()(std::span<const Value> arguments, Frame& frame) const {
    const LambdaArguments own{.values = arguments, .outer = frame.lambda};
    frame.lambda = &own;
    const Value result = body_->evaluate(frame);
    frame.lambda = own.outer;
    return result;
  }

 private:
  ExpressionPtr body_;
};

/// The parameters of a lambda whose body is being compiled, and of those around it.
struct LambdaScope {
  std::span<const sql::Expr> names;
  std::span<const Type> types;
  const LambdaScope* outer = nullptr;
};

/// A call that is being compiled. The function says what its arguments mean: in DATEADD(DAYS, ...),
/// DAYS is not a column, and a lambda has no types until the function gives it some.
/// Compile each argument once, or nested calls would take exponential time. Throws ScriptError.
class Call {
 public:
  Call(const sql::Expr& syntax, const Environment& environment, const LambdaScope* lambdas)
      : syntax_(syntax), environment_(environment), lambdas_(lambdas) {}

  /// Its text is the function's name, and its operands are the arguments.
  [[nodiscard]] const sql::Expr& syntax() const { return syntax_; }
  [[nodiscard]] std::size_t size() const { return syntax_.operands.size(); }
  [[nodiscard]] bool is_in_lambda() const { return lambdas_ != nullptr; }

  [[nodiscard]] Operand argument(std::size_t position) const;
  /// The argument must be a lambda of that many parameters. Its body is returned as an operand, so
  /// that it can be converted before it is made a Lambda.
  [[nodiscard]] Operand lambda_body(std::size_t position, std::span<const Type> parameters) const;

 private:
  const sql::Expr& syntax_;
  const Environment& environment_;
  const LambdaScope* lambdas_;
};

}  // namespace weir::expr
