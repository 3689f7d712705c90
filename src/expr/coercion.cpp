#include "expr/coercion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "expr/conversion.hpp"

namespace weir::expr {
namespace {

bool is_temporal(const Operand& operand) {
  return operand.is(TypeKind::date) || operand.is(TypeKind::time) || operand.is(TypeKind::timestamp);
}

/// These are BIGINT, and yet ksqlDB compares them with a literal timestamp.
bool is_time_column(const Operand& operand) {
  const sql::Expr& syntax = *operand.syntax;
  return syntax.kind == sql::ExprKind::column && operand.is(TypeKind::bigint) &&
         (syntax.text == "ROWTIME" || syntax.text == "WINDOWSTART" || syntax.text == "WINDOWEND");
}

bool is_string_literal(const Operand& operand) {
  return operand.syntax->kind == sql::ExprKind::string_literal && operand.is(TypeKind::string);
}

void read_as(Operand& text, const Type& type) {
  const bool literal = is_string_literal(text);
  convert(text, type);
  if (literal && !text.code->constant()) throw_unreadable(*text.syntax, type);
}

std::string hint_for(const Operand& a, const Operand& b) {
  if (a.is(TypeKind::null) || b.is(TypeKind::null)) return "test for NULL with IS NULL or IS NOT NULL";
  const Operand& text = a.is(TypeKind::string) ? a : b;
  const Operand& other = a.is(TypeKind::string) ? b : a;
  if (text.is(TypeKind::string) && Conversion::between(text.type(), other.type())) {
    const std::string cast = fmt::format("convert the text with CAST(... AS {})", other.type().to_string());
    return is_string_literal(text) && !other.is(TypeKind::bytes) ? "remove the quotes, or " + cast : cast;
  }
  if (is_temporal(a) != is_temporal(b))
    return "a date or time compares with text, such as '2026-01-31T10:30:00'";
  return "give both sides one type with CAST";
}

}  // namespace

void throw_unreadable(const sql::Expr& literal, const Type& type) {
  std::string example = "a number, or cast the other side with CAST(... AS STRING)";
  if (type.is(TypeKind::boolean)) example = "TRUE or FALSE";
  if (type.is(TypeKind::bytes)) example = "it in Base64";
  if (type.is(TypeKind::date)) example = "it as '2026-01-31'";
  if (type.is(TypeKind::time)) example = "it as '10:30:00'";
  if (type.is(TypeKind::timestamp))
    example = "it as '2026-01-31T10:30:00.000Z'; the later parts are optional";
  throw ScriptError(literal.span, fmt::format("cannot read {} as {}", quote(literal.text), type.to_string()),
                    "write " + example);
}

void read_text_as_time(const Operand& subject, Operand& text) {
  if (!text.is(TypeKind::string)) return;
  if (is_temporal(subject)) {
    read_as(text, subject.type());
  } else if (is_time_column(subject) && is_string_literal(text)) {
    read_as(text, Type(TypeKind::timestamp));
    text.code = make_constant(*text.code->constant(), subject.type());
  }
}

Comparer align(const Operand& subject, Operand& other) {
  read_text_as_time(subject, other);
  if (subject.is(TypeKind::double_precision) && other.type().is_numeric()) convert(other, subject.type());
  if (std::optional<Comparer> comparer = Comparer::between(subject.type(), other.type()))
    return std::move(*comparer);
  throw ScriptError(
      {std::min(subject.span().begin, other.span().begin), std::max(subject.span().end, other.span().end)},
      fmt::format("cannot compare {} with {}", subject.type().to_string(), other.type().to_string()),
      hint_for(subject, other));
}

Comparer align_list_item(const Operand& subject, Operand& item) {
  if (item.is(TypeKind::null) || (subject.is(TypeKind::string) && is_literal(*item.syntax))) {
    convert(item, subject.type());
  } else if (is_string_literal(item) && subject.type().is_numeric() && !is_time_column(subject)) {
    item.code = make_exact_number(trim(item.syntax->text));
    if (!item.code) throw_unreadable(*item.syntax, subject.type());
  } else if (is_string_literal(item) && subject.is(TypeKind::boolean)) {
    const std::optional<bool> truth = parse_boolean(item.syntax->text);
    if (!truth) throw_unreadable(*item.syntax, subject.type());
    item.code = make_constant(Value::of_boolean(*truth), subject.type());
  } else if (is_string_literal(item) && subject.is(TypeKind::bytes)) {
    read_as(item, subject.type());
  } else if (subject.type().is_nested() && !Comparer::between(subject.type(), item.type())) {
    if (const std::optional<Type> common = common_type(subject.type(), item)) convert(item, *common);
  }
  return align(subject, item);
}

void require_order(const Operand& operand, Span span) {
  if (!operand.type().is_nested() && !operand.is(TypeKind::boolean)) return;
  throw ScriptError(span, fmt::format("cannot compare {} values by order", operand.type().to_string()),
                    "they compare only with =, <>, IN and IS DISTINCT FROM");
}

}  // namespace weir::expr
