#include <utility>

#include "pattern/case.hpp"
#include "simulation/random.hpp"

namespace weir::pattern_test {
namespace {

/// Each draw is a statement of its own or stands in braces, so that all compilers make them in one order.
class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed) { test_.seed = seed; }

  Case make() {
    const Size size = draw_size();
    test_.is_partitioned = size == Size::crowd || !random_.one_in(12);
    test_.rows = random_.among({Rows::one, Rows::one, Rows::one, Rows::one_or_timeout, Rows::one_or_timeout,
                                Rows::all, Rows::all_but_empty, Rows::all_and_unmatched});
    if (test_.rows == Rows::one_or_timeout || random_.one_in(2))
      test_.within = size == Size::long_runs ? random_.between(5, 150) : random_.between(1, 12);
    letters_ = random_.between(2, 4);
    reach_ = size == Size::long_runs ? random_.among({2, 3, 12}) : 2;

    test_.pattern = whole_pattern(size == Size::few ? random_.between(1, 3) : random_.among({1, 1, 2}));
    add_names();
    add_definitions();
    add_measures();
    add_events(size);
    return std::move(test_);
  }

 private:
  enum class Size : std::uint8_t {
    few,
    /// One key has more rows than the matcher keeps in its simplest form.
    long_runs,
    /// So much falls due at once that it takes a task several steps.
    crowd,
  };
  using Kind = Pattern::Kind;

  Size draw_size() {
    if (test_.seed % 128 == 0) return Size::crowd;
    return random_.one_in(8) ? Size::long_runs : Size::few;
  }

  template <class List>
  auto one_of(const List& list) {
    return list[random_.below(list.size())];
  }

  char letter() {
    const char name = static_cast<char>('A' + random_.below(letters_));
    if (!variables_.contains(name)) variables_ += name;
    return name;
  }

  Pattern variable() { return {.kind = Kind::variable, .variable = letter()}; }
  [[nodiscard]] bool may_hide_rows() const { return test_.rows != Rows::all_and_unmatched; }

  Pattern whole_pattern(int depth) {
    Pattern pattern = random_.one_in(5) ? factor(depth, true) : sequence(depth, true);
    if (random_.one_in(15)) pattern = {.parts = {Pattern{.kind = Kind::start}, pattern}};
    if (variables_.empty()) pattern = {.parts = {variable(), pattern}};
    return pattern;
  }

  /// What `is_last` ends the whole pattern.
  Pattern sequence(int depth, bool is_last) {
    Pattern pattern;
    const int length = random_.among({1, 2, 2, 2, 3, 3});
    const bool has_ending = is_last && random_.one_in(5);
    for (int i = 0; i < length; ++i) {
      if (i > 0 && may_hide_rows() && random_.one_in(5)) {
        pattern.parts.push_back(with_absent({.kind = Kind::followed_by, .parts = {factor(depth - 1, false)}},
                                            random_.among({0, 0, 0, 1, 1, 2})));
      } else {
        pattern.parts.push_back(factor(depth - 1, is_last && !has_ending && i + 1 == length));
      }
    }
    if (has_ending && test_.within && !random_.one_in(4)) {
      pattern.parts.push_back(with_absent({.kind = Kind::absence}, random_.among({1, 1, 2})));
    } else if (has_ending) {
      pattern.parts.push_back({.kind = Kind::end});
    }
    return pattern;
  }

  Pattern with_absent(Pattern pattern, int count) {
    for (int i = 0; i < count; ++i) pattern.absent += letter();
    pattern.is_choice = count > 1 && random_.one_in(2);
    return pattern;
  }

  Pattern factor(int depth, bool is_last) {
    if (random_.one_in(2)) return primary(depth, is_last);
    Pattern loop{.kind = Kind::repetition, .parts = {primary(depth, false)}};
    loop.is_reluctant = random_.one_in(3);
    loop.least = random_.among({0, 0, 0, 1, 1, 1, 2});
    if (random_.one_in(3)) loop.most = std::max(1, loop.least + random_.among({0, 1, 1, reach_}));
    return loop;
  }

