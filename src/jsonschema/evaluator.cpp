#include "jsonschema/evaluator.hpp"

#include <bit>

#include "base/utf8.hpp"
#include "jsonschema/limits.hpp"

namespace weir::jsonschema {

using json::Kind;
using json::Value;

namespace {

Value name_before(Value member_value) { return json::Member{.value = member_value}.key(); }

std::size_t sorting_steps(std::size_t count) { return count * std::bit_width(count) / 4; }

}  // namespace

bool Evaluator::accepts(Value record) {
  budget_.reset(record);
  given_up_.reset();
  return apply(program_.root(), record) && !given_up_;
}

Violation Evaluator::violation(Value record) {
  if (given_up_) return explain({.finding = *given_up_}, record);
  const Failure first = failure_;
  const Keyword keyword = first.innermost().keyword;
  if (keyword != Keyword::any_of && keyword != Keyword::one_of) return explain(first, record);

  // Ranking the branches is wasted on valid records, so it takes a second run.
  explaining_ = true;
  const bool ranked = !accepts(record) && !given_up_;
  explaining_ = false;
  return explain(ranked ? failure_ : first, record);
}

[[gnu::always_inline]] inline bool Evaluator::check_contents(const Rule& rule, Value value,
                                                             BitSet evaluated) {
  switch (value.kind()) {
    case Kind::object: return !rule.object || check_object(rule, value, evaluated);
    case Kind::array: return !rule.array || check_array(rule, value, evaluated);
    case Kind::string: return !rule.string || check_string(rule, value);
    case Kind::number: return !rule.number || check_number(rule, value);
    default: return true;
  }
}

bool Evaluator::evaluate(const Rule& rule, Value value, BitSet evaluated) {
  if (!budget_.spend(1)) return out_of_steps(rule, value);
  if ((rule.types & types::of(value)) == 0 && !check_type(rule, value)) return false;
  if (!rule.value_sets.empty() && !check_value_sets(rule, value)) return false;
  if (depth_ == limits::validation_depth) return give_up(Problem::too_deep, Keyword::none, rule, value);

  ++depth_;
  const bool valid =
      rule.logic ? check_with_logic(rule, value, evaluated) : check_contents(rule, value, evaluated);
  --depth_;
  return valid;
}

/// Sets up the dynamic scope and the tracking of what is evaluated, which only such rules can need.
bool Evaluator::check_with_logic(const Rule& rule, Value value, BitSet evaluated) {
  const LogicRules& logic = *rule.logic;
  const std::size_t outer_bindings = bound_order_.size();
  if (logic.bindings != nullptr) bind(*logic.bindings);
  const Rule* rest = nullptr;
  if (value.is(Kind::object)) rest = logic.unevaluated_properties;
  if (value.is(Kind::array)) rest = logic.unevaluated_items;
  // "unevaluated..." must not see what the rules around this one have evaluated.
  const BitSet own = rest != nullptr ? new_set(value.size()) : evaluated;

  bool valid = check_contents(rule, value, own) && check_logic(rule, value, own);
  if (rest != nullptr) {
    valid = valid && check_unevaluated(*rest, value, own);
    release(own);
    insert_first(evaluated, value.size());
  }
  for (; bound_order_.size() > outer_bindings; bound_order_.pop_back()) bound_[bound_order_.back()] = nullptr;
  return valid;
}

/// For a value whose form alone does not show that it has one of the rule's types.
bool Evaluator::check_type(const Rule& rule, Value value) {
  if (rule.types == 0) return fail(rule.holder, rule, value, 0, 0, Problem::forbidden);
  if (value.is(Kind::number) && (rule.types & types::other_integer) != 0) {
    if (!budget_.spend_reading(value.text())) return out_of_steps(rule, value);
    if (Number(value.text()).is_whole()) return true;
  }
  return fail(Keyword::type, rule, value, rule.types);
}

bool Evaluator::check_value_sets(const Rule& rule, Value value) {
  for (std::size_t i = 0; i < rule.value_sets.size(); ++i) {
    const ValueSet& set = *rule.value_sets[i];
    bool found = false;
    if (value.is(Kind::string)) {
      if (!budget_.spend_reading(value.text())) return out_of_steps(rule, value);
      found = set.strings.find(value.text()) != NameTable::absent;
    } else if ((set.types & (value.is(Kind::number) ? types::number : types::of(value))) != 0) {
      found = set.others.find(equality_.canonical(value)) != NameTable::absent;
      if (!settle_comparison(set.keyword, rule, value)) return false;
    }
    if (!found) return fail(set.keyword, rule, value, i);
  }
  return true;
}

bool Evaluator::check_number(const Rule& rule, Value value) {
  const NumberRules& rules = *rule.number;
  if (!budget_.spend_reading(value.text())) return out_of_steps(rule, value);
  const Number number(value.text());
  for (std::size_t i = 0; i < rules.bounds.size(); ++i) {
    const NumberRules::Bound& bound = rules.bounds[i];
    const std::strong_ordering order = number.compare(bound.limit);
    const bool within = std::is_eq(order) ? !bound.is_exclusive : std::is_gt(order) == bound.is_lower;
    if (!within) return fail(bound.keyword, rule, value, i);
  }
  if (!rules.divisor) return true;
  if (!budget_.spend(rules.divisor->significant_digits())) return out_of_steps(rule, value);
  return number.is_multiple_of(*rules.divisor) || fail(Keyword::multiple_of, rule, value);
}

bool Evaluator::check_string(const Rule& rule, Value value) {
  const StringRules& rules = *rule.string;
  const std::string_view text = value.text();
  if (!budget_.spend_reading(text)) return out_of_steps(rule, value);
  // A character takes one to four bytes, so the size often decides without counting.
  if (text.size() > rules.length.most || (text.size() + 3) / 4 < rules.length.least) {
    const std::size_t length = utf8::length(text);
    if (!rules.length.includes(length)) {
      return fail(length < rules.length.least ? Keyword::min_length : Keyword::max_length, rule, value,
                  length);
    }
  }
  if (rules.pattern != nullptr && !search(*rules.pattern, Keyword::pattern, rule, value)) {
    return fail(Keyword::pattern, rule, value);
  }
  return rules.format == nullptr || rules.format->accepts(text) || fail(Keyword::format, rule, value);
}

bool Evaluator::search(const Pattern& pattern, Keyword keyword, const Rule& rule, Value text) {
  switch (pattern.search(text.text(), budget_, pattern_scratch_)) {
    case Pattern::Match::yes: return true;
    case Pattern::Match::no: return false;
    case Pattern::Match::out_of_steps: return give_up(Problem::out_of_steps, keyword, rule, text, &pattern);
    default: return give_up(Problem::out_of_memory, keyword, rule, text, &pattern);
  }
}

bool Evaluator::check_array(const Rule& rule, Value array, BitSet evaluated) {
  const ArrayRules& rules = *rule.array;
  const std::size_t size = array.size();
  if (!rules.size.includes(size)) {
    return fail(size < rules.size.least ? Keyword::min_items : Keyword::max_items, rule, array, size);
  }
  if (!budget_.spend(size)) return out_of_steps(rule, array);
  std::size_t index = 0;
  for (const Value element : array.elements()) {
    const Rule* item = index < rules.prefix.size() ? rules.prefix[index] : rules.rest;
    if (item == nullptr) break;
    if (!apply(*item, element)) return false;
    ++index;
  }
  insert_first(evaluated, index);
  return (rules.contains == nullptr || check_contains(rule, array, evaluated)) &&
         (!rules.unique || size < 2 || check_unique(rule, array));
}

bool Evaluator::check_contains(const Rule& rule, Value array, BitSet evaluated) {
  const ArrayRules& rules = *rule.array;
  if (!rules.contains_evaluates) evaluated = untracked;
  const bool has_most = rules.matches.most != CountRange::unbounded;
  std::size_t matches = 0;
  std::size_t index = 0;
  for (const Value element : array.elements()) {
    if (matches >= rules.matches.least && !has_most && evaluated == untracked) return true;
    if (has_most ? probe(*rules.contains, element) : apply(*rules.contains, element)) {
      ++matches;
      insert(evaluated, index);
    }
    ++index;
  }
  if (matches > rules.matches.most) return fail(Keyword::max_contains, rule, array, matches);
  return matches >= rules.matches.least ||
         fail(rules.matches.least == 1 ? Keyword::contains : Keyword::min_contains, rule, array, matches);
}

bool Evaluator::check_unique(const Rule& rule, Value array) {
  const auto duplicate = equality_.find_duplicate(array);
  if (!settle_comparison(Keyword::unique_items, rule, array)) return false;
  return !duplicate || fail(Keyword::unique_items, rule, array, duplicate->first, duplicate->second);
}

bool Evaluator::check_object(const Rule& rule, Value object, BitSet evaluated) {
  const ObjectRules& rules = *rule.object;
  if (!budget_.spend(object.size())) return out_of_steps(rule, object);
  // While what is evaluated is tracked, no member may be passed over.
  const Types skippable = evaluated == untracked ? types::all : 0;
  std::uint64_t required_seen = 0;
  std::size_t index = 0;
  for (const json::Member member : object.members()) {
    const ObjectRules::Field& field = rules.fields[rules.names.find(member.name)];
    required_seen |= field.required_bit;
    if ((field.settled & skippable & types::of(member.value)) == 0) {
      const bool valid = field.only_nests && evaluated == untracked && member.value.is(Kind::object)
                             ? check_object(*field.rule, member.value, untracked)
                             : check_member(rule, field, member.value, evaluated, index);
      if (!valid) return fail_member(rule, &field, object, member.value);
    }
    ++index;
  }
  if (required_seen != rules.required_bits) return fail(Keyword::required, rule, object);
  return !rules.needs_second_pass ||
         (check_field_count(rule, object) && check_presence(rule, object, evaluated));
}

bool Evaluator::check_member(const Rule& rule, const ObjectRules::Field& field, Value value, BitSet evaluated,
                             std::size_t index) {
  const ObjectRules& rules = *rule.object;
  const Value name = name_before(value);
  if (rules.name_rule != nullptr && !check_name(rule, name)) return false;
  bool described = field.rule != nullptr;
  if (described && !apply(*field.rule, value)) return false;
  for (const auto& [pattern, matching] : rules.patterns) {
    if (!search(*pattern, Keyword::pattern_properties, rule, name)) continue;
    if (!apply(*matching, value)) return false;
    described = true;
  }
  if (!described && rules.additional == nullptr) return !given_up_;
  insert(evaluated, index);
  return described || apply(*rules.additional, value);
}

bool Evaluator::check_name(const Rule& rule, Value name) {
  if (apply(*rule.object->name_rule, name)) return true;
  const Finding cause = failure_.innermost();
  fail(Keyword::property_names, rule, name);
  failure_.cause = cause;
  return false;
}

/// One bad value of a repeated name fails the object. Under "not" or "if" that failure could let the
/// record in, while a reader takes the name's other value. Such a record has no safe verdict.
/// Without a `field`, the rule is that of "unevaluatedProperties".
bool Evaluator::fail_member(const Rule& rule, const ObjectRules::Field* field, Value object, Value failed) {
  if (probes_ == 0 || given_up_) return false;
  const Value name = name_before(failed);
  for (const json::Member other : object.members()) {
    if (other.name != name.text() || other.value.node() == failed.node()) continue;
    if (other.value.node() < failed.node() ||
        (field != nullptr ? check_member(rule, *field, other.value, untracked, 0)
                          : apply(rule, other.value))) {
      return give_up(Problem::ambiguous,
                     field != nullptr ? Keyword::properties : Keyword::unevaluated_properties, rule, name);
    }
  }
  return false;
}

bool Evaluator::check_field_count(const Rule& rule, Value object) {
  const CountRange range = rule.object->size;
  // Repeated names can only lower the count, and never to zero.
  if (range.least <= 1 && range.includes(object.size())) return true;
  const std::size_t count = equality_.count_distinct_names(object);
  if (!budget_.spend(sorting_steps(object.size()))) return out_of_steps(rule, object);
  return range.includes(count) ||
         fail(count < range.least ? Keyword::min_properties : Keyword::max_properties, rule, object, count);
}

bool Evaluator::check_presence(const Rule& rule, Value object, BitSet evaluated) {
  const ObjectRules& rules = *rule.object;
  if (!budget_.spend(rules.required.size() + rules.dependencies.size())) return out_of_steps(rule, object);
  const BitSet present = new_set(rules.fields.size());
  for (const json::Member member : object.members()) insert(present, rules.names.find(member.name));

  bool valid = contains_all(present, rules.required) || fail(Keyword::required, rule, object);
  for (std::size_t i = 0; valid && i < rules.dependencies.size(); ++i) {
    const ObjectRules::Dependency& dependency = rules.dependencies[i];
    if (!contains(present, dependency.trigger)) continue;
    valid = dependency.rule != nullptr
                ? apply(*dependency.rule, object, evaluated)
                : contains_all(present, dependency.names) || fail(dependency.keyword, rule, object, i);
  }
  release(present);
  return valid;
}

bool Evaluator::settle_comparison(Keyword keyword, const Rule& rule, Value value) {
  if (!budget_.spend(sorting_steps(value.node()->extent)) || !budget_.spend_reading(equality_.last_read())) {
    return out_of_steps(rule, value);
  }
  return equality_.conflict() == nullptr ||
         give_up(Problem::ambiguous, keyword, rule, Value(equality_.conflict()));
}

bool Evaluator::fail(Keyword keyword, const Rule& rule, Value value, std::size_t detail,
                     std::size_t second_detail, Problem problem) {
  failure_.finding = {problem, keyword, &rule, value.node(), detail, second_detail};
  failure_.cause.value = nullptr;
  return false;
}

bool Evaluator::give_up(Problem problem, Keyword keyword, const Rule& rule, Value value,
                        const Pattern* pattern) {
  if (given_up_) return false;
  std::size_t limit = budget_.granted();
  if (problem == Problem::too_deep) limit = limits::validation_depth;
  if (problem == Problem::out_of_memory) limit = limits::backtracking_bytes;
  given_up_ = Finding{problem, keyword, &rule, value.node(), limit, 0, pattern};
  budget_.exhaust();
  return false;
}

bool Evaluator::out_of_steps(const Rule& rule, Value value) {
  return give_up(Problem::out_of_steps, Keyword::none, rule, value);
}

}  // namespace weir::jsonschema
