#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/limits.hpp"
#include "expr/coercion.hpp"
#include "expr/nodes.hpp"
#include "expr/value_text.hpp"
#include "types/decimal.hpp"

namespace weir::expr {
namespace {

using sql::ExprKind;

std::string_view symbol_of(ExprKind operation) {
  switch (operation) {
    case ExprKind::add:
    case ExprKind::unary_plus: return "+";
    case ExprKind::multiply: return "*";
    case ExprKind::divide: return "/";
    case ExprKind::modulo: return "%";
    default: return "-";
  }
}

bool divides(ExprKind operation) { return operation == ExprKind::divide || operation == ExprKind::modulo; }

/// Wraps around as Java does. Unsigned arithmetic is the kind for which C++ defines that.
Value wrapped(std::uint64_t bits, const Type& type) {
  return Value::of_integer(type.is(TypeKind::integer) ? static_cast<std::int32_t>(bits)
                                                      : static_cast<std::int64_t>(bits));
}

class Sign final : public Expression {
 public:
  Sign(bool negates, Operand& operand) : Expression(operand.type()), negates_(negates), operand_(operand) {}

  Value evaluate(Frame& frame) const override {
    const Value value = operand_(frame);
    if (value.is_null()) return frame.void_out();
    if (!negates_) return value;
    switch (type().kind()) {
      case TypeKind::double_precision: return Value::of_double(-value.as_double());
      case TypeKind::decimal: return value.as_decimal().negated().stored_in(frame.arena);
      default: return wrapped(0 - static_cast<std::uint64_t>(value.as_integer()), type());
    }
  }

 private:
  bool negates_;
  Input operand_;
};

/// Both operands are held as the result is: as integers, doubles or decimals, which `held` names.
template <TypeKind held>
class Arithmetic final : public Expression {
 public:
  Arithmetic(ExprKind operation, Type type, Operand& left, Operand& right)
      : Expression(std::move(type)), operation_(operation), left_(left), right_(right) {}

  Value evaluate(Frame& frame) const override {
    const Value left = left_(frame);
    const Value right = right_(frame);
    if (left.is_null() || right.is_null()) return frame.void_out();
    return apply(left, right, frame);
  }

 private:
  Value apply(Value left, Value right, Frame& frame) const;

  [[nodiscard]] std::string spelled(Value left, Value right) const {
    return fmt::format("{} {} {}", describe(left, type()), symbol_of(operation_), describe(right, type()));
  }
  Value division_by_zero(Value left, Value right, Frame& frame) const {
    return frame.fail("division by zero: " + spelled(left, right));
  }

