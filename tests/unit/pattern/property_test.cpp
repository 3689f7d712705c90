#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "pattern/rig.hpp"
#include "pattern/trial.hpp"

namespace weir::pattern_test {
namespace {

/// So many have a case of each size.
constexpr std::uint64_t least_seeds = 128;
constexpr std::uint64_t default_seeds = is_sanitized ? least_seeds : 4000;
constexpr std::uint64_t most_reports = 5;

std::optional<std::uint64_t> setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread
  return value == nullptr ? std::nullopt : std::optional<std::uint64_t>(std::stoull(value));
}

/// For each feature, how many cases had it and gave something.
class Coverage {
 public:
  void add(const Case& test, const Expectation& expected) {
    const bool may_be_refused = test.skip >= Skip::to_first && expected.matches == 0;
    if (expected.lines.empty() || may_be_refused) return;
    add_words("PATTERN", pattern_sql(test),
              {" | ", "()", "PERMUTE", "{- ", "* ", "+ ", "{2}", "{2,}", "{,", "{1,2}", "*?", "+?", "??",
               "}?", "^", "$", "A FOLLOWED BY", "NOT FOLLOWED BY ("});
    for (const auto& [clause, text] :
         {std::pair("DEFINE", definitions_sql(test)), std::pair("MEASURES", measures_sql(test))}) {
      add_words(clause, text,
                {"PREV(", "NEXT(", "FIRST(", "LAST(", ", 2)", "PREV(FIRST(", "NEXT(FIRST(", "U.", "COUNT(*)",
                 ".*)", "SUM(", "MAX(", "RUNNING", "CLASSIFIER()", "CLASSIFIER(U)", "MATCH_NUMBER"});
    }
    add_words("DEFINE", definitions_sql(test), {"PREV(CLASSIFIER()", "IS NULL", "NOT (", " AND ", " OR "});
    add_words("MEASURES", measures_sql(test), {"FINAL", "COLLECT_LIST(CLASSIFIER())", "TIMED_OUT"});
    add_words("SELECT", select_sql(test),
              {"ONE ROW PER MATCH AFTER", "SHOW EMPTY", "OMIT EMPTY", "PAST LAST ROW", "TO NEXT ROW",
               "TO FIRST", "TO LAST", "WITHIN", "(ORDER BY"});
    add_shapes(test.pattern);

    note("no WITHIN", !test.within);
    note("a match", expected.matches > 0);
    note("an empty match", expected.empty_matches > 0);
    note("a match of 30 rows", expected.longest_match >= 30);
    note("a timeout", expected.timeouts > 0);
    note("an unmatched row", expected.unmatched_rows > 0);
    note("a dead letter", expected.letters > 0);
    note("a result before the end", !expected.certain.empty());
    note("several keys", expected.lines.size() > 1);
    note("a tie", std::ranges::adjacent_find(test.events, {}, &Event::time) != test.events.end());
    note("a NULL", std::ranges::any_of(test.events, [](const Event& event) { return !event.x; }));
  }

  std::map<std::string, std::uint64_t> cases;

 private:
  void note(const std::string& feature, bool is_there) { cases[feature] += is_there ? 1 : 0; }

  void add_words(std::string_view clause, const std::string& text,
                 std::initializer_list<std::string_view> words) {
    for (const std::string_view word : words)
      note(fmt::format("\"{}\" in {}", word, clause), text.contains(word));
  }

  void add_shapes(const Pattern& whole) {
    using enum Pattern::Kind;
    const auto is_loop = [](const Pattern& part) { return part.kind == repetition && !part.most; };
    note("a loop in a loop",
         whole.has([&](const Pattern& part) { return is_loop(part) && part.parts[0].has(is_loop); }));
    note("a loop of what can be empty",
         whole.has([&](const Pattern& part) { return is_loop(part) && can_be_empty(part.parts[0]); }));
    note("NOT FOLLOWED BY in the middle",
         whole.has([](const Pattern& part) { return part.kind == followed_by && !part.absent.empty(); }));
    note("NOT FOLLOWED BY at the end", whole.has([](const Pattern& part) { return part.kind == absence; }));
  }
};

TEST(Property, TheCasesReachEveryFeature) {
  constexpr std::uint64_t seeds = 1000;
  Coverage coverage;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    const Case test = generate(seed);
    if (const std::optional<Expectation> expected = expectation_of(test)) coverage.add(test, *expected);
  }
  EXPECT_GT(coverage.cases["a match"], seeds / 3);
  for (const auto& [feature, count] : coverage.cases) EXPECT_GT(count, 0U) << feature;
}

TEST(Property, AgreesWithBacktracking) {
  using enum Findings::Outcome;
  const std::optional<std::uint64_t> only = setting("WEIR_PATTERN_SEED");
  const std::optional<std::uint64_t> asked = setting("WEIR_PATTERN_SEEDS");
  const std::uint64_t first = only.value_or(1);
  const std::uint64_t seeds = asked.value_or(only ? 1 : default_seeds);

  std::map<Findings::Outcome, std::uint64_t> outcomes;
  int trims = 0;
  int restarts_amid_work = 0;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    const Case test = generate(seed);
    // A sanitizer ends the program without a word from the test.
    if (asked) fmt::print(stderr, "WEIR_PATTERN_SEED={}\n", seed);
    if (only && !asked) fmt::print(stderr, "{}\nover {} rows\n", select_sql(test), test.events.size());
    const Findings findings = try_case(test);
    ++outcomes[findings.outcome];
    trims += findings.trims;
    restarts_amid_work += findings.restarts_amid_work;
    if (findings.outcome == differed || findings.outcome == wrongly_refused) ADD_FAILURE() << report(test);
    ASSERT_LT(outcomes[differed] + outcomes[wrongly_refused], most_reports) << "no more seeds are tried";
  }

  if (seeds < least_seeds) return;
  fmt::print("Of {} cases, {} agreed, {} were rightly refused and {} were too hard\n", seeds,
             outcomes[agreed], outcomes[rightly_refused], outcomes[too_hard]);
  EXPECT_LT(outcomes[too_hard], seeds / 25);
  EXPECT_GT(outcomes[agreed], seeds * 3 / 4);
  EXPECT_GT(trims, 0);
  EXPECT_GT(restarts_amid_work, 0);
}

}  // namespace
}  // namespace weir::pattern_test
