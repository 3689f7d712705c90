#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "group.hpp"

namespace weir::functions {
namespace {

/// Each row is a call, the values of x, and what aggregate() gives.
struct Case {
  std::string call;
  std::string x;
  std::string expected;
  std::string y;
};

void expect_cases(const std::vector<Case>& cases) {
  for (const Case& row : cases) EXPECT_EQ(aggregate(row.call, row.x, row.y), row.expected) << row.call;
}

std::string hint_of(const std::string& sql, const std::string& x = {}) {
  try {
    if (x.empty()) compile_text(sql);
    const Group group(sql, x);
  } catch (const ScriptError& error) {
    return error.hint();
  }
  return "accepted";
}

TEST(Aggregates, EveryExampleHolds) {
  EXPECT_EQ(aggregate_functions().size(), 18);
  for (const AggregateFunction& function : aggregate_functions()) {
    EXPECT_TRUE(is_aggregate(function.name));
    EXPECT_FALSE(function.examples.empty() || function.signatures.empty()) << function.name;
    for (const AggregateExample& example : function.examples) {
      SCOPED_TRACE(example.call);
      EXPECT_TRUE(example.call.starts_with(function.name));
      Group group(std::string(example.call), std::string(example.x), std::string(example.y));
      const std::string result = group.show(group.add_all());
      if (example.result == "NULL") {
        EXPECT_EQ(result, group.code().type().to_string() + " null");
      } else {
        EXPECT_EQ(result, evaluate(std::string(example.result)));
      }
      EXPECT_NE(group.code().can_remove(), function.summary.contains("Streams only"));
    }
  }
}

TEST(Aggregates, AreRefusedWhereNoneMayStand) {
  EXPECT_FALSE(is_aggregate("ABS"));
  EXPECT_EQ(evaluate("1 + count(*)"), "refused: COUNT is an aggregate function, and cannot be used here");
  EXPECT_EQ(aggregate("SUM(MAX(x))", "1"), "refused: MAX is an aggregate function, and cannot be used here");
  EXPECT_TRUE(hint_of("SUM(1)").contains("GROUP BY"));
  EXPECT_EQ(hint_of("MAX(1, 2)"), "GREATEST and LEAST compare the values of one row");
  EXPECT_EQ(hint_of("MIN(x, 2)", "1"), "GREATEST and LEAST compare the values of one row");
  EXPECT_EQ(hint_of("COLECT_LIST(1)"), "did you mean \"COLLECT_LIST\"?");
}

TEST(Aggregates, CheckTheirArguments) {
  expect_cases({
      {"SUM(x)", "'a'", "refused: SUM does not accept (STRING)"},
      {"SUM()", "1", "refused: SUM does not accept ()"},
      {"SUM(NULL)", "1", "refused: SUM does not accept (NULL)"},
      {"COUNT(x, x)", "1", "refused: COUNT does not accept (INT, INT)"},
      {"SUM_LIST(x)", "1", "refused: SUM_LIST does not accept (INT)"},
      {"SUM_LIST(x)", "ARRAY['a']", "refused: SUM_LIST does not accept (ARRAY<STRING>)"},
      {"CORRELATION(x, 'a')", "1", "refused: CORRELATION does not accept (INT, STRING)"},
      {"MAX(x)", "TRUE", "refused: MAX does not accept (BOOLEAN)"},
      {"HISTOGRAM(x)", "1", "refused: HISTOGRAM does not accept (INT)"},
      {"TOPK(x)", "1", "refused: TOPK does not accept (INT)"},
      {"TOPK(x, 'a')", "1", "refused: TOPK does not accept (INT, STRING)"},
      {"TOPK(x, NULL, 1)", "1", "refused: TOPK does not accept (INT, NULL, INT)"},
      {"TOPK(x, x)", "1", "refused: argument 2 of TOPK must be a constant, such as 3"},
      {"TOPK(x, 0)", "1", "refused: TOPK keeps from 1 to 10,000 values, not 0"},
      {"TOPK(x, 10000)", "1", "ARRAY<INT> [1]"},
      {"TOPKDISTINCT(x, 10001)", "1", "refused: TOPKDISTINCT keeps from 1 to 10,000 values, not 10001"},
      {"LATEST_BY_OFFSET(x, -1)", "1", "refused: LATEST_BY_OFFSET keeps from 1 to 10,000 values, not -1"},
      {"LATEST_BY_OFFSET(x, x)", "TRUE",
       "refused: argument 2 of LATEST_BY_OFFSET must be a constant, such as FALSE"},
      {"LATEST_BY_OFFSET(x, TRUE, 2)", "1", "refused: LATEST_BY_OFFSET does not accept (INT, BOOLEAN, INT)"},
  });
  EXPECT_EQ(hint_of("SUM(x)", "'a'"), "argument 1 must be INT, BIGINT, DOUBLE or DECIMAL");
  EXPECT_EQ(hint_of("AVG()", "1"), "it takes AVG(x INT) or AVG(x BIGINT) or AVG(x DOUBLE)");
}

TEST(Aggregates, SayWhichHaveNestedStateInKsqldb) {
  for (const char* call : {"COUNT(*)", "SUM(x)", "SUM_LIST(ARRAY[x])", "MIN(x)", "MAX(x)"})
    EXPECT_FALSE(Group(call, "1").has_nested_state()) << call;
  for (const char* call : {"AVG(x)", "STDDEV_SAMP(x)", "COUNT_DISTINCT(x)", "ATTR(x)", "LATEST_BY_OFFSET(x)"})
    EXPECT_TRUE(Group(call, "1").has_nested_state()) << call;
}

TEST(Aggregates, OfNullsAlone) {
  const std::string none = "CAST(NULL AS INT), NULL";
  expect_cases({
      {"COUNT(x)", none, "BIGINT 0"},
      {"COUNT(NULL)", none, "BIGINT 0"},
      {"COUNT()", none, "BIGINT 2"},
      {"COUNT_DISTINCT(x)", none, "BIGINT 0"},
      {"SUM(x)", none, "INT 0"},
      {"SUM(CAST(x AS DECIMAL(3, 2)))", none, "DECIMAL(3, 2) 0.00"},
      {"AVG(x)", none, "DOUBLE 0.0"},
      {"STDDEV_SAMPLE(x)", none, "DOUBLE 0.0"},
      {"CORRELATION(x, 1)", none, "DOUBLE NaN"},
      {"MIN(x)", none, "INT null"},
      {"TOPK(x, 2)", none, "ARRAY<INT> []"},
      {"COLLECT_SET(x)", none, "ARRAY<INT> [null]"},
      {"HISTOGRAM(CAST(x AS STRING))", none, "MAP<STRING, BIGINT> {}"},
      {"ATTR(x)", none, "INT null"},
      {"EARLIEST_BY_OFFSET(x)", none, "INT null"},
      {"LATEST_BY_OFFSET(x, 3)", none, "ARRAY<INT> []"},
      {"LATEST_BY_OFFSET(x, 3, FALSE)", none, "ARRAY<INT> [null, null]"},
  });
}

TEST(Aggregates, AtTheEdgesOfTheirTypes) {
  expect_cases({
      {"SUM(x)", "9223372036854775807, 1", "BIGINT -9223372036854775808"},
      {"SUM(x)", "9.5, 0.4", "DECIMAL(2, 1) 9.9"},
      {"SUM(x)", "9.5, 0.5",
       "fails: the sum does not fit in DECIMAL(2, 1); CAST the argument of SUM to a DECIMAL with more "
       "digits"},
      {"AVG(x)", "2147483647, 2147483647", "DOUBLE -1.0"},
      {"AVG(CAST(x AS BIGINT))", "2147483647, 2147483647", "DOUBLE 2.147483647E9"},
      {"AVG(x)", "1.25, 1.75", "DOUBLE 1.5"},
      {"STDDEV_SAMPLE(x)", "1000000000001, 1000000000002, 1000000000003", "DOUBLE 1.0"},
      {"STDDEV_SAMP(x)", "0.5E0, 1.5E0", "DOUBLE 0.5"},
      {"MAX(x)", "1E0, SQRT(-1), EXP(1000)", "DOUBLE NaN"},
      {"MIN(x)", "SQRT(-1), 0E0, -0E0", "DOUBLE -0.0"},
      {"MAX(x)", "9.5, 10.25, -11.0", "DECIMAL(4, 2) 10.25"},
      {"MIN(x)", "'a', '', 'B'", "STRING "},
      {"MAX(CAST(x AS DATE))", "'1969-12-31', '2024-02-29'", "DATE 2024-02-29"},
      {"TOPKDISTINCT(x, 2)", "9.5, 10.0, 10, 2", "ARRAY<DECIMAL(11, 1)> [10.0, 9.5]"},
      {"COUNT_DISTINCT(x)", "MAP('a' := 1, 'b' := 2), MAP('b' := 2, 'a' := 1), MAP('a' := 2)", "BIGINT 2"},
      {"COLLECT_SET(x)", "MAP('a' := 1, 'b' := 2), MAP('b' := 2, 'a' := 1)",
       "ARRAY<MAP<STRING, INT>> [{a=1, b=2}]"},
      {"ATTR(x)", "1, NULL, 1", "INT null"},
      {"EARLIEST_BY_OFFSET(x, FALSE)", "NULL, 1", "INT null"},
      {"TOPK(x, y, x + 1, 2)", "5, 7, 5, NULL",
       evaluate("ARRAY[STRUCT(`sort_col` := 7, `col0` := CAST(NULL AS STRING), `col1` := 8), "
                "STRUCT(`sort_col` := 5, `col0` := 'first', `col1` := 6)]"),
       "'first', NULL, 'second', 'none'"},
  });
}

/// Calls over INT columns, which between them have every kind of state.
const std::vector<std::string>& every_kind() {
  static const std::vector<std::string> calls = {
      "COUNT(*)",
      "COUNT(x)",
      "COUNT_DISTINCT(x)",
      "SUM(x)",
      "SUM(x * 0.5E0)",
      "SUM(CAST(x AS DECIMAL(9, 2)))",
      "SUM_LIST(ARRAY[x, y])",
      "AVG(x)",
      "CORRELATION(x, y)",
      "MIN(x)",
      "MAX(CAST(x AS STRING))",
      "COLLECT_LIST(x)",
      "COLLECT_SET(ARRAY[x])",
      "HISTOGRAM(CAST(x AS STRING))",
      "ATTR(y / 10)",
      "TOPK(x, 3)",
      "TOPK(x, y, 3)",
      "TOPKDISTINCT(CAST(x AS DECIMAL(9, 2)), 3)",
      "EARLIEST_BY_OFFSET(x)",
      "EARLIEST_BY_OFFSET(x, 3, FALSE)",
      "LATEST_BY_OFFSET(x, FALSE)",
      "LATEST_BY_OFFSET(x, 3)",
  };
  return calls;
}

const char* const some_x = "NULL, 4, 900, -7, 4, NULL, 900, 12, 0";
const char* const some_y = "1, 2, 3, 4, 5, 6, 7, 8, 19";

TEST(Aggregates, MergingEqualsAddingToOneState) {
  for (const std::string& call : every_kind()) {
    for (const AggregateSettings& settings : {AggregateSettings{}, AggregateSettings{3, 3}}) {
      Group group(call, some_x, some_y, settings);
      const std::string whole = group.show(group.add_all());
      ASSERT_FALSE(whole.starts_with("fails")) << call;
      for (std::size_t cut = 0; cut <= group.size(); ++cut) {
        EXPECT_EQ(group.show(group.merge(group.add_range(0, cut), group.add_range(cut, group.size()))), whole)
            << call << " cut at " << cut;
      }
    }
  }
}

TEST(Aggregates, RemovingEqualsNeverHavingAdded) {
  for (const std::string& call : every_kind()) {
    Group group(call, some_x, some_y);
    if (!group.code().can_remove()) continue;
    std::string state = group.add_all();
    for (std::size_t rows = group.size(); rows-- > 0;) {
      state = group.remove(state, rows);
      EXPECT_EQ(group.show(state), group.show(group.add_range(0, rows))) << call << " down to " << rows;
    }
    EXPECT_EQ(group.show(group.remove(group.add_range(2, 6), 2)), group.show(group.add_range(3, 6))) << call;
  }
}

TEST(Aggregates, SpreadsMergeAndRemoveWithinRounding) {
  for (const char* call : {"STDDEV_SAMPLE(x)", "STDDEV_SAMP(CAST(x AS DOUBLE))"}) {
    Group group(call, some_x);
    const auto number = [&](const std::string& state) { return group.result(state).as_double(); };
    std::string rest = group.add_all();
    for (std::size_t cut = 0; cut < group.size(); ++cut) {
      const std::string later = group.add_range(cut, group.size());
      EXPECT_NEAR(number(group.merge(group.add_range(0, cut), later)), number(group.add_all()), 1e-6);
      EXPECT_NEAR(number(rest), number(later), 1e-6);
      rest = group.remove(rest, cut);
    }
  }
}

TEST(Aggregates, OffsetsFollowArrivalWhenSessionsMerge) {
  for (const char* call : {"EARLIEST_BY_OFFSET(x)", "LATEST_BY_OFFSET(x)", "LATEST_BY_OFFSET(x, 3)"}) {
    Group group(call, "1, 2, 3, 4");
    const std::string starts_first = group.add(group.add("", 1, 1), 2, 2);
    const std::string starts_later = group.add(group.add("", 0, 0), 3, 3);
    EXPECT_EQ(group.show(group.merge(starts_first, starts_later)), group.show(group.add_all())) << call;
  }
}

TEST(Aggregates, CollectionsIgnoreValuesWhileFull) {
  const AggregateSettings two{.collect_list_limit = 2, .collect_set_limit = 2};
  Group set("COLLECT_SET(x)", "1, 1, 2, 3", "", two);
  EXPECT_EQ(set.show(set.add_all()), "ARRAY<INT> [1, 2]");
  Group list("COLLECT_LIST(x)", "1, 2, 3", "", two);
  EXPECT_EQ(list.show(list.remove(list.add_all(), 2)), "ARRAY<INT> [1, 2]");
  EXPECT_EQ(list.show(list.add(list.remove(list.add_all(), 0), 2)), "ARRAY<INT> [2, 3]");
}

TEST(Aggregates, AHistogramHoldsAThousandValues) {
  Group group("HISTOGRAM(CAST(x AS STRING))", Group::series(1001));
  const std::string full = group.add_by_halves(0, 1001);
  EXPECT_EQ(group.result(full).as_items().size(), 2000);
  EXPECT_EQ(group.add(full, 1000), full);
  EXPECT_EQ(group.remove(full, 1000), full);
  EXPECT_EQ(group.result(group.add(full, 0)).as_items()[1].as_integer(), 2);
  EXPECT_TRUE(group.show(group.add(group.remove(full, 0), 1000)).ends_with("1001=1}"));
}

TEST(Aggregates, AStateBeyondTheLimitFails) {
  Group group("COLLECT_LIST(x)", "'a'");
  Buffer large;
  packed::put_text(large, std::string(limits::aggregate_state_bytes - 6, 'x'));
  const std::string full = group.add(std::string(large.view()), 0);
  EXPECT_EQ(full.size(), limits::aggregate_state_bytes);
  EXPECT_FALSE(group.failure());
  EXPECT_EQ(group.show(group.add(full, 0)),
            "fails: an aggregate function would keep more than the limit of 8 MiB for one group");
}

TEST(Aggregates, DistinctCountsAreExactAndThenClose) {
  Group group("COUNT_DISTINCT(x)", Group::series(20'000));
  const std::string exact = group.add_range(0, 512);
  EXPECT_EQ(group.show(exact), "BIGINT 512");
  EXPECT_EQ(group.add(exact, 7), exact);
  EXPECT_EQ(group.add(exact, 512), group.merge(group.add_range(200, 513), group.add_range(0, 300)));
  for (const std::size_t count : {513, 1000, 5000, 10'000, 20'000}) {
    const std::string state = group.add_by_halves(0, count);
    EXPECT_EQ(state.size(), 4097);
    EXPECT_EQ(group.merge(state, exact), state);
    const auto estimate = static_cast<double>(group.result(state).as_integer());
    EXPECT_NEAR(estimate / static_cast<double>(count), 1, 0.05) << count;
  }
}

// A change here needs a new version of the stored format.
TEST(Aggregates, StatesHaveTheseBytes) {
  const std::vector<std::pair<std::string, std::string>> states = {
      {"COUNT(*)", "24"},
      {"SUM(x)", "2b"},
      {"SUM(CAST(x AS DECIMAL(3, 1)))", "2431312e30"},
      {"SUM_LIST(ARRAY[x, y])", "35"},
      {"AVG(x)", "232b"},
      {"STDDEV_SAMP(x)", "232be84005555555555555"},
      {"STDDEV_SAMPLE(x)", "232be84005555555555555"},
      {"CORRELATION(x, y)",
       "23e84026000000000000e84020000000000000e84045800000000000e8403a000000000000e8403e000000000000"},
      {"MIN(x)", "23"},
      {"MAX(x)", "25"},
      {"TOPK(x, 3)", "252323"},
      {"TOPK(x, y, 2)", "222523222321"},
      {"TOPKDISTINCT(x, 3)", "2523"},
      {"COLLECT_LIST(x)", "23002523"},
      {"COLLECT_SET(x)", "230025"},
      {"HISTOGRAM(CAST(x AS STRING))", "222133212135"},
      {"ATTR(x)", "222321002125"},
      {"EARLIEST_BY_OFFSET(x)", "2023"},
      {"LATEST_BY_OFFSET(x, 2)", "20252023"},
      {"COUNT_DISTINCT(x)", "015e09d14656db7e250d9bef03d20474c9"},
  };
  for (const auto& [call, expected] : states) {
    std::string hex;
    for (const char byte : Group(call, "3, NULL, 5, 3", "1, 2, 3, 4").add_all())
      hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    EXPECT_EQ(hex, expected) << call;
  }

  const std::string sketch = Group("COUNT_DISTINCT(x)", Group::series(600)).add_all();
  std::size_t checksum = 0;
  for (std::size_t i = 0; i < sketch.size(); ++i) checksum += (i + 1) * sketch[i];
  EXPECT_EQ(checksum, 2392252);
}

TEST(Aggregates, DamagedStatesFail) {
  const std::string damaged = "fails: the stored state of an aggregate function is damaged";
  for (const std::string& call : every_kind()) {
    Group group(call, some_x, some_y);
    const std::string sound = group.add_all();
    EXPECT_EQ(group.show("\xff"), damaged) << call;
    EXPECT_EQ(group.show(sound + "\xe8"), damaged) << call;
    EXPECT_EQ(group.show(group.add("\xff", 1)), damaged) << call;
    EXPECT_EQ(group.show(group.merge("", "\xff")), damaged) << call;
  }
}

// Other bytes may be the state of other rows. The sanitizers judge what happens on the way.
TEST(Aggregates, AnyBytesGiveAResultOrAFailure) {
  std::vector<std::string> calls = every_kind();
  calls.emplace_back("STDDEV_SAMPLE(x)");
  for (const std::string& call : calls) {
    Group group(call, some_x, some_y);
    const std::string sound = group.add_all();
    const auto use = [&](const std::string& state) {
      group.add(state, 1);
      group.merge(state, state);
      if (group.code().can_remove()) group.remove(state, 1);
      const std::string shown = group.show(state);
      EXPECT_TRUE(shown.starts_with("fails: ") || shown.starts_with(group.code().type().to_string()));
    };
    for (std::size_t i = 0; i < sound.size(); ++i) {
      use(sound.substr(0, i));
      for (const char byte : {'\x00', '\x0f', '\x21', '\xdf', '\xe8'})
        use(sound.substr(0, i) + byte + sound.substr(i + 1));
      use(sound.substr(0, i) + "\xe8\x7f" + std::string(7, '\xff') + sound.substr(i + 1));
    }
  }
  Group sketch("COUNT_DISTINCT(x)", "1");
  EXPECT_TRUE(sketch.show('\2' + std::string(4096, '\0')).starts_with("fails: "));
  EXPECT_TRUE(sketch.show('\2' + std::string(4096, '\x7f')).starts_with("fails: "));
  EXPECT_EQ(sketch.show('\2' + std::string(4096, '\x35')), "BIGINT 4611686018427387904");
}

}  // namespace
}  // namespace weir::functions
