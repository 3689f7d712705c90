#include "plan/assignment.hpp"

#include <algorithm>
#include <utility>

#include "expr/coercion.hpp"

namespace weir::plan {
namespace {

bool is_assignable_number(const Type& from, const Type& to) {
  switch (to.kind()) {
    case TypeKind::bigint: return from.is(TypeKind::integer);
    case TypeKind::double_precision: return true;
    default:
      return to.is(TypeKind::decimal) && !from.is(TypeKind::double_precision) && from.scale() <= to.scale();
  }
}

}  // namespace

std::optional<Type> common_type(const Type& a, const Type& b) {
  if (a == b || b.is(TypeKind::null)) return a;
  if (a.is(TypeKind::null)) return b;
  return a.is_numeric() && b.is_numeric() ? std::optional(expr::wider_number(a, b)) : std::nullopt;
}

bool has_null_type(const Type& type) {
  return type.is(TypeKind::null) || std::ranges::any_of(type.fields(), has_null_type, &Field::type);
}

bool is_wider_decimal(const Type& wide, const Type& narrow) {
  return wide.is(TypeKind::decimal) && narrow.is(TypeKind::decimal) && wide.scale() >= narrow.scale() &&
         wide.precision() - wide.scale() >= narrow.precision() - narrow.scale();
}

bool is_assignable(const Type& from, const Type& to) {
  if (from == to || from.is(TypeKind::null)) return true;
  if (from.is_numeric()) return is_assignable_number(from, to);
  if (from.is(TypeKind::string))
    return to.is(TypeKind::date) || to.is(TypeKind::time) || to.is(TypeKind::timestamp) ||
           to.is(TypeKind::bytes);
  if (from.kind() != to.kind() || !from.is_nested()) return false;
  if (!from.is(TypeKind::structure))
    return std::ranges::equal(from.fields(), to.fields(), is_assignable, &Field::type, &Field::type);
  return std::ranges::all_of(from.fields(), [&](const Field& given) {
    const auto wanted = std::ranges::find(to.fields(), given.name, &Field::name);
    return wanted != to.fields().end() && is_assignable(given.type, wanted->type);
  });
}

void convert(expr::Labelled& expression, const Type& type, Span span) {
  if (expression.code->type() == type) return;
  const sql::Expr place{.span = span};
  expr::Operand operand{&place, std::move(expression.code)};
  expr::convert(operand, type);
  expression.code = std::move(operand.code);
}

}  // namespace weir::plan
