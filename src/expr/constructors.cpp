#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "expr/coercion.hpp"
#include "expr/conversion.hpp"
#include "expr/nodes.hpp"
#include "sql/macros.hpp"

namespace weir::expr {
namespace {

/// Views and lambdas let each constructor double the type of the one before.
constexpr std::size_t built_type_bytes = limits::mib;

/// An ARRAY, a MAP or a STRUCT: all three are a list of items.
class Constructor final : public Expression {
 public:
  Constructor(Type type, Operands operands, bool may_repeat_keys)
      : Expression(std::move(type)), may_repeat_keys_(may_repeat_keys) {
    for (Operand& operand : operands) {
      const std::optional<Value> value = operand.code->constant();
      const bool is_key = this->type().is(TypeKind::map) && items_.size() % 2 == 0;
      if (value && !(is_key && value->is_null())) constants_.push_back(*value);
      items_.emplace_back(operand);
    }
  }

  [[nodiscard]] std::optional<Value> constant() const override {
    if (constants_.size() < items_.size()) return std::nullopt;
    return Value::of_items(constants_);
  }

  Value evaluate(Frame& frame) const override {
    if (constants_.size() == items_.size()) return Value::of_items(constants_);
    const std::span<Value> items = frame.arena.array<Value>(items_.size());
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = items_[i](frame);
    if (type().is(TypeKind::map) && !name_null_keys(items)) return frame.fail("a key of the map is NULL");
    if (may_repeat_keys_) return Value::of_items(distinct_entries(items, type().key(), frame.arena));
    return Value::of_items(items);
  }

 private:
  /// No map has a NULL key. ksqlDB's may, and it writes one as "null".
  [[nodiscard]] bool name_null_keys(std::span<Value> items) const {
    for (std::size_t i = 0; i < items.size(); i += 2) {
      if (!items[i].is_null()) continue;
      if (!type().key().is(TypeKind::string)) return false;
      items[i] = Value::of_text("null");
    }
    return true;
  }

  std::vector<Input> items_;
  std::vector<Value> constants_;
  bool may_repeat_keys_;
};

/// Adds a part's type to those of the parts before it.
void count_part(std::size_t& bytes, const Type& part, const sql::Expr& syntax) {
  const sql::TypeExtent extent = sql::extent_of(part);
  bytes += extent.bytes;
  if (extent.depth < limits::sql_depth && bytes <= built_type_bytes) return;
  throw ScriptError(syntax.span,
                    fmt::format("the type of this value is more than {} levels deep or {} long",
                                limits::sql_depth, describe_bytes(built_type_bytes)),
                    "put fewer values inside one another");
}

[[noreturn]] void throw_mismatch(const Operand& item, const Type& earlier, std::string_view part) {
  constexpr std::size_t longest_type = 200;
  const std::string wanted = printable(earlier.to_string(), longest_type);
  throw ScriptError(item.span(),
                    fmt::format("this {} is {}, but an earlier one is {}", part,
                                printable(item.type().to_string(), longest_type), wanted),
                    fmt::format("give all {}s one type, for example with CAST(... AS {})", part, wanted));
}

/// Converts every `stride`th operand from `first` to the type that holds them all, and gives that type.
Type unify(const sql::Expr& syntax, Operands operands, std::size_t first, std::size_t stride,
           std::string_view part) {
  Type common;
  for (std::size_t i = first; i < operands.size(); i += stride) {
    std::optional<Type> wider = common_type(common, operands[i]);
    if (!wider) throw_mismatch(operands[i], common, part);
    common = std::move(*wider);
  }
  if (common.is(TypeKind::null)) {
    throw ScriptError(syntax.span, fmt::format("every {} here is NULL, so they have no type", part),
                      "give one of them a type, as in CAST(NULL AS STRING)");
  }
  std::size_t bytes = 0;
  count_part(bytes, common, syntax);
  for (std::size_t i = first; i < operands.size(); i += stride) {
    Operand& item = operands[i];
    if (!Conversion::between(item.type(), common)) throw_mismatch(item, common, part);
    convert(item, common);
    if (is_literal(*item.syntax) && !item.code->constant()) throw_unreadable(*item.syntax, common);
  }
  return common;
}

/// False if only the rows can tell. Throws if two keys are the same constant.
bool has_distinct_keys(const sql::Expr& syntax, Operands operands, const Type& key) {
  std::vector<Value> items(operands.size());
  for (std::size_t i = 0; i < operands.size(); i += 2) {
    const std::optional<Value> constant = operands[i].code->constant();
    if (!constant || constant->is_null()) return operands.size() == 2;
    items[i] = *constant;
  }
  Arena arena;
  if (distinct_entries(items, key, arena).size() == items.size()) return true;
  throw ScriptError(syntax.span, "this MAP has the same key twice", "remove one of the entries");
}

}  // namespace

ExpressionPtr make_array(const sql::Expr& syntax, Operands operands) {
  if (operands.empty()) {
    throw ScriptError(syntax.span, "ARRAY[] has no elements, so it has no type",
                      "for an empty array, write ARRAY_REMOVE(ARRAY[0], 0)");
  }
  Type element = unify(syntax, operands, 0, 1, "element");
  return std::make_unique<Constructor>(Type::array(std::move(element)), operands, false);
}

ExpressionPtr make_map(const sql::Expr& syntax, Operands operands) {
  if (operands.empty()) {
    throw ScriptError(syntax.span, "MAP() has no entries, so it has no type",
                      "for an empty map, write FILTER(MAP('' := 0), (k, v) => FALSE)");
  }
  Type key = unify(syntax, operands, 0, 2, "key");
  if (key.is_nested()) {
    throw ScriptError(operands[0].span(), "a map's key cannot be an ARRAY, a MAP or a STRUCT",
                      "make it text with CAST(... AS STRING)");
  }
  Type value = unify(syntax, operands, 1, 2, "value");
  const bool may_repeat_keys = !has_distinct_keys(syntax, operands, key);
  return std::make_unique<Constructor>(Type::map(std::move(key), std::move(value)), operands,
                                       may_repeat_keys);
}

ExpressionPtr make_struct(const sql::Expr& syntax, Operands operands) {
  std::vector<Field> fields(syntax.type.fields().begin(), syntax.type.fields().end());
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (operands[i].is(TypeKind::null)) {
      throw ScriptError(operands[i].span(),
                        fmt::format("the field {} is NULL, so it has no type", quote(fields[i].name)),
                        "give it one, as in CAST(NULL AS STRING)");
    }
    fields[i].type = operands[i].type();
    count_part(bytes, fields[i].type, syntax);
  }
  return std::make_unique<Constructor>(Type::structure(std::move(fields)), operands, false);
}

}  // namespace weir::expr