  Pattern primary(int depth, bool is_last) {
    if (random_.one_in(40)) return {};
    if (random_.one_in(100)) return {.parts = {Pattern{.kind = Kind::start}}};
    if (may_hide_rows() && random_.one_in(12))
      return {.kind = Kind::exclusion, .parts = {factor(depth - 1, false)}};
    if (depth <= 0 || random_.one_in(4)) return variable();
    Pattern pattern{.kind = random_.among({Kind::sequence, Kind::sequence, Kind::alternation,
                                           Kind::alternation, Kind::permutation})};
    if (pattern.kind == Kind::sequence) return sequence(depth, is_last);
    const bool is_choice = pattern.kind == Kind::alternation;
    for (int i = random_.among({2, 2, 3}); i > 0; --i) {
      pattern.parts.push_back(is_choice && random_.one_in(3) ? sequence(depth - 1, is_last)
                                                             : factor(depth - 1, is_last && is_choice));
    }
    return pattern;
  }

  void add_names() {
    names_ = variables_;
    if (random_.one_in(3)) {
      for (const char name : variables_) {
        if (test_.subset.empty() || random_.one_in(2)) test_.subset += name;
      }
      names_ += subset_name;
    }
    test_.skip =
        random_.among({Skip::past_last_row, Skip::past_last_row, Skip::past_last_row, Skip::to_next_row,
                       Skip::to_next_row, Skip::to_next_row, Skip::to_first, Skip::to_last});
    // The pattern mostly begins with the first name, and to skip there is seldom allowed.
    test_.skip_target = one_of(names_);
    if (test_.skip_target == names_.front()) test_.skip_target = one_of(names_);
  }

  /// A value of some row of the match, or of one near it.
  Term navigation(Term::Column column) {
    Term term{.kind = random_.among({Term::Kind::first, Term::Kind::last, Term::Kind::last}),
              .column = column};
    if (!random_.one_in(3)) term.of = one_of(names_);
    if (random_.one_in(4)) term.skip = random_.between(1, reach_);
    if (random_.one_in(4)) term.shift = random_.among({-1, -1, -reach_, 1, 1, reach_});
    term.is_spelled_out = random_.one_in(5);
    return term;
  }

  Term aggregate() {
    using enum Term::Kind;
    return {.kind = random_.among({rows, rows, count, sum, max}),
            .column = random_.among({Term::Column::x, Term::Column::y}),
            .of = random_.one_in(3) ? '\0' : one_of(names_),
            .is_spelled_out = random_.one_in(8)};
  }

  Condition::Kind comparison() {
    using enum Condition::Kind;
    return random_.among({equal, unequal, less, at_least, at_least});
  }

  Condition of_own_row(char variable) {
    using enum Condition::Kind;
    const char of = random_.one_in(2) ? variable : '\0';
    if (random_.one_in(20)) return {.kind = is_null, .left = {.of = of}};
    if (random_.one_in(4)) {
      return {.kind = random_.among({less, at_least}),
              .left = {.column = Term::Column::y, .of = of},
              .constant = random_.between(1, 4)};
    }
    return {.kind = random_.among({equal, unequal}), .left = {.of = of}, .constant = random_.between(0, 2)};
  }

  Condition of_classifier() {
    using enum Condition::Kind;
    Term term = navigation(Term::Column::classifier);
    term.shift = 0;
    if (term.of != 0 && !test_.subset.empty()) term.of = subset_name;
    if (random_.one_in(2)) term = {.column = Term::Column::classifier, .shift = -random_.among({1, 1, 2})};
    return {.kind = random_.among({equal, unequal, unequal, is_null}),
            .left = term,
            .constant = one_of(variables_)};
  }

  Condition of_match(char variable) {
    const Term own{.column = random_.among({Term::Column::x, Term::Column::y}),
                   .of = random_.one_in(2) ? variable : '\0'};
    Condition condition{.kind = comparison(), .left = own};
    const std::size_t choice = random_.below(16);
    if (choice < 3) {
      condition.right = own;
      condition.right->shift = random_.among({-1, -1, -1, -2, 1, 1, 2});
    } else if (choice < 8) {
      condition.right = navigation(own.column);
      condition.constant = random_.among({0, 0, 1});
    } else if (choice < 9) {
      condition = {.kind = Condition::Kind::is_null, .left = navigation(own.column)};
    } else if (choice < 13) {
      condition.left = aggregate();
      condition.constant = random_.between(1, 2 * reach_);
    } else if (choice < 15) {
      condition = of_classifier();
    } else {
      condition.left = {.kind = Term::Kind::match_number};
      condition.constant = random_.between(1, 3);
    }
    return condition;
  }

