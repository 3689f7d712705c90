#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// A MATCH_RECOGNIZE and its input, in a form that owes nothing to weir's parser or matcher.
namespace weir::pattern_test {

/// NULL if empty. A classifier is its letter.
using Number = std::optional<std::int64_t>;

struct Event {
  std::string key;
  std::int64_t time = 0;
  std::int64_t id = 0;
  Number x;
  Number y;
};

struct Pattern {
  enum class Kind : std::uint8_t {
    variable,
    start,
    end,
    sequence,
    alternation,
    permutation,
    repetition,
    exclusion,
    followed_by,  ///< NOT FOLLOWED BY each of `absent`, and then FOLLOWED BY the one part.
    absence,      ///< NOT FOLLOWED BY each of `absent`, at the end of the pattern.
  };
  Kind kind = Kind::sequence;
  char variable = 0;
  std::vector<Pattern> parts;
  std::string absent;
  /// `absent` is written as one choice.
  bool is_choice = false;
  int least = 0;
  std::optional<int> most;
  bool is_reluctant = false;

  template <class Test>
  [[nodiscard]] bool has(const Test& test) const {
    return test(*this) || std::ranges::any_of(parts, [&](const Pattern& part) { return part.has(test); });
  }
};

/// The name of the one SUBSET.
inline constexpr char subset_name = 'U';

struct Term {
  enum class Kind : std::uint8_t { first, last, rows, count, sum, max, list, match_number, timed_out };
  enum class Column : std::uint8_t { id, x, y, classifier };
  Kind kind = Kind::last;
  Column column = Column::x;
  /// A variable, the subset, or 0 for every row.
  char of = 0;
  /// The offset of FIRST or LAST.
  int skip = 0;
  /// Below 0 for PREV, and above for NEXT.
  int shift = 0;
  bool is_final = false;
  /// What could be left out is written: LAST, RUNNING, and offsets.
  bool is_spelled_out = false;
};

struct Condition {
  enum class Kind : std::uint8_t { equal, unequal, less, at_least, is_null, negation, both, either };
  Kind kind = Kind::equal;
  /// `left` is compared with `constant`, plus `right` if there is one.
  Term left;
  std::optional<Term> right;
  std::int64_t constant = 0;
  std::vector<Condition> parts;
};

struct Definition {
  char variable = 0;
  Condition condition;
};

enum class Rows : std::uint8_t { one, one_or_timeout, all, all_but_empty, all_and_unmatched };
enum class Skip : std::uint8_t { past_last_row, to_next_row, to_first, to_last };

struct Case {
  std::uint64_t seed = 0;
  bool is_partitioned = true;
  std::vector<Term> measures;
  Rows rows = Rows::one;
  Skip skip = Skip::past_last_row;
  char skip_target = 0;
  Pattern pattern;
  std::optional<std::int64_t> within;
  std::string subset;
  std::vector<Definition> definitions;
  /// In the order of time.
  std::vector<Event> events;
  /// For the runs whose rows arrive out of order.
  std::int64_t lateness = 0;

  [[nodiscard]] bool gives_all_rows() const { return rows >= Rows::all; }
};

/// A seed always gives the same case.
Case generate(std::uint64_t seed);

/// The variables that a row of the pattern can begin with, and whether it can do without rows.
std::string first_variables(const Pattern& pattern);
bool can_be_empty(const Pattern& pattern);

// As SQL.
std::string pattern_sql(const Case& test);
std::string measures_sql(const Case& test);
std::string definitions_sql(const Case& test);
/// The SELECT, from a stream `s` with the key `k` and the columns `id`, `x` and `y`.
std::string select_sql(const Case& test);

std::string json_of(Number number);

}  // namespace weir::pattern_test
