#include "library/conversion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "types/decimal.hpp"

namespace weir::library {
namespace {

/// No C++ type stands for a TIME, so it goes as its milliseconds.
bool is_whole(const Type& type) {
  return type.is(TypeKind::integer) || type.is(TypeKind::bigint) || type.is(TypeKind::time);
}
bool is_text(const Type& type) { return type.is(TypeKind::string) || type.is(TypeKind::bytes); }

bool can_become(const Type& from, const Type& to) {
  if (is_whole(to)) return is_whole(from);
  return from.kind() == to.kind() || (from.is_numeric() && to.is_numeric()) || (is_text(from) && is_text(to));
}

std::string number_text(Value value, const Type& type) {
  if (is_whole(type)) return std::to_string(value.as_integer());
  if (type.is(TypeKind::double_precision)) return fmt::to_string(value.as_double());
  std::string text;
  value.as_decimal().append_to(text);
  return text;
}

std::string names_of(std::span<const Field> fields) {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields) names.push_back(field.declared_name());
  return printable(fmt::to_string(fmt::join(names, ", ")), 300);
}

}  // namespace

std::optional<std::size_t> find_field(std::span<const Field> fields, std::string_view name) {
  auto found = std::ranges::find(fields, name, &Field::declared_name);
  if (found == fields.end())
    found = std::ranges::find_if(fields,
                                 [&](const Field& field) { return equals_ignoring_case(field.name, name); });
  if (found == fields.end()) return std::nullopt;
  return found - fields.begin();
}

Conversion::Conversion(const Type& program, const Type& topic, Way way, std::string place)
    : from_(way == Way::to_topic ? program : topic),
      to_(way == Way::to_topic ? topic : program),
      place_(std::move(place)) {
  if (!can_become(from_, to_)) {
    throw UsageError(fmt::format("{} is {} in the topic, and {} in the program", place_,
                                 printable(topic.to_string(), 300), printable(program.to_string(), 300)));
  }
  if (program.is(TypeKind::structure)) {
    pair_fields(program, topic, way);
  } else if (program.is_nested()) {
    if (program.is(TypeKind::map)) parts_.emplace_back(program.key(), topic.key(), way, "a key of " + place_);
    parts_.emplace_back(program.element(), topic.element(), way, "an element of " + place_);
  }
}

void Conversion::pair_fields(const Type& program, const Type& topic, Way way) {
  parts_.reserve(program.fields().size());
  for (const Field& member : program.fields()) {
    const std::optional<std::size_t> position = find_field(topic.fields(), member.name);
    if (!position) {
      throw UsageError(fmt::format("{} has no field {} in the topic, only {}", place_, quote(member.name),
                                   names_of(topic.fields())));
    }
    Conversion& part = parts_.emplace_back(member.type, topic.fields()[*position].type, way,
                                           fmt::format("{} of {}", quote(member.name), place_));
    part.from_position_ = parts_.size() - 1;
    part.to_position_ = *position;
    if (way == Way::from_topic) std::swap(part.from_position_, part.to_position_);
  }
}

std::size_t Conversion::differences() const {
  if (!to_.is_nested()) return from_ == to_ ? 0 : 1;
  std::size_t count = 0;
  if (to_.is(TypeKind::structure))
    count = std::max(from_.fields().size(), to_.fields().size()) - parts_.size();
  for (const Conversion& part : parts_) count += part.differences();
  return count;
}

Value Conversion::apply(Value value, Arena& arena) const {
  if (value.is_null()) return value;
  if (to_.is_nested()) return apply_to_items(value.as_items(), arena);
  if (from_ == to_) return value;
  if (!is_text(to_)) return apply_to_number(value, arena);
  if (to_.is(TypeKind::string) && !utf8::is_valid(value.as_text()))
    throw UsageError(place_ + " is not UTF-8");
  return value;
}

Value Conversion::apply_to_items(std::span<const Value> items, Arena& arena) const {
  if (to_.is(TypeKind::structure)) {
    const std::span<Value> fields = arena.array<Value>(to_.fields().size());
    for (const Conversion& part : parts_)
      fields[part.to_position_] = part.apply(items[part.from_position_], arena);
    return Value::of_items(fields);
  }
  const std::span<Value> made = arena.array<Value>(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) made[i] = parts_[i % parts_.size()].apply(items[i], arena);
  return Value::of_items(made);
}

Value Conversion::apply_to_number(Value value, Arena& arena) const {
  if (to_.is(TypeKind::double_precision))
    return Value::of_double(is_whole(from_) ? static_cast<double>(value.as_integer())
                                            : value.as_decimal().to_double());
  if (to_.is(TypeKind::bigint) || (is_whole(to_) && std::in_range<std::int32_t>(value.as_integer())))
    return value;
  const std::string text = number_text(value, from_);
  std::optional<Decimal> number = to_.is(TypeKind::decimal) ? Decimal::parse(text) : std::nullopt;
  if (number) number = number->fitted(to_.precision(), to_.scale(), Rounding::refuse);
  if (!number)
    throw UsageError(fmt::format("{} is {}, which does not fit in {}", place_, text, to_.to_string()));
  return number->stored_in(arena);
}

}  // namespace weir::library
