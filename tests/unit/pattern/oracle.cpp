#include "pattern/oracle.hpp"

#include <fmt/format.h>

#include <functional>
#include <numeric>

#include "pattern/mapping.hpp"

namespace weir::pattern_test {
namespace {

/// The search for the preferred match from one row. Each function tries its ways in the order of preference,
/// and after each the `rest` of the pattern. If it gives false, it has left the mapping as it was.
class Attempt {
 public:
  explicit Attempt(const Mapping& empty) : mapping(empty), horizon_(empty.start) {
    const std::optional<std::int64_t> within = mapping.test->within;
    while (horizon_ < mapping.rows.size() &&
           (!within || mapping.rows[horizon_].time - mapping.rows[mapping.start].time < *within))
      ++horizon_;
    has_matched = match(mapping.test->pattern, false, [] { return true; });
  }

  Mapping mapping;
  bool has_matched = false;
  /// How things stood when a row beyond the horizon was first wanted.
  std::optional<std::vector<Label>> partial;
  /// The outcome rests on there being no further row of the key.
  bool saw_the_end = false;

 private:
  using Rest = std::function<bool()>;

  bool match(const Pattern& pattern, bool is_excluded, const Rest& rest) {
    using enum Pattern::Kind;
    mapping.budget->spend(10);
    switch (pattern.kind) {
      case variable:
        return has_row() && fits(pattern.variable) &&
               take({.variable = pattern.variable, .is_excluded = is_excluded}, rest);
      case start: return mapping.end() == 0 && rest();
      case end: return is_at_horizon() && rest();
      case sequence:
      case permutation: return in_any_order(pattern, is_excluded, rest);
      case alternation:
        return std::ranges::any_of(pattern.parts,
                                   [&](const Pattern& part) { return match(part, is_excluded, rest); });
      case repetition: return repeat(pattern, 0, is_excluded, rest);
      case exclusion: return match(pattern.parts[0], true, rest);
      case followed_by:
        return gap(first_variables(pattern.parts[0]) + pattern.absent,
                   [&] { return match(pattern.parts[0], is_excluded, rest); });
      case absence: return none_follows(pattern.absent) && rest();
    }
    return false;
  }

  /// A sequence has just the first order.
  bool in_any_order(const Pattern& pattern, bool is_excluded, const Rest& rest) {
    std::vector<std::size_t> order(pattern.parts.size());
    std::iota(order.begin(), order.end(), 0);
    const std::function<bool(std::size_t)> from = [&](std::size_t i) {
      return i == order.size() ? rest()
                               : match(pattern.parts[order[i]], is_excluded, [&] { return from(i + 1); });
    };
    while (!from(0)) {
      if (pattern.kind == Pattern::Kind::sequence || !std::ranges::next_permutation(order).found)
        return false;
    }
    return true;
  }

  bool repeat(const Pattern& loop, int done, bool is_excluded, const Rest& rest) {
    const std::size_t before = mapping.end();
    const auto once_more = [&] {
      return done != loop.most && match(loop.parts[0], is_excluded, [&] {
               const bool ends_loop = mapping.end() == before && done + 1 >= loop.least;
               return ends_loop ? rest() : repeat(loop, done + 1, is_excluded, rest);
             });
    };
    if (done < loop.least) return once_more();
    return loop.is_reluctant ? rest() || once_more() : once_more() || rest();
  }

  bool gap(const std::string& stoppers, const Rest& rest) {
    return (has_row() && !fits_any(stoppers) && take({}, [&] { return gap(stoppers, rest); })) || rest();
  }

  bool none_follows(const std::string& variables) {
    const std::size_t length = mapping.labels.size();
    while (!is_at_horizon() && !fits_any(variables)) mapping.labels.emplace_back();
    const bool holds = is_at_horizon();
    mapping.labels.resize(length);
    return holds;
  }

  bool take(Label label, const Rest& rest) {
    mapping.labels.push_back(label);
    if (rest()) return true;
    mapping.labels.pop_back();
    return false;
  }

  bool is_at_horizon() {
    saw_the_end = saw_the_end || mapping.end() == mapping.rows.size();
    return mapping.end() == horizon_;
  }

  bool has_row() {
    if (!is_at_horizon()) return true;
    if (!partial) partial = mapping.labels;
    return false;
  }

  bool fits(char variable) {
    const auto found = std::ranges::find(mapping.test->definitions, variable, &Definition::variable);
    if (found == mapping.test->definitions.end()) return true;
    mapping.labels.push_back({.variable = variable});
    const bool holds = mapping.holds(found->condition).value_or(false);
    mapping.labels.pop_back();
    return holds;
  }

  bool fits_any(const std::string& variables) {
    return std::ranges::any_of(variables, [&](char variable) { return fits(variable); });
  }

  std::size_t horizon_;
};

/// Makes one attempt after another on the rows of a key, and writes down what they give.
class Partition {
 public:
  Partition(const Case& test, const std::string& key, Budget& budget, Expectation& expected)
      : test_(test), key_(key), budget_(budget), expected_(expected) {}

