#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "json/value.hpp"
#include "jsonschema/budget.hpp"
#include "jsonschema/closest.hpp"
#include "jsonschema/equality.hpp"
#include "jsonschema/failure.hpp"
#include "jsonschema/program.hpp"

namespace weir::jsonschema {

/// Runs a program on records, with scratch memory that it keeps from one to the next.
///
/// evaluator.cpp has the keywords that look at a value, and evaluator_logic.cpp those that combine
/// rules. Each check returns whether the value passes, and notes a Finding when it does not.
class Evaluator {
 public:
  explicit Evaluator(const Program& program) : program_(program), bound_(program.dynamic_anchors + 1) {}

  [[nodiscard]] bool accepts(json::Value record);
  /// Why accepts() has just refused this record.
  [[nodiscard]] Violation violation(json::Value record);

 private:
  using Problem = Finding::Problem;

  /// A set of small numbers, as the place in bits_ where it starts. Sets are released in reverse order.
  using BitSet = std::size_t;
  /// In place of the set of evaluated members or elements, when no "unevaluated..." keyword wants it.
  static constexpr BitSet untracked = SIZE_MAX;

  [[gnu::always_inline]] bool apply(const Rule& rule, json::Value value, BitSet evaluated = untracked) {
    return (rule.settled & types::of(value)) != 0 || evaluate(rule, value, evaluated);
  }
  bool evaluate(const Rule& rule, json::Value value, BitSet evaluated);
  bool check_with_logic(const Rule& rule, json::Value value, BitSet evaluated);
  bool check_contents(const Rule& rule, json::Value value, BitSet evaluated);
  bool check_type(const Rule& rule, json::Value value);
  bool check_value_sets(const Rule& rule, json::Value value);
  bool check_number(const Rule& rule, json::Value value);
  bool check_string(const Rule& rule, json::Value value);
  bool search(const Pattern& pattern, Keyword keyword, const Rule& rule, json::Value text);

  bool check_array(const Rule& rule, json::Value array, BitSet evaluated);
  bool check_contains(const Rule& rule, json::Value array, BitSet evaluated);
  bool check_unique(const Rule& rule, json::Value array);

  bool check_object(const Rule& rule, json::Value object, BitSet evaluated);
  bool check_member(const Rule& rule, const ObjectRules::Field& field, json::Value value, BitSet evaluated,
                    std::size_t index);
  bool check_name(const Rule& rule, json::Value name);
  bool check_field_count(const Rule& rule, json::Value object);
  bool check_presence(const Rule& rule, json::Value object, BitSet evaluated);
  bool fail_member(const Rule& rule, const ObjectRules::Field* field, json::Value object, json::Value failed);

  bool check_logic(const Rule& rule, json::Value value, BitSet evaluated);
  bool check_alternatives(const Rule& rule, Keyword keyword, json::Value value, BitSet evaluated);
  void fail_alternatives(Keyword keyword, const Rule& rule, json::Value value);
  bool check_unevaluated(const Rule& rest, json::Value value, BitSet evaluated);
  bool attempt(const Rule& rule, json::Value value, BitSet evaluated);
  /// As attempt(), where a failure may work in the record's favour.
  bool probe(const Rule& rule, json::Value value, BitSet evaluated = untracked);
  void bind(const std::vector<Binding>& bindings);

  BitSet new_set(std::size_t size);
  void release(BitSet set) { bits_.resize(set); }
  void insert(BitSet set, std::size_t number) {
    if (set != untracked) bits_[set + (number / 64)] |= std::uint64_t{1} << (number % 64);
  }
  void insert_first(BitSet set, std::size_t count);
  [[nodiscard]] bool contains(BitSet set, std::size_t number) const {
    return ((bits_[set + (number / 64)] >> (number % 64)) & 1U) != 0;
  }
  [[nodiscard]] bool contains_all(BitSet set, const std::vector<std::uint32_t>& numbers) const;

  // These return false, for `return fail(...)`.
  bool fail(Keyword keyword, const Rule& rule, json::Value value, std::size_t detail = 0,
            std::size_t second_detail = 0, Problem problem = Problem::mismatch);
  /// Refuses the record whatever "not" or "anyOf" make of it, and makes every later check fail at once.
  bool give_up(Problem problem, Keyword keyword, const Rule& rule, json::Value value,
               const Pattern* pattern = nullptr);
  bool out_of_steps(const Rule& rule, json::Value value);
  /// Pays for the last use of equality_, and gives up if it met a repeated name with two values.
  bool settle_comparison(Keyword keyword, const Rule& rule, json::Value value);

  const Program& program_;
  Budget budget_;
  std::size_t depth_ = 0;
  std::size_t probes_ = 0;  // under way
  Failure failure_;
  std::optional<Finding> given_up_;

  bool explaining_ = false;
  std::vector<ClosestBranch> closest_;  // while explaining, one for each "anyOf" or "oneOf" under way

  std::vector<const Rule*> bound_;          // by dynamic anchor
  std::vector<std::uint32_t> bound_order_;  // the anchors that are bound, outermost first
  std::vector<std::uint64_t> bits_;
  Equality equality_;
  std::shared_ptr<Pattern::Scratch> pattern_scratch_;
};

}  // namespace weir::jsonschema
