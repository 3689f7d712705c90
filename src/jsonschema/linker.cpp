#include "jsonschema/linker.hpp"

#include <algorithm>

namespace weir::jsonschema {
namespace {

/// The rules that `rule` may apply to the same value. Where a dynamic reference leads is known only
/// when a record is checked, so a loop through one ends at limits::validation_depth.
std::vector<const Rule*> applied_in_place(const Rule& rule) {
  std::vector<const Rule*> rules;
  if (const LogicRules* logic = rule.logic.get()) {
    rules = {logic->negation, logic->condition, logic->then, logic->otherwise};
    for (const auto* list : {&logic->all_of, &logic->any_of, &logic->one_of}) {
      rules.insert(rules.end(), list->begin(), list->end());
    }
  }
  if (rule.object) {
    for (const ObjectRules::Dependency& dependency : rule.object->dependencies)
      rules.push_back(dependency.rule);
  }
  std::erase(rules, nullptr);
  return rules;
}

/// Whether it holds nothing but "allOf", "anyOf" and static references.
bool is_plain(const LogicRules& logic) {
  return !logic.dynamic_ref && logic.one_of.empty() && logic.negation == nullptr &&
         logic.condition == nullptr && logic.unevaluated_properties == nullptr &&
         logic.unevaluated_items == nullptr;
}

Types settled_by(const LogicRules& logic) {
  if (!is_plain(logic)) return 0;
  Types settled = logic.any_of.empty() ? types::all : 0;
  // For a container, the other branches may evaluate members that "unevaluated..." asks about.
  for (const Rule* branch : logic.any_of) settled |= branch->settled & ~(types::array | types::object);
  for (const Rule* part : logic.all_of) settled &= part->settled;
  return settled;
}

/// The rules that it applies in place are finished already.
void finish(Rule& rule) {
  rule.settled = rule.value_sets.empty() ? rule.types : 0;
  if (rule.number) rule.settled &= ~types::number;
  if (rule.string) rule.settled &= ~types::string;
  if (rule.array) rule.settled &= ~types::array;
  if (rule.object) rule.settled &= ~types::object;
  if (!rule.logic) return;

  const LogicRules& logic = *rule.logic;
  if (rule.settled == types::all && is_plain(logic) && logic.bindings == nullptr && logic.any_of.empty() &&
      logic.all_of.size() == 1 && logic.all_of.front()->types != 0) {
    const std::uint32_t index = rule.index;
    const Rule& target = *logic.all_of.front();
    rule = target;
    rule.index = index;
  } else {
    rule.settled &= settled_by(logic);
  }
}

void finish(ObjectRules& rules) {
  const std::size_t in_one_word = std::min<std::size_t>(rules.required.size(), 64);
  for (std::size_t i = 0; i < in_one_word; ++i) {
    rules.fields[rules.required[i]].required_bit = std::uint64_t{1} << i;
    rules.required_bits |= std::uint64_t{1} << i;
  }
  rules.needs_second_pass = rules.required.size() > in_one_word || !rules.dependencies.empty() ||
                            rules.size.least > 0 || rules.size.most != CountRange::unbounded;
  if (!rules.patterns.empty() || rules.name_rule != nullptr) return;
  for (ObjectRules::Field& field : rules.fields) {
    const Rule* rule = field.rule != nullptr ? field.rule : rules.additional;
    field.settled = rule != nullptr ? rule->settled : types::all;
    field.only_nests = field.rule != nullptr && rule->object && (rule->types & types::object) != 0 &&
                       rule->value_sets.empty() && !rule->logic;
  }
}

}  // namespace

const Rule* link(Program& program) {
  // Each is finished once, although the rules that refer to it will come to share it.
  std::vector<ObjectRules*> objects;
  for (const Rule& rule : program.rules) {
    if (rule.object) objects.push_back(rule.object.get());
  }

  enum class State : std::uint8_t { unseen, open, finished };
  std::vector<State> states(program.rules.size());
  std::vector<const Rule*> stack;
  for (const Rule& rule : program.rules) {
    stack.push_back(&rule);
    while (!stack.empty()) {
      const std::uint32_t top = stack.back()->index;
      if (states[top] != State::unseen) {
        if (states[top] == State::open) finish(program.rules[top]);
        states[top] = State::finished;
        stack.pop_back();
        continue;
      }
      states[top] = State::open;
      const std::vector<const Rule*> next = applied_in_place(program.rules[top]);
      const auto is_open = [&](const Rule* other) { return states[other->index] == State::open; };
      if (std::ranges::any_of(next, is_open)) return &program.rules[top];
      stack.insert(stack.end(), next.begin(), next.end());
    }
  }

  for (ObjectRules* object : objects) finish(*object);
  return nullptr;
}

}  // namespace weir::jsonschema
