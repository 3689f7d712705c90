#include "expr/expression.hpp"

#include "expr/column.hpp"
#include "types/decimal.hpp"

namespace weir::expr {
namespace {

class Column final : public Expression {
 public:
  Column(std::size_t index, Type type) : Expression(std::move(type)), index_(index) {}
  Value evaluate(Frame& frame) const override { return frame.row->columns[index_]; }
  [[nodiscard]] std::size_t index() const { return index_; }

 private:
  std::size_t index_;
};

/// Keeps its own copy of a scalar.
class Constant final : public Expression {
 public:
  Constant(Value value, const Type& type) : Expression(type), value_(value) {
    if (value.is_null()) return;
    if (type.is(TypeKind::decimal)) {
      decimal_ = value.as_decimal();
      value_ = Value::of_decimal(&decimal_);
    } else if (type.is(TypeKind::string) || type.is(TypeKind::bytes)) {
      text_ = value.as_text();
      value_ = Value::of_text(text_);
    }
  }

  Value evaluate(Frame& /*frame*/) const override { return value_; }
  [[nodiscard]] std::optional<Value> constant() const override { return value_; }

 private:
  Value value_;
  Decimal decimal_;
  std::string text_;
};

}  // namespace

ExpressionPtr make_column(std::size_t index, Type type) {
  return std::make_unique<Column>(index, std::move(type));
}

std::optional<std::size_t> copied_column(const Expression& expression) {
  const auto* column = dynamic_cast<const Column*>(&expression);
  return column == nullptr ? std::nullopt : std::optional(column->index());
}

ExpressionPtr make_constant(Value value, const Type& type) { return std::make_unique<Constant>(value, type); }

ExpressionPtr fold(ExpressionPtr expression) {
  Arena arena;
  Frame frame{.arena = arena};
  const Value value = expression->evaluate(frame);
  if (frame.failure || frame.tolerated || frame.voided) return expression;
  if (expression->type().is_nested() && !value.is_null()) return expression;
  return make_constant(value, expression->type());
}

}  // namespace weir::expr
