#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "expr/coercion.hpp"
#include "expr/conversion.hpp"

namespace weir::expr {
namespace {

using sql::ExprKind;

bool is_written_as_text(const Type& type) {
  return type.is(TypeKind::bytes) || type.is(TypeKind::date) || type.is(TypeKind::time) ||
         type.is(TypeKind::timestamp);
}

std::optional<Type> with_text(const Type& common, const sql::Expr& literal) {
  if (common.is_nested()) return std::nullopt;
  if (common.is_numeric()) {
    const ExpressionPtr number = make_exact_number(trim(literal.text));
    if (!number) throw_unreadable(literal, common);
    return wider_number(common, number->type());
  }
  Operand text{&literal, make_literal(literal)};
  convert(text, common);
  if (common.is(TypeKind::boolean) ? !parse_boolean(literal.text) : !text.code->constant())
    throw_unreadable(literal, common);
  return common;
}

/// `syntax` is what gives the value, or null where that is not known, as inside a column.
std::optional<Type> join(const Type& common, const Type& type, const sql::Expr* syntax);

/// Joins the parts of an ARRAY or a MAP: every `stride`th operand from `first`, if it is a constructor.
std::optional<Type> join_parts(Type common, const Type& type, const sql::Expr* constructor, std::size_t first,
                               std::size_t stride) {
  if (constructor == nullptr) return join(common, type, nullptr);
  for (std::size_t i = first; i < constructor->operands.size(); i += stride) {
    std::optional<Type> joined = join(common, type, &constructor->operands[i]);
    if (!joined) return std::nullopt;
    common = std::move(*joined);
  }
  return common;
}

/// All fields of both. As in ksqlDB, those of the later struct come first.
std::optional<Type> join_fields(const Type& common, const Type& type, const sql::Expr* constructor) {
  std::map<std::string_view, const sql::Expr*> values;
  for (std::size_t i = 0; constructor != nullptr && i < constructor->operands.size(); ++i)
    values.emplace(constructor->type.fields()[i].name, &constructor->operands[i]);
  std::map<std::string_view, const Field*> unmatched;
  for (const Field& field : common.fields()) unmatched.emplace(field.name, &field);

  std::vector<Field> fields;
  for (const Field& field : type.fields()) {
    const auto value = values.find(field.name);
    // The type may be wider than the constructor, if that lies in a list of its own.
    if (constructor != nullptr && value == values.end()) continue;
    const auto match = unmatched.extract(field.name);
    fields.push_back(match.empty() ? field : *match.mapped());
    if (match.empty()) continue;
    std::optional<Type> joined =
        join(fields.back().type, field.type, value == values.end() ? nullptr : value->second);
    if (!joined) return std::nullopt;
    fields.back().type = std::move(*joined);
  }
  for (const Field& field : common.fields()) {
    if (unmatched.contains(field.name)) fields.push_back(field);
  }
  if (fields.size() > limits::struct_fields) return std::nullopt;
  return Type::structure(std::move(fields));
}

std::optional<Type> join_nested(const Type& common, const Type& type, const sql::Expr* syntax) {
  const bool is_constructor =
      syntax != nullptr && (syntax->kind == ExprKind::array || syntax->kind == ExprKind::map ||
                            syntax->kind == ExprKind::structure);
  const sql::Expr* constructor = is_constructor ? syntax : nullptr;
  if (type.is(TypeKind::structure)) return join_fields(common, type, constructor);
  if (type.is(TypeKind::array)) {
    return join_parts(common.element(), type.element(), constructor, 0, 1).transform(Type::array);
  }
  if (type.key().is_nested() && type.key() != common.key()) return std::nullopt;
  std::optional<Type> key = join_parts(common.key(), type.key(), constructor, 0, 2);
  std::optional<Type> value = join_parts(common.element(), type.element(), constructor, 1, 2);
  if (!key || !value) return std::nullopt;
  return Type::map(std::move(*key), std::move(*value));
}

std::optional<Type> join_literal(const Type& common, const sql::Expr& literal) {
  if (literal.kind == ExprKind::string_literal) return with_text(common, literal);
  if (common.is(TypeKind::string)) return common;
  return join(common, make_literal(literal)->type(), nullptr);
}

std::optional<Type> join(const Type& common, const Type& type, const sql::Expr* syntax) {
  if (common.is(TypeKind::null)) return type;
  if (type.is(TypeKind::null) || type == common) return common;
  if (syntax != nullptr && is_literal(*syntax)) return join_literal(common, *syntax);
  if (common.is_numeric() && type.is_numeric()) return wider_number(common, type);
  if (type.is(TypeKind::string) && is_written_as_text(common)) return common;
  if (common.is(TypeKind::string) && is_written_as_text(type)) return type;
  if (common.is_nested() && common.kind() == type.kind()) return join_nested(common, type, syntax);
  return std::nullopt;
}

}  // namespace

Type wider_number(const Type& a, const Type& b) {
  const auto either_is = [&](TypeKind kind) { return a.is(kind) || b.is(kind); };
  if (either_is(TypeKind::double_precision)) return Type(TypeKind::double_precision);
  if (!either_is(TypeKind::decimal)) return a.is(TypeKind::bigint) ? a : b;
  const Type left = as_decimal(a);
  const Type right = as_decimal(b);
  const int whole = std::max(left.precision() - left.scale(), right.precision() - right.scale());
  const int scale = std::max(left.scale(), right.scale());
  return Type::decimal(std::min(whole + scale, limits::decimal_digits), scale);
}

Type as_decimal(const Type& type) {
  if (type.is(TypeKind::decimal)) return type;
  return Type::decimal(type.is(TypeKind::integer) ? 10 : 19, 0);
}

std::optional<Type> common_type(const Type& earlier, const Operand& item) {
  std::optional<Type> common = join(earlier, item.type(), item.syntax);
  if (common && !Conversion::between(item.type(), *common)) return std::nullopt;
  return common;
}

}  // namespace weir::expr
