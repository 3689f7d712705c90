#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "expr/comparer.hpp"
#include "expr/nodes.hpp"

namespace weir::expr {
namespace {

class StructField final : public Expression {
 public:
  StructField(Operand& structure, std::size_t index)
      : Expression(structure.type().fields()[index].type), structure_(structure), index_(index) {}

  Value evaluate(Frame& frame) const override {
    const Value structure = structure_(frame);
    return structure.is_null() ? structure : structure.as_items()[index_];
  }

 private:
  Input structure_;
  std::size_t index_;
};

class ArrayElement final : public Expression {
 public:
  ArrayElement(Operand& array, Operand& position)
      : Expression(array.type().element()), array_(array), position_(position) {}

  Value evaluate(Frame& frame) const override {
    const Value array = array_(frame);
    if (array.is_null()) return {};
    const Value position = position_(frame);
    if (position.is_null()) return frame.void_out();
    const std::span<const Value> items = array.as_items();
    const std::int64_t index = position.as_integer() + (position.as_integer() < 0 ? std::ssize(items) : -1);
    return index >= 0 && index < std::ssize(items) ? items[index] : Value();
  }

 private:
  Input array_;
  Input position_;
};

class MapValue final : public Expression {
 public:
  MapValue(Operand& map, Operand& key, Comparer comparer)
      : Expression(map.type().element()), map_(map), key_(key), comparer_(std::move(comparer)) {}

  Value evaluate(Frame& frame) const override {
    const Value map = map_(frame);
    if (map.is_null()) return {};
    const Value key = key_(frame);
    const std::span<const Value> items = map.as_items();
    for (std::size_t i = 0; i < items.size(); i += 2) {
      if (comparer_.same(items[i], key, frame.arena)) return items[i + 1];
    }
    return {};
  }

 private:
  Input map_;
  Input key_;
  Comparer comparer_;
};

std::string hint_for_field(const std::string& name, const Type& structure) {
  constexpr std::size_t longest_type = 200;
  std::vector<std::string> names;
  for (const Field& field : structure.fields()) {
    if (equals_ignoring_case(field.name, name))
      return "letter case matters here; write " + spell_name(field.name);
    names.push_back(field.name);
  }
  const std::string guess = suggest(name, names);
  return guess.empty() ? "it is a " + printable(structure.to_string(), longest_type) : guess;
}

std::string hint_for_access(const Operand& operand) {
  switch (operand.type().kind()) {
    case TypeKind::array: return "read an element with [1], or the last with [-1]";
    case TypeKind::map: return "read a map's value with ['key']";
    case TypeKind::structure: return "read a struct's field with ->name";
    default: return "-> reads a STRUCT, and [...] an ARRAY or a MAP";
  }
}

}  // namespace

ExpressionPtr make_field(const sql::Expr& syntax, Operand& structure) {
  if (!structure.is(TypeKind::structure)) {
    throw ScriptError(syntax.span, "-> needs a STRUCT, found " + structure.type().to_string(),
                      hint_for_access(structure));
  }
  const std::span<const Field> fields = structure.type().fields();
  const auto field = std::ranges::find(fields, syntax.text, &Field::name);
  if (field == fields.end()) {
    throw ScriptError(syntax.span, "the struct has no field " + quote(syntax.text),
                      hint_for_field(syntax.text, structure.type()));
  }
  return std::make_unique<StructField>(structure, field - fields.begin());
}

ExpressionPtr make_subscript(Operand& container, Operand& index) {
  if (container.is(TypeKind::array)) {
    if (index.is(TypeKind::integer) || index.is(TypeKind::bigint))
      return std::make_unique<ArrayElement>(container, index);
    throw ScriptError(index.span(), "a position in an array is an INT, found " + index.type().to_string(),
                      hint_for_access(container));
  }
  if (!container.is(TypeKind::map)) {
    throw ScriptError(container.span(),
                      "[...] needs an ARRAY or a MAP, found " + container.type().to_string(),
                      hint_for_access(container));
  }
  const Type& key = container.type().key();
  if (std::optional<Comparer> comparer = Comparer::between(key, index.type())) {
    return std::make_unique<MapValue>(container, index, std::move(*comparer));
  }
  throw ScriptError(
      index.span(),
      fmt::format("this map's keys are {}, found {}", key.to_string(), index.type().to_string()),
      fmt::format("write CAST(... AS {})", key.to_string()));
}

}  // namespace weir::expr