  void run(std::span<const Event> rows) {
    std::int64_t number = 1;
    std::size_t matched_up_to = 0;
    for (std::size_t start = 0; start < rows.size();) {
      Attempt attempt(
          {.test = &test_, .budget = &budget_, .rows = rows, .start = start, .match_number = number});
      const bool is_overdue = test_.within && rows[start].time + *test_.within <= test_.events.back().time;
      is_certain_ = (is_certain_ || !expected_.is_ordered) && (is_overdue || !attempt.saw_the_end);
      if (attempt.has_matched) {
        ++number;
        matched_up_to = std::max(matched_up_to, attempt.mapping.end());
        start = give_match(attempt.mapping);
        continue;
      }
      if (test_.rows == Rows::one_or_timeout && attempt.partial)
        give_timeout(attempt.mapping, *attempt.partial);
      if (test_.rows == Rows::all_and_unmatched && start >= matched_up_to) {
        ++expected_.unmatched_rows;
        give(rows[start].time, rows[start], nullptr, 0);
      }
      ++start;
    }
  }

 private:
  /// Where matching goes on. Empty where the standard raises an error.
  [[nodiscard]] std::optional<std::size_t> after(const Mapping& match) const {
    if (match.labels.empty() || test_.skip == Skip::to_next_row) return match.start + 1;
    if (test_.skip == Skip::past_last_row) return match.end();
    const std::vector<std::size_t> targets = match.rows_of(test_.skip_target, match.end());
    if (targets.empty()) return {};
    const std::size_t target = test_.skip == Skip::to_first ? targets.front() : targets.back();
    return target == match.start ? std::nullopt : std::optional(target);
  }

  std::size_t give_match(const Mapping& match) {
    const std::optional<std::size_t> next = after(match);
    const auto give_row = [&](std::size_t row, std::size_t limit) {
      if (next) return give(match.rows[row].time, match.rows[row], &match, limit);
      ++expected_.letters;
      return add(letter_line("pattern", match.rows[row].id));
    };
    if (match.labels.empty()) {
      ++expected_.empty_matches;
      if (test_.rows != Rows::all_but_empty) give_row(match.start, match.start);
      return match.start + 1;
    }
    if (next) ++expected_.matches;
    expected_.longest_match = std::max(expected_.longest_match, match.labels.size());
    if (test_.gives_all_rows()) {
      for (const std::size_t row : match.rows_of(0, match.end())) {
        if (!match.labels[row - match.start].is_excluded) give_row(row, row + 1);
      }
    } else {
      give_row(match.end() - 1, match.end());
    }
    return next.value_or(match.start + 1);
  }

  void give_timeout(Mapping partial, const std::vector<Label>& labels) {
    ++expected_.timeouts;
    partial.labels = labels;
    partial.match_number.reset();
    give(partial.rows[partial.start].time + *test_.within, partial.rows[partial.end() - 1], &partial,
         partial.end());
  }

  /// An unmatched row has no `match`.
  void give(std::int64_t time, const Event& row, const Mapping* match, std::size_t limit) {
    budget_.spend(100);
    std::string json;
    for (std::size_t i = 0; i < test_.measures.size(); ++i) {
      json += fmt::format(R"({}"M{}":{})", i == 0 ? '{' : ',', i,
                          match != nullptr ? match->measure(test_.measures[i], limit) : "null");
    }
    if (test_.gives_all_rows())
      json += fmt::format(R"(,"ID":{},"X":{},"Y":{})", row.id, json_of(row.x), json_of(row.y));
    ++expected_.results;
    add(result_line(time, row.id, json + "}"));
  }

  void add(const std::string& line) {
    expected_.lines[key_].push_back(line);
    if (is_certain_) expected_.certain[key_].push_back(line);
  }

  const Case& test_;
  const std::string& key_;
  Budget& budget_;
  Expectation& expected_;
  bool is_certain_ = true;
};

}  // namespace

bool can_be_empty(const Pattern& pattern) {
  using enum Pattern::Kind;
  if (pattern.kind == variable) return false;
  if (pattern.kind == alternation) return std::ranges::any_of(pattern.parts, can_be_empty);
  return (pattern.kind == repetition && pattern.least == 0) ||
         std::ranges::all_of(pattern.parts, can_be_empty);
}

std::string first_variables(const Pattern& pattern) {
  if (pattern.kind == Pattern::Kind::variable) return {pattern.variable};
  std::string variables;
  for (const Pattern& part : pattern.parts) {
    variables += first_variables(part);
    if (pattern.kind == Pattern::Kind::sequence && !can_be_empty(part)) break;
  }
  return variables;
}

std::string result_line(std::int64_t time, std::int64_t id, std::string_view json) {
  return fmt::format("@{} #{} {}", time, id, json);
}

std::string letter_line(std::string_view stage, std::int64_t id) {
  return fmt::format("#{} is a dead letter of the stage {}", id, stage);
}

std::optional<Expectation> expectation_of(const Case& test) {
  std::map<std::string, std::vector<Event>> partitions;
  for (const Event& event : test.events) partitions[test.is_partitioned ? event.key : ""].push_back(event);
  Expectation expected;
  expected.is_ordered = test.skip != Skip::to_next_row || test.rows == Rows::all_and_unmatched ||
                        select_sql(test).contains("MATCH_NUMBER");
  try {
    Budget budget;
    for (const auto& [key, rows] : partitions) Partition(test, key, budget, expected).run(rows);
  } catch (const TooManySteps&) {
    return {};
  }
  return expected;
}

}  // namespace weir::pattern_test
