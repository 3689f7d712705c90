#include "infer/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "infer/declaration.hpp"
#include "infer/limits.hpp"
#include "types/temporal.hpp"

namespace weir::infer {
namespace {

using json::Kind;

constexpr std::size_t date_length = std::string_view("2026-01-31").size();
constexpr std::size_t shortest_timestamp = std::string_view("2026-01-31T10:00").size();

void merge(Shape& into, Shape from);

void merge_single(std::vector<Shape>& into, std::vector<Shape> from) {
  if (!from.empty() && into.empty()) into.emplace_back();
  for (Shape& shape : from) merge(into.front(), std::move(shape));
}

void make_map(Shape& shape) {
  if (shape.entry.empty()) shape.entry.emplace_back();
  merge_single(shape.entry, std::exchange(shape.members, {}));
  shape.positions.clear();
}

void merge(Shape& into, Shape from) {
  for (std::size_t i = 0; i < into.kinds.size(); ++i) {
    if (into.kinds[i].count == 0) into.kinds[i].first_line = from.kinds[i].first_line;
    into.kinds[i].count += from.kinds[i].count;
  }
  into.numbers.add(from.numbers);
  into.all_dates = into.all_dates && from.all_dates;
  into.all_timestamps = into.all_timestamps && from.all_timestamps;
  into.is_too_deep = into.is_too_deep || from.is_too_deep;
  into.holders += from.holders;
  for (Shape& member : from.members) {
    const auto [known, is_new] = into.positions.emplace(member.name, into.members.size());
    if (is_new) into.members.push_back({.name = member.name});
    merge(into.members[known->second], std::move(member));
  }
  merge_single(into.element, std::move(from.element));
  merge_single(into.entry, std::move(from.entry));
  if (!into.entry.empty()) make_map(into);
}

std::size_t count_shapes(const Shape& shape) {
  std::size_t count = 1;
  for (const std::vector<Shape>* inner : {&shape.members, &shape.element, &shape.entry}) {
    for (const Shape& child : *inner) count += count_shapes(child);
  }
  return count;
}

/// Many keys of which an object has few, or keys that are all numbers, dates or the like.
bool has_data_for_keys(const Shape& shape) {
  constexpr std::size_t many = 100;
  constexpr std::size_t several = 10;
  constexpr std::uint64_t rarity = 10;
  const std::size_t keys = shape.members.size();
  std::uint64_t uses = 0;
  for (const Shape& member : shape.members) uses += member.holders;
  if (keys > max_struct_fields || (keys >= many && uses * rarity < keys * shape.of(Kind::object).count))
    return true;
  const auto is_numbered = [](const Shape& member) {
    return !member.name.empty() && is_digit(member.name[0]);
  };
  return keys >= several && std::ranges::all_of(shape.members, is_numbered);
}

void settle_within(Shape& shape) {
  for (std::vector<Shape>* inner : {&shape.members, &shape.element, &shape.entry}) {
    for (Shape& child : *inner) {
      if (has_data_for_keys(child) || !std::ranges::all_of(child.members, can_be_declared, &Shape::name))
        make_map(child);
      settle_within(child);
    }
  }
}

}  // namespace

void Shape::see(Kind kind, std::string_view text, std::int64_t line) {
  Sightings& sightings = kinds[static_cast<std::size_t>(kind)];
  if (sightings.count++ == 0) sightings.first_line = line;
  if (kind == Kind::number) numbers.add(text);
  if (kind != Kind::string) return;
  all_dates = all_dates && text.size() == date_length && temporal::parse_date(text);
  all_timestamps = all_timestamps && text.size() >= shortest_timestamp && temporal::parse_timestamp(text);
}

std::uint64_t Shape::values() const {
  std::uint64_t count = 0;
  for (const Sightings& sightings : kinds) count += sightings.count;
  return count - of(Kind::null).count;
}

Kind Shape::sole_kind() const {
  const std::uint64_t all = values();
  for (const Kind kind : {Kind::string, Kind::number, Kind::object, Kind::array, Kind::boolean}) {
    if (of(kind).count > 0) return of(kind).count == all && !is_too_deep ? kind : Kind::null;
  }
  return Kind::null;
}

Type Shape::type(Times times) const {
  const Type text(TypeKind::string);
  switch (sole_kind()) {
    case Kind::null: break;
    case Kind::boolean: return Type(TypeKind::boolean);
    case Kind::number: return numbers.type();
    case Kind::string:
      if (times == Times::as_text || (!all_dates && !all_timestamps)) break;
      return Type(all_dates ? TypeKind::date : TypeKind::timestamp);
    case Kind::array: return Type::array(element.empty() ? text : element.front().type(times));
    case Kind::object:
      if (!members.empty()) return Type::structure(fields(times));
      return Type::map(text, entry.empty() ? text : entry.front().type(times));
  }
  return Type(TypeKind::string);
}

std::vector<Field> Shape::fields(Times times) const {
  // A field that is named in upper case also takes the values of its other spellings.
  std::map<std::string, Shape> widened;
  for (const Shape& member : members) {
    const auto upper = positions.find(to_upper(member.name));
    if (upper == positions.end() || upper->first == member.name) continue;
    merge(widened.try_emplace(upper->first, members[upper->second]).first->second, member);
  }
  std::vector<Field> result;
  result.reserve(members.size());
  for (const Shape& member : members) {
    const auto wide = widened.find(member.name);
    result.push_back(
        {.name = member.name, .type = (wide == widened.end() ? member : wide->second).type(times)});
  }
  return result;
}

std::string Shape::doubt() const {
  if (values() == 0) return "it has no value in the sample";
  if (sole_kind() == Kind::number && numbers.type().is(TypeKind::string))
    return "its numbers are too long for a DECIMAL";
  if (sole_kind() != Kind::null) return {};
  constexpr std::array<std::string_view, 6> nouns = {"", "boolean", "number", "string", "array", "object"};
  std::string list;
  for (std::size_t i = 1; i < kinds.size(); ++i) {
    if (kinds[i].count == 0) continue;
    list += (list.empty() ? "it has " : " and ") + count_of(kinds[i].count, nouns[i]);
    if (kinds[i].first_line > 0)
      list += fmt::format(" ({}line {})", kinds[i].count > 1 ? "from " : "", kinds[i].first_line);
  }
  return list;
}

void ShapeLearner::settle() { settle_within(root_); }

void ShapeLearner::add(Shape& shape, json::Value value, std::int64_t line, std::size_t depth) {
  const bool is_nested = value.is(Kind::array) || value.is(Kind::object);
  shape.see(value.kind(), is_nested ? std::string_view() : value.text(), line);
  if (!is_nested) return;
  if (depth == max_depth) {
    shape.is_too_deep = true;
  } else if (value.is(Kind::object)) {
    add_members(shape, value, line, depth);
  } else {
    for (const json::Value element : value.elements())
      add(shape.element.empty() ? append_to(shape.element) : shape.element.front(), element, line, depth + 1);
  }
}

void ShapeLearner::add_members(Shape& shape, json::Value object, std::int64_t line, std::size_t depth) {
  const std::uint64_t holder = shape.of(Kind::object).count;
  std::size_t next = 0;
  for (const json::Member member : object.members()) {
    Shape& inner = member_of(shape, member.name, next, depth);
    if (std::exchange(inner.last_holder, holder) != holder) ++inner.holders;
    add(inner, member.value, line, depth + 1);
  }
}

Shape& ShapeLearner::member_of(Shape& object, std::string_view name, std::size_t& next, std::size_t depth) {
  if (!object.entry.empty()) return object.entry.front();
  if (next < object.members.size() && object.members[next].name == name) return object.members[next++];
  if (const auto known = object.positions.find(name); known != object.positions.end()) {
    next = known->second + 1;
    return object.members[known->second];
  }
  if (object.members.size() >= (depth == 0 ? max_json_columns : max_struct_fields)) {
    shapes_ -= count_shapes(object);
    make_map(object);
    shapes_ += count_shapes(object);
    return object.entry.front();
  }
  object.positions.emplace(name, object.members.size());
  Shape& added = append_to(object.members);
  added.name = name;
  return added;
}

Shape& ShapeLearner::append_to(std::vector<Shape>& shapes) {
  if (++shapes_ > max_fields) {
    throw RunError(
        fmt::format("the rows have more distinct fields than the limit of {}", with_commas(max_fields)),
        "take fewer rows with --sample, or declare the columns in a script");
  }
  return shapes.emplace_back();
}

}  // namespace weir::infer
