#include "formats/avro/sql_types.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "formats/common/field_matching.hpp"

namespace weir::formats::avro {
namespace {

/// As Kafka Connect calls them, but in full where two would be the same.
std::vector<std::string> branch_names(const Node& choice) {
  const auto plain_name = [](const Node* branch) {
    return branch->name.empty() ? name_of(branch->kind) : short_name(branch->name);
  };
  std::map<std::string_view, int> uses;
  for (const Node* branch : choice.branches) ++uses[plain_name(branch)];
  std::vector<std::string> names;
  names.reserve(choice.branches.size());
  for (const Node* branch : choice.branches) {
    const bool clashes = uses[plain_name(branch)] > 1 && !branch->name.empty();
    names.emplace_back(clashes ? std::string_view(branch->name) : plain_name(branch));
  }
  return names;
}

std::size_t count_matches(const Type& structure, const Node& node) {
  return std::ranges::count_if(match_members(structure, node),
                               [](const auto& match) { return match.has_value(); });
}

}  // namespace

std::optional<Type> TypeInference::type_of(const Node& node, std::span<const Node* const> enclosing) {
  open_.assign(enclosing.begin(), enclosing.end());
  return infer(node, 0);
}

std::optional<Type> TypeInference::infer(const Node& node, std::size_t depth) {
  budget_.spend(depth);
  switch (node.kind) {
    case Kind::null: return std::nullopt;
    case Kind::record: return infer_record(node, depth + 1);
    case Kind::choice: return infer_union(node, depth);
    case Kind::array:
    case Kind::map: break;
    default: return scalar_type(node, node.logical);
  }
  if (node.holds_entries() && node.item->is_map_entry) return infer_entries(*node.item, depth + 1);
  const std::optional<Type> item = infer(*node.item, depth + 1);
  if (!item) return std::nullopt;
  return node.is(Kind::array) ? Type::array(*item) : Type::map(Type(TypeKind::string), *item);
}

/// As in ksqlDB, keys of any simple type are read as text.
std::optional<Type> TypeInference::infer_entries(const Node& entry, std::size_t depth) {
  const std::optional<Type> fields = infer_record(entry, depth);
  if (!fields || fields->fields().size() != 2) return std::nullopt;
  const Type& key = fields->fields()[*entry.position_of("key")].type;
  if (key.is_nested() || key.is(TypeKind::bytes)) return Type::array(*fields);
  return Type::map(Type(TypeKind::string), fields->fields()[*entry.position_of("value")].type);
}

std::optional<Type> TypeInference::infer_record(const Node& node, std::size_t depth) {
  if (std::ranges::contains(open_, &node)) return std::nullopt;
  open_.push_back(&node);
  std::vector<Field> fields;
  for (const Member& member : node.fields) {
    if (const std::optional<Type> type = infer(*member.type, depth))
      fields.push_back({.name = member.name, .type = *type});
  }
  open_.pop_back();
  return Type::structure(std::move(fields));
}

std::optional<Type> TypeInference::infer_union(const Node& node, std::size_t depth) {
  if (node.is_optional()) return infer(*node.branches[1 - *node.null_branch()], depth);
  const std::vector<std::string> names = branch_names(node);
  std::vector<Field> fields;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (const std::optional<Type> type = infer(*node.branches[i], depth + 1))
      fields.push_back({.name = names[i], .type = *type});
  }
  if (fields.empty()) return std::nullopt;
  return Type::structure(std::move(fields));
}

Type scalar_type(const Node& node, Logical logical) {
  switch (logical) {
    case Logical::decimal: return Type::decimal(node.precision, node.scale);
    case Logical::uuid: return Type(TypeKind::string);
    case Logical::date: return Type(TypeKind::date);
    case Logical::time: return Type(TypeKind::time);
    case Logical::timestamp: return Type(TypeKind::timestamp);
    case Logical::none: break;
  }
  switch (node.kind) {
    case Kind::boolean: return Type(TypeKind::boolean);
    case Kind::int32: return Type(TypeKind::integer);
    case Kind::int64: return Type(TypeKind::bigint);
    case Kind::float32:
    case Kind::float64: return Type(TypeKind::double_precision);
    case Kind::bytes:
    case Kind::fixed: return Type(TypeKind::bytes);
    default: return Type(TypeKind::string);
  }
}

Logical logical_for(const Node& node, const Type& column) {
  if (node.logical == Logical::decimal || node.logical == Logical::uuid) {
    return column.is(TypeKind::bytes) ? Logical::none : node.logical;
  }
  const bool is_time =
      column.is(TypeKind::date) || column.is(TypeKind::time) || column.is(TypeKind::timestamp);
  return is_time ? node.logical : Logical::none;
}

std::vector<std::string> member_names(const Node& node) {
  std::vector<std::string> names = branch_names(node);
  for (const Member& member : node.fields) names.push_back(member.name);
  return names;
}

Matches match_members(const Type& structure, const Node& node) {
  Matches matches = match_fields(structure.fields(), member_names(node));
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (!matches[i]) matches[i] = node.position_of(without_dots(structure.fields()[i].written_name()));
  }
  return matches;
}

bool has_field_for_each_branch(const Type& type, const Node& choice) {
  if (!type.is(TypeKind::structure) || choice.is_optional()) return false;
  const std::size_t branches = count_matches(type, choice);
  if (branches == 0) return false;
  // A record of the union may have a field that is named like a branch.
  return branches == type.fields().size() || std::ranges::none_of(choice.branches, [&](const Node* branch) {
           return branch->is(Kind::record) && count_matches(type, *branch) >= branches;
         });
}

Type entry_type(const Type& map) {
  return Type::structure(
      {Field{.name = "key", .type = map.key()}, Field{.name = "value", .type = map.element()}});
}

std::string without_dots(std::string name) {
  std::ranges::replace(name, '.', '_');
  return name;
}

}  // namespace weir::formats::avro
