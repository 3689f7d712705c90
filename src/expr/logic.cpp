#include <fmt/format.h>

#include <vector>

#include "expr/nodes.hpp"

namespace weir::expr {
namespace {

class IsNull final : public Predicate {
 public:
  explicit IsNull(Operand& operand) : operand_(operand) {}
  Value evaluate(Frame& frame) const override { return Value::of_boolean(operand_(frame).is_null()); }

 private:
  Input operand_;
};

class Not final : public Predicate {
 public:
  explicit Not(Operand& operand) : operand_(operand) {}

  Value evaluate(Frame& frame) const override {
    const Value value = operand_(frame);
    return value.is_null() ? frame.void_out() : Value::of_boolean(!value.as_boolean());
  }

 private:
  Input operand_;
};

/// AND or OR. It stops at the first operand that decides, so that one can guard the next.
class Junction final : public Predicate {
 public:
  Junction(bool deciding, Operands operands) : deciding_(deciding) {
    for (Operand& operand : operands) operands_.emplace_back(operand);
  }

  Value evaluate(Frame& frame) const override {
    Value result = Value::of_boolean(!deciding_);
    for (const Input& operand : operands_) {
      const Value value = operand(frame);
      if (value.is_null()) {
        result = frame.void_out();
      } else if (value.as_boolean() == deciding_) {
        return value;
      }
    }
    return result;
  }

 private:
  bool deciding_;
  std::vector<Input> operands_;
};

}  // namespace

void require_boolean(const Operand& operand, std::string_view place) {
  // What has the type of NULL and is not that constant is a REJECT.
  if (operand.is(TypeKind::boolean) || (operand.is(TypeKind::null) && !operand.code->constant())) return;
  throw ScriptError(operand.span(),
                    fmt::format("{} needs a BOOLEAN, found {}", place, operand.type().to_string()),
                    operand.is(TypeKind::null) ? "give the NULL a type: CAST(NULL AS BOOLEAN)"
                                               : "compare it with something, or test it with IS NOT NULL");
}

ExpressionPtr make_is_null(Operand& operand) { return std::make_unique<IsNull>(operand); }

ExpressionPtr make_not(Operand& operand) {
  require_boolean(operand, "NOT");
  return std::make_unique<Not>(operand);
}

ExpressionPtr make_junction(const sql::Expr& syntax, Operands operands) {
  const bool is_or = syntax.kind == sql::ExprKind::logical_or;
  for (const Operand& operand : operands) require_boolean(operand, is_or ? "OR" : "AND");
  return std::make_unique<Junction>(is_or, operands);
}

}  // namespace weir::expr
