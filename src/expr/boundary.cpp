#include "expr/boundary.hpp"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "expr/nodes.hpp"

namespace weir::expr {
namespace {

using sql::ExprKind;

class Boundary final : public Expression {
 public:
  Boundary(ExpressionPtr code, bool stops_failure)
      : Expression(code->type()), code_(std::move(code)), stops_failure_(stops_failure) {}

  Value evaluate(Frame& frame) const override {
    const bool failed_before = frame.failure.has_value();
    const bool voided_before = std::exchange(frame.voided, false);
    const Value value = code_->evaluate(frame);
    const bool voided = std::exchange(frame.voided, voided_before);
    if (!frame.failure) [[likely]]
      return voided ? Value() : value;
    if (stops_failure_ && !failed_before && !frame.rejected) {
      if (!frame.tolerated) frame.tolerated = std::move(frame.failure);
      frame.failure.reset();
    }
    return {};
  }

 private:
  ExpressionPtr code_;
  bool stops_failure_;
};

/// These give TRUE or FALSE, unless they are voided.
bool is_predicate(const sql::Expr& syntax) {
  return syntax.kind == ExprKind::boolean_literal ||
         (syntax.kind >= ExprKind::equal && syntax.kind <= ExprKind::logical_or);
}

bool may_void_by_itself(const sql::Expr& syntax) {
  switch (syntax.kind) {
    case ExprKind::subscript: return !is_literal(syntax.operands.back());
    case ExprKind::like: return true;
    case ExprKind::logical_not:
    case ExprKind::logical_and:
    case ExprKind::logical_or: return !std::ranges::all_of(syntax.operands, is_predicate);
    case ExprKind::searched_case:
      for (std::size_t i = 0; i + 1 < syntax.operands.size(); i += 2) {
        if (!is_predicate(syntax.operands[i])) return true;
      }
      return false;
    default: return syntax.kind >= ExprKind::negate && syntax.kind <= ExprKind::modulo;
  }
}

/// Most filters cannot be voided, and so need not pay for a boundary.
bool may_void(const sql::Expr& syntax) {
  return may_void_by_itself(syntax) || std::ranges::any_of(syntax.operands, [&](const sql::Expr& operand) {
           return !has_boundary(syntax, operand) && may_void(operand);
         });
}

}  // namespace

bool has_boundary(const sql::Expr& parent, const sql::Expr& operand) {
  if (operand.kind == ExprKind::cast) return true;
  switch (parent.kind) {
    case ExprKind::array:
    case ExprKind::map:
    case ExprKind::structure: return operand.kind != ExprKind::column;
    case ExprKind::call: return operand.kind == ExprKind::call || operand.kind == ExprKind::field;
    default: return false;
  }
}

ExpressionPtr enclose_part(ExpressionPtr code) {
  if (code->constant()) return code;
  return std::make_unique<Boundary>(std::move(code), true);
}

ExpressionPtr enclose_whole(const sql::Expr& syntax, ExpressionPtr code) {
  if (code->constant() || !may_void(syntax)) return code;
  return std::make_unique<Boundary>(std::move(code), false);
}

}  // namespace weir::expr
