#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "expr/nodes.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"

namespace weir::expr {
namespace {

ExpressionPtr make_integer(std::string_view text) {
  const std::optional<std::int64_t> number = parse_integer(text);
  if (!number) return nullptr;
  const TypeKind kind = std::in_range<std::int32_t>(*number) ? TypeKind::integer : TypeKind::bigint;
  return make_constant(Value::of_integer(*number), Type(kind));
}

ExpressionPtr make_decimal(std::string_view text) {
  const std::optional<Decimal> number = Decimal::parse(text);
  if (!number) return nullptr;
  // The zero of 0.05 counts as a digit.
  const int precision = std::min(std::max(number->digits(), number->scale() + 1), limits::decimal_digits);
  return make_constant(Value::of_decimal(&*number), Type::decimal(precision, number->scale()));
}

[[noreturn]] void throw_out_of_range(const sql::Expr& syntax, std::string_view type,
                                     const std::string& hint) {
  throw ScriptError(syntax.span, fmt::format("the number {} does not fit a {}", quote(syntax.text), type),
                    hint);
}

}  // namespace

ExpressionPtr make_literal(const sql::Expr& syntax) {
  switch (syntax.kind) {
    case sql::ExprKind::boolean_literal:
      return make_constant(Value::of_boolean(syntax.text == "TRUE"), Type(TypeKind::boolean));
    case sql::ExprKind::integer_literal:
      if (ExpressionPtr number = make_integer(syntax.text)) return number;
      throw_out_of_range(syntax, "BIGINT", "add .0 to make it a DECIMAL");
    case sql::ExprKind::decimal_literal:
      if (ExpressionPtr number = make_decimal(syntax.text)) return number;
      throw_out_of_range(
          syntax, "DECIMAL",
          fmt::format("a DECIMAL has at most {} digits; add e0 to make it a DOUBLE", limits::decimal_digits));
    case sql::ExprKind::double_literal:
      if (const std::optional<double> number = parse_double(syntax.text)) {
        return make_constant(Value::of_double(*number), Type(TypeKind::double_precision));
      }
      throw_out_of_range(syntax, "DOUBLE", "the largest DOUBLE is 1.7976931348623157e308");
    case sql::ExprKind::string_literal:
      return make_constant(Value::of_text(syntax.text), Type(TypeKind::string));
    default: return make_constant({}, {});
  }
}

ExpressionPtr make_exact_number(std::string_view text) {
  if (ExpressionPtr number = make_integer(text)) return number;
  return make_decimal(text);
}

bool is_literal(const sql::Expr& syntax) { return syntax.kind <= sql::ExprKind::string_literal; }

}  // namespace weir::expr
