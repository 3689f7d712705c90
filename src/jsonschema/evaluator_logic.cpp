#include <algorithm>

#include "jsonschema/evaluator.hpp"

namespace weir::jsonschema {

using json::Value;

bool Evaluator::check_logic(const Rule& rule, Value value, BitSet evaluated) {
  const LogicRules& logic = *rule.logic;
  if (!budget_.spend(logic.all_of.size())) return out_of_steps(rule, value);
  for (const Rule* part : logic.all_of) {
    if (!apply(*part, value, evaluated)) return false;
  }
  if (logic.dynamic_ref) {
    const Rule* bound = bound_[logic.dynamic_ref->anchor];
    if (!apply(bound != nullptr ? *bound : *logic.dynamic_ref->rule, value, evaluated)) return false;
  }
  if (!logic.any_of.empty() && !check_alternatives(rule, Keyword::any_of, value, evaluated)) return false;
  if (!logic.one_of.empty() && !check_alternatives(rule, Keyword::one_of, value, evaluated)) return false;
  if (logic.negation != nullptr && probe(*logic.negation, value)) return fail(Keyword::negation, rule, value);
  if (logic.condition == nullptr) return true;
  const Rule* consequence = probe(*logic.condition, value, evaluated) ? logic.then : logic.otherwise;
  return consequence == nullptr || apply(*consequence, value, evaluated);
}

bool Evaluator::check_alternatives(const Rule& rule, Keyword keyword, Value value, BitSet evaluated) {
  const bool exclusive = keyword == Keyword::one_of;
  const std::vector<const Rule*>& branches = exclusive ? rule.logic->one_of : rule.logic->any_of;
  const std::size_t none = branches.size();
  std::size_t first = none;
  std::size_t second = none;
  if (explaining_) closest_.emplace_back();
  for (std::size_t i = 0; i < branches.size() && second == none && !given_up_; ++i) {
    if (!(exclusive ? probe(*branches[i], value, evaluated) : attempt(*branches[i], value, evaluated))) {
      if (explaining_ && !given_up_) closest_.back().consider(i, *branches[i], value, failure_, budget_);
    } else if (exclusive && first != none) {
      second = i;
    } else {
      first = i;
      if (!exclusive && evaluated == untracked) break;
    }
  }

  if (second != none) fail(keyword, rule, value, first, second, Problem::several_match);
  if (first == none) fail_alternatives(keyword, rule, value);
  if (explaining_) closest_.pop_back();
  return first != none && second == none;
}

void Evaluator::fail_alternatives(Keyword keyword, const Rule& rule, Value value) {
  fail(keyword, rule, value);
  if (!explaining_) return;
  failure_.finding.detail = closest_.back().index();
  failure_.cause = closest_.back().finding();
}

/// Applies a rule whose failure is not final, so what it evaluated counts only if it passes.
bool Evaluator::attempt(const Rule& rule, Value value, BitSet evaluated) {
  if (evaluated == untracked) return apply(rule, value);
  const BitSet own = new_set(value.size());
  const bool valid = apply(rule, value, own);
  for (std::size_t word = 0; valid && own + word < bits_.size(); ++word)
    bits_[evaluated + word] |= bits_[own + word];
  release(own);
  return valid;
}

bool Evaluator::probe(const Rule& rule, Value value, BitSet evaluated) {
  ++probes_;
  const bool valid = evaluated == untracked ? apply(rule, value) : attempt(rule, value, evaluated);
  --probes_;
  return valid;
}

bool Evaluator::check_unevaluated(const Rule& rest, Value value, BitSet evaluated) {
  if (!budget_.spend(value.size())) return out_of_steps(rest, value);
  std::size_t index = 0;
  if (value.is(json::Kind::array)) {
    for (const Value element : value.elements()) {
      if (!contains(evaluated, index++) && !apply(rest, element)) return false;
    }
    return true;
  }
  for (const json::Member member : value.members()) {
    if (contains(evaluated, index++) || apply(rest, member.value)) continue;
    return fail_member(rest, nullptr, value, member.value);
  }
  return true;
}

void Evaluator::bind(const std::vector<Binding>& bindings) {
  for (const Binding& binding : bindings) {
    if (bound_[binding.anchor] != nullptr) continue;
    bound_[binding.anchor] = binding.rule;
    bound_order_.push_back(binding.anchor);
  }
}

Evaluator::BitSet Evaluator::new_set(std::size_t size) {
  const BitSet set = bits_.size();
  const std::size_t words = (size + 63) / 64;
  static_cast<void>(budget_.spend(words));  // the next check notices if that was the last of it
  bits_.resize(set + words);
  return set;
}

void Evaluator::insert_first(BitSet set, std::size_t count) {
  if (set == untracked) return;
  std::fill_n(bits_.data() + set, count / 64, UINT64_MAX);
  if (count % 64 != 0) bits_[set + (count / 64)] |= (std::uint64_t{1} << (count % 64)) - 1;
}

bool Evaluator::contains_all(BitSet set, const std::vector<std::uint32_t>& numbers) const {
  return std::ranges::all_of(numbers, [&](std::uint32_t number) { return contains(set, number); });
}

}  // namespace weir::jsonschema
