#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "pattern/limits.hpp"
#include "pattern/rig.hpp"

namespace weir::pattern_test {
namespace {

using Lines = std::vector<std::string>;

std::string query(std::string_view clauses) {
  return fmt::format("CREATE STREAM o AS SELECT * FROM s MATCH_RECOGNIZE (PARTITION BY k {});", clauses);
}

std::string row(std::int64_t id, std::int64_t x) { return fmt::format(R"({{"id":{},"x":{}}})", id, x); }

// Patterns that make a backtracking matcher take exponential time, and a plain one of threads quadratic time.

constexpr std::int64_t long_run = is_sanitized ? 1200 : 100'000;

/// A run of `a` a millisecond apart, and perhaps one `b`. Each match must end there, and begin a row later.
void check_long_run(std::string_view pattern, bool has_b, bool has_within, bool overlaps) {
  const std::int64_t within = long_run / 2;
  const std::string sql = query(fmt::format(
      "MEASURES FIRST(a.id) AS since, COUNT(a.*) AS n, b.id AS till AFTER MATCH SKIP {} PATTERN ({}) {} "
      "DEFINE a AS x = 0, b AS x = 1",
      overlaps ? "TO NEXT ROW" : "PAST LAST ROW", pattern,
      has_within ? fmt::format("WITHIN {} MILLISECONDS", within) : ""));
  SCOPED_TRACE(sql + (has_b ? " with b" : " without b"));
  const runtime::Pipeline pipeline = compile(sql);
  Lines results;
  Rig rig(pipeline, [&](const Written& written) { results.emplace_back(written.value); });
  for (std::int64_t id = 0; id < long_run; ++id) rig.feed("k", id, id, row(id, 0));
  if (has_b) rig.feed("k", long_run, long_run, row(long_run, 1));
  rig.close();

  Lines expected;
  const std::int64_t first = has_within ? long_run - within + 1 : 0;
  const std::int64_t last = pattern.contains('*') ? long_run : long_run - 1;
  for (std::int64_t since = first; has_b && since <= (overlaps ? last : first); ++since) {
    expected.push_back(fmt::format(R"({{"SINCE":{},"N":{},"TILL":{}}})",
                                   since < long_run ? std::to_string(since) : "null", long_run - since,
                                   long_run));
  }
  std::ranges::sort(expected);
  std::ranges::sort(results);
  EXPECT_EQ(results.size(), expected.size());
  EXPECT_TRUE(results == expected);
  EXPECT_EQ(rig.stored_entries(), 0U);
}

void check_long_runs(std::string_view pattern) {
  for (const bool has_b : {false, true}) {
    for (const bool has_within : {false, true}) {
      for (const bool overlaps : {false, true}) check_long_run(pattern, has_b, has_within, overlaps);
    }
  }
}

TEST(LongRun, OfALoopInALoop) { check_long_runs("(a+)+ b"); }
TEST(LongRun, OfAChoiceBetweenEquals) { check_long_runs("(a|a)* b"); }

/// What a run of rows with x = 0, and then one with x = 1, gives.
Lines results_of_long_run(std::string_view clauses) {
  const runtime::Pipeline pipeline = compile(query(clauses));
  Lines results;
  Rig rig(pipeline, [&](const Written& written) { results.emplace_back(written.value); });
  for (std::int64_t id = 0; id <= long_run; ++id) rig.feed("k", id, id, row(id, id / long_run));
  return results;
}

TEST(LongRun, IsCountedOnlyAsFarAsAConditionAsks) {
  EXPECT_EQ(results_of_long_run("MEASURES COUNT(a.*) AS n PATTERN (a+ b) "
                                "DEFINE a AS x = 0, b AS COUNT(a.*) >= 3 AND NOT (COUNT(*) BETWEEN 7 AND 9)"),
            Lines{fmt::format(R"({{"N":{}}})", long_run)});
}

TEST(LongRun, IsCollectedInOrder) {
  std::vector<std::int64_t> ids(long_run);
  std::iota(ids.begin(), ids.end(), 0);
  const std::string expected = fmt::format(R"({{"L":[{0}],"S":[{0}]}})", fmt::join(ids, ","));
  const std::string clauses = fmt::format(
      "MEASURES COLLECT_LIST(a.id) AS l, COLLECT_SET(CASE WHEN id = {} THEN id - 900 ELSE id END) AS s "
      "PATTERN (a+ b) DEFINE a AS x = 0, b AS x = 1",
      long_run);
  EXPECT_TRUE(results_of_long_run(clauses) == Lines{expected});
}

TEST(Conditions, ThatFailWithNextReportTheRowThatWasTested) {
  const runtime::Pipeline pipeline = compile(
      "CREATE STREAM o WITH (ON_ERROR='DEAD_LETTER') AS SELECT * FROM s MATCH_RECOGNIZE "
      "(PARTITION BY k MEASURES a.id AS a PATTERN (a) DEFINE a AS NEXT(x) / x > 100);");
  std::vector<std::int64_t> letters;
  Rig rig(pipeline, [&](const Written& written) { letters.push_back(written.is_letter ? written.id : -1); });
  for (const std::int64_t id : {0, 1, 2}) rig.feed("k", id, id, row(id, id - 1));
  EXPECT_EQ(letters, std::vector<std::int64_t>{1});
}

TEST(State, KeepsNoNumberForAKeyThatNeverMatched) {
  const runtime::Pipeline pipeline =
      compile(query("MEASURES MATCH_NUMBER() AS n PATTERN (a) DEFINE a AS x = 1"));
  Rig rig(pipeline, [](const Written&) {});
  rig.feed("never", 0, 0, row(0, 0));
  rig.feed("once", 1, 1, row(1, 1));
  EXPECT_EQ(rig.stored_entries(), 1U);
}

// Limits.

struct Excess {
  /// They measure N, the rows of a match. A row with x = -1 ends one.
  std::string_view clauses;
  /// The value of each row of the key that goes too far.
  std::function<std::string(std::int64_t id)> value;
  /// By then it has.
  std::int64_t most_rows = 0;
  std::string limit;
};

/// One key goes past a limit while another is amid a match. Then each gets a row that ends a match.
void check_excess(const Excess& excess, std::optional<std::int64_t> restart_after) {
  SCOPED_TRACE(restart_after ? "with restarts" : "without a restart");
  const runtime::Pipeline pipeline = compile(query(excess.clauses), "", true);
  Lines results;
  std::vector<std::int64_t> letters;
  std::string odd_letter;
  Rig rig(pipeline, [&](const Written& written) {
    if (!written.is_letter) {
      results.push_back(fmt::format("{} {}", written.key, written.value));
      return;
    }
    letters.push_back(written.id);
    if (written.member("stage") != "pattern" || !written.member("error").contains(excess.limit) ||
        written.member("offset") != std::to_string(written.id) ||
        !written.value.contains(R"("row":{"K":"big")"))
      odd_letter = written.value.substr(0, 500);
  });

  std::int64_t id = 0;
  // The second is amid the dead letters, if they take several steps.
  rig.wants_restart = [&, is_first = true] mutable {
    return restart_after && (id == restart_after || (!letters.empty() && std::exchange(is_first, false)));
  };
  rig.feed("other", 0, excess.most_rows + 10, row(0, 1));
  for (; letters.empty() && id < excess.most_rows; ++id) rig.feed("big", id, id, excess.value(id));
  std::vector<std::int64_t> all(id);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_EQ(letters.size(), all.size());
  EXPECT_TRUE(letters == all);
  EXPECT_EQ(odd_letter, "");

  rig.feed("big", id, id, row(id, 1));
  rig.feed("big", id, id + 1, row(id + 1, -1));
  rig.feed("other", id, id + 2, row(id + 2, -1));
  rig.close();
  EXPECT_EQ(results, (Lines{R"(big {"N":2})", R"(other {"N":2})"}));
  EXPECT_EQ(miscount(rig.tally(), id + 4, id), "");
  EXPECT_EQ(rig.stored_entries(), 0U);
}

constexpr std::string_view rows_until_the_end =
    "MEASURES COUNT(*) AS n PATTERN (a+ z) DEFINE a AS x > 0, z AS x < 0";

TEST(Limit, OfThreads) {
  // Each choice of rows for `a` has its own sum, so each row doubles the threads.
  const Excess excess{.clauses =
                          "MEASURES COUNT(*) AS n PATTERN ((a | b)+ z) DEFINE a AS x > 0, b AS x > 0, "
                          "z AS x < 0 AND SUM(a.x) > 0",
                      .value = [](std::int64_t id) { return row(id, std::int64_t{1} << id); },
                      .most_rows = 16,
                      .limit = with_commas(limits::pattern_threads)};
  check_excess(excess, {});
  check_excess(excess, 8);
}

TEST(Limit, OfRows) {
  if (is_sanitized) GTEST_SKIP() << "a million rows are too many for the sanitizers";
  const Excess excess{.clauses = rows_until_the_end,
                      .value = [](std::int64_t id) { return row(id, 1); },
                      .most_rows = limits::pattern_rows + 1,
                      .limit = with_commas(limits::pattern_rows)};
  check_excess(excess, limits::pattern_rows / 10);
}

TEST(Limit, OfBytes) {
  const std::string value = fmt::format(R"({{"x":1,"note":"{}"}})", std::string(limits::mib / 2, 'n'));
  const Excess excess{
      .clauses = "MEASURES COUNT(*) + COUNT(note) AS n PATTERN (a+ z) DEFINE a AS x > 0, z AS x < 0",
      .value = [&](std::int64_t /*id*/) { return std::string(value); },
      .most_rows = limits::pattern_bytes / (limits::mib / 2) + 1,
      .limit = with_commas(limits::pattern_bytes)};
  check_excess(excess, 100);
}

std::string refusal_of(const std::string& clauses) {
  try {
    compile(query("MEASURES COUNT(*) AS n " + clauses));
  } catch (const ScriptError& error) {
    return error.what();
  }
  return "";
}

TEST(Limit, OfAScriptIsNamed) {
  const auto names = [](const std::string& clauses, std::uint64_t limit) {
    const std::string refusal = refusal_of(clauses);
    EXPECT_TRUE(refusal.contains(with_commas(limit))) << limit << ": " << refusal;
  };
  std::string variables;
  for (std::size_t i = 0; i < limits::pattern_variables; ++i) variables += fmt::format(" v{}", i);
  EXPECT_EQ(refusal_of("PATTERN (" + variables + ")"), "");
  names("PATTERN (a" + variables + ")", limits::pattern_variables);
  EXPECT_EQ(refusal_of(fmt::format("PATTERN (a) DEFINE a AS x > PREV(x, {})", limits::pattern_offset)), "");
  names(fmt::format("PATTERN (a) DEFINE a AS x > PREV(x, {})", limits::pattern_offset + 1),
        limits::pattern_offset);
  names("PATTERN ((a{400}){400})", limits::pattern_positions);
  names("PATTERN (((a?){50}){50})", limits::pattern_transitions);
}

// Time.

constexpr std::string_view unanswered =
    "MEASURES a.id AS asked, TIMED_OUT() AS is_late ONE ROW PER MATCH SHOW TIMEOUT MATCHES "
    "PATTERN (a FOLLOWED BY b) WITHIN 10 SECONDS DEFINE a AS x = 0, b AS x = 1";

TEST(Timeout, LeavesNothingOfItsKey) {
  constexpr std::int64_t keys = is_sanitized ? 3000 : 1'000'000;
  const runtime::Pipeline pipeline = compile(query(unanswered));
  std::int64_t timeouts = 0;
  Rig rig(pipeline, [&](const Written& written) {
    if (written.time == written.id + 10'000 && written.member("IS_LATE") == "true") ++timeouts;
  });
  for (std::int64_t id = 0; id < keys; ++id) {
    rig.feed(std::to_string(id), id, id, row(id, 0));
    if (id == keys / 2) {
      EXPECT_GE(rig.stored_entries(), 1500U);
    }
  }
  rig.feed("last", keys + 10'000, keys, row(keys, 2));
  EXPECT_EQ(timeouts, keys);
  EXPECT_EQ(rig.stored_entries(), 0U);
}

/// What has come after 8 quiet seconds, and after 30 more.
std::pair<Lines, Lines> when_quiet(std::string_view clauses, const std::string& properties, bool restarts) {
  const runtime::Pipeline pipeline = compile(query(clauses), properties);
  Lines results;
  Rig rig(pipeline, [&](const Written& written) {
    results.push_back(fmt::format("@{} {}", written.time, written.value));
  });
  rig.feed("k", 1000, 7, row(7, 0));
  if (restarts) rig.restart();
  rig.wait(8000);
  const Lines early = results;
  rig.wait(30'000);
  EXPECT_EQ(rig.stored_entries() == 0, !results.empty());
  return {early, results};
}

TEST(Timeout, ComesOnQuietInputOnlyWithAnIdleTimeout) {
  const std::string_view absent =
      "MEASURES a.id AS asked PATTERN (a NOT FOLLOWED BY b) WITHIN 10 SECONDS DEFINE a AS x = 0, b AS x = 1";
  for (const bool restarts : {false, true}) {
    for (const std::string lateness : {"", ", ALLOWED_LATENESS='2 SECONDS'"}) {
      const std::string idle = lateness + ", IDLE_TIMEOUT='5 SECONDS'";
      EXPECT_EQ(when_quiet(unanswered, idle, restarts),
                std::pair(Lines(), Lines{R"(@11000 {"ASKED":7,"IS_LATE":true})"}));
      EXPECT_EQ(when_quiet(absent, idle, restarts), std::pair(Lines(), Lines{R"(@1000 {"ASKED":7})"}));
      EXPECT_EQ(when_quiet(unanswered, lateness, restarts), std::pair(Lines(), Lines()));
    }
  }
}

}  // namespace
}  // namespace weir::pattern_test