  ExprKind operation_;
  Input left_;
  Input right_;
};

template <>
Value Arithmetic<TypeKind::bigint>::apply(Value left, Value right, Frame& frame) const {
  const auto a = static_cast<std::uint64_t>(left.as_integer());
  const auto b = static_cast<std::uint64_t>(right.as_integer());
  switch (operation_) {
    case ExprKind::add: return wrapped(a + b, type());
    case ExprKind::subtract: return wrapped(a - b, type());
    case ExprKind::multiply: return wrapped(a * b, type());
    default: break;
  }
  if (b == 0) return division_by_zero(left, right, frame);
  const bool quotient = operation_ == ExprKind::divide;
  // The lowest BIGINT divided by -1 would trap.
  if (right.as_integer() == -1) return wrapped(quotient ? 0 - a : 0, type());
  return Value::of_integer(quotient ? left.as_integer() / right.as_integer()
                                    : left.as_integer() % right.as_integer());
}

template <>
Value Arithmetic<TypeKind::double_precision>::apply(Value left, Value right, Frame& /*frame*/) const {
  const double a = left.as_double();
  const double b = right.as_double();
  switch (operation_) {
    case ExprKind::add: return Value::of_double(a + b);
    case ExprKind::subtract: return Value::of_double(a - b);
    case ExprKind::multiply: return Value::of_double(a * b);
    case ExprKind::divide: return Value::of_double(a / b);
    default: return Value::of_double(std::fmod(a, b));
  }
}

template <>
Value Arithmetic<TypeKind::decimal>::apply(Value left, Value right, Frame& frame) const {
  const Decimal& a = left.as_decimal();
  const Decimal& b = right.as_decimal();
  const int scale = type().scale();
  std::optional<Decimal> result;
  switch (operation_) {
    case ExprKind::add: result = a.plus(b, scale); break;
    case ExprKind::subtract: result = a.minus(b, scale); break;
    case ExprKind::multiply: result = a.times(b, scale); break;
    case ExprKind::divide: result = a.divided_by(b, scale); break;
    default: result = a.remainder(b, scale); break;
  }
  if (result) return result->stored_in(frame.arena);
  if (divides(operation_) && b.is_zero()) return division_by_zero(left, right, frame);
  return frame.fail(fmt::format("{} has no exact result in {}; cast one side to DOUBLE for a rounded one",
                                spelled(left, right), type().to_string()));
}

Type decimal_result(ExprKind operation, const Type& left, const Type& right) {
  const int left_whole = left.precision() - left.scale();
  const int right_whole = right.precision() - right.scale();
  int whole = std::max(left_whole, right_whole) + 1;
  int scale = std::max(left.scale(), right.scale());
  if (operation == ExprKind::multiply) {
    whole = left_whole + right_whole + 1;
    scale = left.scale() + right.scale();
  } else if (operation == ExprKind::divide) {
    whole = left_whole + right.scale();
    scale = std::max(6, left.scale() + right.precision() + 1);
  } else if (operation == ExprKind::modulo) {
    whole = std::min(left_whole, right_whole);
  }
  // Beyond the limit, the two sides of the point share it. A value that needs more fails.
  constexpr int most = limits::decimal_digits;
  scale = std::min(scale, std::max(most - whole, most / 2));
  return Type::decimal(std::clamp(whole + scale, 1, most), scale);
}

std::string hint_for(const Operand& not_a_number, ExprKind operation) {
  if (not_a_number.is(TypeKind::null)) return "give the NULL a type, as in CAST(NULL AS INT)";
  if (!not_a_number.is(TypeKind::string)) return "arithmetic is for INT, BIGINT, DOUBLE and DECIMAL";
  return operation == ExprKind::add
             ? "to add, CAST(... AS DOUBLE) the text; to join, CAST(... AS STRING) the other side"
             : "make the text a number with CAST(... AS DOUBLE)";
}

}  // namespace

ExpressionPtr make_sign(const sql::Expr& syntax, Operand& operand) {
  if (!operand.type().is_numeric()) {
    throw ScriptError(
        syntax.span, fmt::format("cannot apply {} to {}", symbol_of(syntax.kind), operand.type().to_string()),
        hint_for(operand, syntax.kind));
  }
  return std::make_unique<Sign>(syntax.kind == ExprKind::negate, operand);
}

ExpressionPtr make_arithmetic(const sql::Expr& syntax, Operand& left, Operand& right) {
  if (!left.type().is_numeric() || !right.type().is_numeric()) {
    throw ScriptError(syntax.span,
                      fmt::format("cannot apply {} to {} and {}", symbol_of(syntax.kind),
                                  left.type().to_string(), right.type().to_string()),
                      hint_for(left.type().is_numeric() ? right : left, syntax.kind));
  }
  const auto either_is = [&](TypeKind kind) { return left.is(kind) || right.is(kind); };
  if (either_is(TypeKind::double_precision)) {
    const Type type(TypeKind::double_precision);
    convert(left, type);
    convert(right, type);
    return std::make_unique<Arithmetic<TypeKind::double_precision>>(syntax.kind, type, left, right);
  }
  if (either_is(TypeKind::decimal)) {
    convert(left, as_decimal(left.type()));
    convert(right, as_decimal(right.type()));
    const Type type = decimal_result(syntax.kind, left.type(), right.type());
    return std::make_unique<Arithmetic<TypeKind::decimal>>(syntax.kind, type, left, right);
  }
  const Type type(either_is(TypeKind::bigint) ? TypeKind::bigint : TypeKind::integer);
  return std::make_unique<Arithmetic<TypeKind::bigint>>(syntax.kind, type, left, right);
}

}  // namespace weir::expr