  Condition condition(char variable, bool reads_match, int depth) {
    using enum Condition::Kind;
    if (depth == 0 || !random_.one_in(3))
      return reads_match && !random_.one_in(3) ? of_match(variable) : of_own_row(variable);
    Condition compound{.kind = random_.among({negation, both, either, either})};
    for (int i = compound.kind == negation ? 1 : 2; i > 0; --i)
      compound.parts.push_back(condition(variable, reads_match, depth - 1));
    return compound;
  }

  void add_definitions() {
    const bool reads_match = !random_.one_in(3);
    for (const char name : variables_) {
      if (!random_.one_in(7))
        test_.definitions.push_back({.variable = name, .condition = condition(name, reads_match, 2)});
    }
  }

  Term measure() {
    const std::size_t choice = random_.below(16);
    if (choice == 0) return {.kind = Term::Kind::match_number};
    Term term = navigation(random_.among({Term::Column::id, Term::Column::id, Term::Column::x}));
    if (choice < 5) {
      term = aggregate();
    } else if (choice < 7) {
      term.column = Term::Column::classifier;
    } else if (choice < 8) {
      term = {.kind = Term::Kind::list, .column = Term::Column::y, .of = term.of};
    }
    term.is_final = random_.one_in(4);
    return term;
  }

  void add_measures() {
    // These tell one match from another. What is measured may change how weir matches, so some cases lack
    // them.
    if (!random_.one_in(4)) test_.measures.push_back({.kind = Term::Kind::first, .column = Term::Column::id});
    if (random_.one_in(2)) {
      test_.measures.push_back(
          {.kind = test_.gives_all_rows() && !random_.one_in(4) ? Term::Kind::last : Term::Kind::list,
           .column = Term::Column::classifier});
    }
    if (test_.rows == Rows::one_or_timeout && !random_.one_in(4))
      test_.measures.push_back({.kind = Term::Kind::timed_out});
    for (int i = random_.between(1, 3); i > 0; --i) test_.measures.push_back(measure());
  }

  Number number(int most) { return random_.one_in(12) ? Number() : random_.between(0, most); }

  void add_events(Size size) {
    int count = random_.between(1, 16);
    int keys = random_.among({1, 1, 2, 3});
    int run = random_.among({1, 1, 2});
    test_.lateness = random_.between(1, 10);
    if (size == Size::long_runs) {
      count = random_.between(40, random_.among({60, 100, 300}));
      run = random_.among({2, 10, 30, 60});
    } else if (size == Size::crowd) {
      count = 1500;
      keys = 200;
      test_.lateness = 1000;
    }
    const bool has_steady_y = random_.one_in(2);
    Event event{.time = random_.among({0, 1000})};
    for (event.id = 0; event.id < count; ++event.id) {
      const bool is_main_key = size == Size::long_runs && !random_.one_in(10);
      event.key = "k" + std::to_string(is_main_key ? 0 : random_.below(keys));
      if (size != Size::crowd || random_.one_in(100)) event.time += random_.among({0, 0, 1, 1, 1, 2, 3});
      if (size != Size::crowd && random_.one_in(count * std::size_t{2}))
        event.time += test_.within.value_or(20);
      const bool begins_run = event.id == 0 || random_.one_in(run);
      if (begins_run) event.x = number(2);
      if (begins_run || !has_steady_y) event.y = number(4);
      test_.events.push_back(event);
    }
  }

  simulation::Random random_;
  Case test_;
  int letters_ = 0;
  /// The greatest offset, and about the greatest bound of a quantifier.
  int reach_ = 0;
  /// Those of the pattern.
  std::string variables_;
  /// Those and the subset.
  std::string names_;
};

}  // namespace

Case generate(std::uint64_t seed) { return Generator(seed).make(); }

}  // namespace weir::pattern_test
