#include <fmt/format.h>

#include "expr/conversion.hpp"
#include "expr/nodes.hpp"

namespace weir::expr {
namespace {

class Cast final : public Expression {
 public:
  Cast(Conversion conversion, Operand& operand)
      : Expression(conversion.to()), operand_(operand), conversion_(std::move(conversion)) {}

  Value evaluate(Frame& frame) const override { return conversion_(operand_(frame), frame); }

 private:
  Input operand_;
  Conversion conversion_;
};

ExpressionPtr cast_node(Conversion conversion, Operand& operand) {
  const bool constant = operand.code->constant().has_value();
  ExpressionPtr cast = std::make_unique<Cast>(std::move(conversion), operand);
  return constant ? fold(std::move(cast)) : std::move(cast);
}

std::string hint_for(const Type& from, const Type& to) {
  if (from.is_nested() && from.kind() == to.kind())
    return "each part is cast on its own, and one of them has no such cast";
  if (from.is(TypeKind::boolean)) return "write CASE WHEN ... THEN ... ELSE ... END";
  if (from.is_numeric() && to.is(TypeKind::boolean)) return "write a comparison, such as x <> 0";
  if (from.is(TypeKind::string)) return "text casts to any type but ARRAY, MAP and STRUCT";
  if (from.is(TypeKind::bytes)) return "BYTES cast to no other type";
  if (from.is_numeric()) return "a number casts to another kind of number, or to STRING";
  if (from.is_nested()) return "it casts to STRING, or to its own kind with other parts";
  return "a date or time casts to STRING, a TIMESTAMP to DATE or TIME, and a DATE to TIMESTAMP";
}

}  // namespace

ExpressionPtr make_cast(const sql::Expr& syntax, Operand& operand) {
  if (std::optional<Conversion> conversion = Conversion::between(operand.type(), syntax.type)) {
    return cast_node(std::move(*conversion), operand);
  }
  throw ScriptError(syntax.span,
                    fmt::format("cannot cast {} to {}", operand.type().to_string(), syntax.type.to_string()),
                    hint_for(operand.type(), syntax.type));
}

void convert(Operand& operand, const Type& type) {
  if (operand.type() != type)
    operand.code = cast_node(Conversion::between(operand.type(), type).value(), operand);
}

}  // namespace weir::expr
