#include "jsonschema/closest.hpp"

#include <algorithm>

namespace weir::jsonschema {
namespace {

/// How many of a branch's references and parts are searched for its fields.
constexpr std::size_t searched_rules = 16;

/// A guess is enough here, so scalars are compared as they are written.
bool differs_from_tag(const Rule& rule, json::Value value) {
  return std::ranges::any_of(rule.value_sets, [&](const auto& set) {
    if (set->values.size() != 1) return false;
    const json::Value tag = set->values.front();
    if (tag.is(json::Kind::array) || tag.is(json::Kind::object)) return false;
    return tag.kind() != value.kind() || tag.text() != value.text();
  });
}

}  // namespace

void ClosestBranch::consider(std::size_t index, const Rule& branch, json::Value value, const Failure& failure,
                             Budget& budget) {
  const Finding& found = failure.innermost();
  const bool at_value = found.value == value.node();
  const bool wrong_type = at_value && found.keyword == Keyword::type;
  Closeness closeness{.type_fits = !wrong_type};
  if (!wrong_type) {
    // Missing fields are noticed after all those that are present have passed.
    closeness.progress =
        at_value && found.keyword == Keyword::required ? value.node()->extent : found.value - value.node();
    std::size_t rules_left = searched_rules;
    if (value.is(json::Kind::object) && budget.spend(value.size()))
      compare_fields(branch, value, closeness, rules_left);
  }

  if (finding_.value == nullptr || closeness > best_) {
    best_ = closeness;
    finding_ = found;
    index_ = index;
  } else if (wrong_type && !best_.type_fits) {
    finding_.detail |= found.detail;
  }
}

void ClosestBranch::compare_fields(const Rule& rule, json::Value object, Closeness& closeness,
                                   std::size_t& rules_left) {
  if (rules_left == 0) return;
  --rules_left;
  if (rule.object) {
    for (const json::Member member : object.members()) {
      const std::uint32_t number = rule.object->names.find(member.name);
      if (number != NameTable::absent) ++closeness.known_fields;
      const Rule* field = rule.object->fields[number].rule;
      if (field != nullptr && differs_from_tag(*field, member.value)) closeness.tags_fit = false;
    }
  }
  if (!rule.logic) return;
  for (const Rule* part : rule.logic->all_of) compare_fields(*part, object, closeness, rules_left);
}

}  // namespace weir::jsonschema
