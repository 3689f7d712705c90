#include "formats/thrift/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"

namespace weir::formats::thrift {
namespace {

struct Traits {
  std::string_view name;
  Wire wire;
  TypeKind sql;
};

/// In the order of Kind.
constexpr auto all_traits = std::to_array<Traits>({
    {"bool", Wire::boolean, TypeKind::boolean},
    {"i8", Wire::int8, TypeKind::integer},
    {"i16", Wire::int16, TypeKind::integer},
    {"i32", Wire::int32, TypeKind::integer},
    {"i64", Wire::int64, TypeKind::bigint},
    {"double", Wire::real, TypeKind::double_precision},
    {"string", Wire::string, TypeKind::string},
    {"binary", Wire::string, TypeKind::bytes},
    {"uuid", Wire::uuid, TypeKind::string},
    {"enum", Wire::int32, TypeKind::string},
    {"list", Wire::list, TypeKind::array},
    {"set", Wire::set, TypeKind::array},
    {"map", Wire::map, TypeKind::map},
    {"struct", Wire::structure, TypeKind::structure},
    {"nothing", Wire::stop, TypeKind::null},
});

const Traits& traits_of(Kind kind) { return all_traits[static_cast<std::size_t>(kind)]; }

/// Simple keys are read as text, which every format can hold.
Type map_type(const Type& key, const Type& value) {
  if (!key.is_nested() && !key.is(TypeKind::bytes)) return Type::map(Type(TypeKind::string), value);
  return Type::array(
      Type::structure({Field{.name = "key", .type = key}, Field{.name = "value", .type = value}}));
}

}  // namespace

std::string_view name_of(Kind kind) { return traits_of(kind).name; }
Wire wire_of(Kind kind) { return traits_of(kind).wire; }
std::string_view name_of(Wire wire) { return std::ranges::find(all_traits, wire, &Traits::wire)->name; }

std::vector<std::string> Node::field_names() const {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Member& field : fields) names.push_back(field.name);
  return names;
}

bool Node::holds(std::int64_t number) const {
  if (is(Kind::int8)) return std::in_range<std::int8_t>(number);
  if (is(Kind::int16)) return std::in_range<std::int16_t>(number);
  return is(Kind::int64) || std::in_range<std::int32_t>(number);
}

std::string Node::describe() const {
  if (name.empty()) return std::string(name_of(kind));
  return fmt::format("{} {}", is_union ? "union" : name_of(kind), quote(name));
}

Type scalar_type(const Node& node, const Type& column) {
  if (node.is(Kind::enumeration) && column.is_numeric()) return Type(TypeKind::integer);
  if ((node.is(Kind::string) || node.is(Kind::uuid)) && column.is(TypeKind::bytes)) return column;
  return Type(traits_of(node.kind).sql);
}

bool is_entry_array(const Type& type) {
  if (!type.is(TypeKind::array) || !type.element().is(TypeKind::structure)) return false;
  const auto fields = type.element().fields();
  return fields.size() == 2 && equals_ignoring_case(fields[0].name, "key") &&
         equals_ignoring_case(fields[1].name, "value");
}

std::optional<Type> infer_type(const Node& node, std::vector<const Node*>& enclosing, InferenceBudget& budget,
                               std::size_t depth) {
  budget.spend(depth);
  const auto infer = [&](const Node* part) { return infer_type(*part, enclosing, budget, depth + 1); };
  if (node.item != nullptr) {
    const std::optional<Type> item = infer(node.item);
    if (!item) return std::nullopt;
    if (node.key == nullptr) return Type::array(*item);
    const std::optional<Type> key = infer(node.key);
    return key ? std::optional(map_type(*key, *item)) : std::nullopt;
  }
  if (!node.is(Kind::structure)) return scalar_type(node);
  if (std::ranges::contains(enclosing, &node)) return std::nullopt;

  enclosing.push_back(&node);
  std::vector<Field> fields;
  for (const Member& member : node.fields) {
    if (const std::optional<Type> type = infer(member.type))
      fields.push_back({.name = member.name, .type = *type});
  }
  enclosing.pop_back();
  return Type::structure(std::move(fields));
}

}  // namespace weir::formats::thrift
