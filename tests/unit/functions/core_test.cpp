#include <gtest/gtest.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "functions/budget.hpp"
#include "functions/signature.hpp"
#include "support.hpp"

namespace weir::functions {
namespace {

void expect(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [sql, expected] : cases) EXPECT_EQ(evaluate(sql), expected) << sql;
}

std::string hint_of(const std::string& sql) {
  try {
    compile_text(sql);
  } catch (const ScriptError& error) {
    return error.hint();
  }
  return "accepted";
}

/// The frame that an evaluation leaves.
struct Outcome {
  explicit Outcome(const std::string& sql) : code(compile_text(sql)) { value = code->evaluate(frame); }

  expr::ExpressionPtr code;
  Arena arena;
  Frame frame{.arena = arena};
  Value value;
};

TEST(Binding, Signatures) {
  const Signature read = read_signature("(map MAP<STRING, ARRAY<V>>, more INT...) -> STRUCT<A V, B DECIMAL>");
  EXPECT_FALSE(read.takes(1));
  EXPECT_TRUE(read.takes(5));
  EXPECT_EQ(read.parameter(4).kind, TypeKind::integer);
  EXPECT_EQ(read.parameter(0).parts.at(1).parts.at(0).word, "V");
  EXPECT_EQ(read.result.parts.at(1).name, "B");
  for (const char* text :
       {"(INT) -> INT", "(x INTEGRAL) -> INT", "(x ARRAY) -> INT", "(x INT)", "() -> INT INT"}) {
    EXPECT_THROW(read_signature(text), std::logic_error) << text;
  }
}

TEST(Binding, Overloads) {
  expect({
      {"aBs(-1)", "INT 1"},
      {"ABS(-3000000000)", "BIGINT 3000000000"},
      {"ABS(NULL)", "INT null"},
      {"ROUND(7)", "BIGINT 7"},
      {"ROUND(15, -1)", "DOUBLE 20.0"},
      {"GENERATE_SERIES(1, CAST(2 AS BIGINT))", "ARRAY<BIGINT> [1, 2]"},
      {"ARRAY_LENGTH(NULL)", "INT null"},
      {"ELT(8, 'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h')", "STRING h"},
      {"ABS('1')", "refused: ABS does not accept (STRING)"},
      {"PI(1)", "refused: PI does not accept (INT)"},
      {"COALESCE()", "refused: COALESCE does not accept ()"},
      {"COALESCE(NULL, NULL)", "refused: COALESCE does not accept (NULL, NULL)"},
      {"IFNULL(1, 'a')", "refused: IFNULL does not accept (INT, STRING)"},
      {"EXPLODE(MAP('a' := 1))", "refused: EXPLODE does not accept (MAP<STRING, INT>)"},
      {"SQTR(4)", "refused: unknown function \"SQTR\""},
      {"sum(1)", "refused: SUM is an aggregate function, and cannot be used here"},
  });
  EXPECT_EQ(hint_of("SQTR(4)"), "did you mean \"SQRT\"?");
  EXPECT_EQ(hint_of("LOG()"), "it takes LOG(x DOUBLE) or LOG(base DOUBLE, x DOUBLE)");
  EXPECT_EQ(hint_of("IFNULL(3000000000, 0)"),
            "it needs one type where it has BIGINT and INT; write CAST(... AS BIGINT)");
}

TEST(Binding, OnlyRepeatableCallsAreFolded) {
  EXPECT_TRUE(compile_text("ROUND(SQRT(2), 1)")->constant());
  EXPECT_FALSE(compile_text("ABS(RANDOM())")->constant());
  EXPECT_FALSE(compile_text("AS_VALUE(IFNULL(REJECT('no'), 1))")->constant());
  EXPECT_EQ(evaluate("RANDOM() = RANDOM()"), "BOOLEAN false");
}

TEST(Control, RejectGivesItsReason) {
  for (const char* sql :
       {"COALESCE(CAST(NULL AS INT), REJECT('no'), 1)", "CASE WHEN FALSE THEN 1 ELSE REJECT('no') END",
        "POWER(NULL, ABS(REJECT('no')))", "ARRAY[1, REJECT('no')]",
        "ARRAY_LENGTH(TRANSFORM(ARRAY[1, NULL], x => IFNULL(x, REJECT('no'))))"}) {
    const Outcome outcome(sql);
    EXPECT_TRUE(outcome.frame.rejected) << sql;
    EXPECT_EQ(outcome.frame.failure, "no") << sql;
  }
  EXPECT_TRUE(Outcome("REJECT(NULL)").frame.rejected);
  EXPECT_FALSE(Outcome("IFNULL(1, REJECT('no'))").frame.rejected);
}

TEST(Control, NoFailureIsLost) {
  const std::optional<std::string> division = Outcome("1 / 0").frame.failure;
  ASSERT_TRUE(division);
  EXPECT_EQ(Outcome("COALESCE(1 / 0, 5)").frame.failure, division);
  EXPECT_EQ(Outcome("1 / 0 + COALESCE(ABS(2 / 1), 5)").frame.failure, division);

  const Outcome rejected("COALESCE(1 / 0, REJECT('no'))");
  EXPECT_EQ(rejected.frame.failure, division);
  EXPECT_TRUE(rejected.frame.rejected);

  const Outcome second_try("COALESCE(ABS(1 / 0), 5)");
  EXPECT_EQ(second_try.value.as_integer(), 5);
  EXPECT_FALSE(second_try.frame.failure);
  EXPECT_EQ(second_try.frame.tolerated, division);
}

TEST(Numbers, Rounding) {
  const std::string nines(75, '9');
  expect({
      {"ABS(-2147483648)", "INT -2147483648"},
      {"ABS(-9223372036854775808)", "BIGINT -9223372036854775808"},
      {"SIGN(SQRT(-1))", "INT 0"},
      {"ROUND(0.49999999999999994e0)", "BIGINT 0"},
      {"ROUND(1e300)", "BIGINT 9223372036854775807"},
      {"ROUND(SQRT(-1))", "BIGINT 0"},
      {"ROUND(9007199254740993)", "BIGINT 9007199254740993"},
      {"ROUND(-2.5)", "DECIMAL(1, 0) -2"},
      {"ROUND(-2.51)", "DECIMAL(1, 0) -3"},
      {"ROUND(CAST(0.5 AS DECIMAL(2, 2)))", "DECIMAL(1, 0) 1"},
      {"ROUND(1.25, 5)", "DECIMAL(3, 2) 1.25"},
      {"ROUND(1.25, -2147483648)", "DECIMAL(3, 2) 0.00"},
      {"ROUND(1.25, NULL)", "DECIMAL(3, 2) null"},
      {"ROUND(123456789012345678901234.565, 2)", "DECIMAL(27, 3) 123456789012345678901234.570"},
      {"ROUND(-0.125e0, 2)", "DOUBLE -0.12"},
      {"ROUND(-0.4e0, 0)", "DOUBLE 0.0"},
      {"ROUND(5e0, -1)", "DOUBLE 10.0"},
      {"ROUND(9.9999999999999e0, 3)", "DOUBLE 10.0"},
      {"ROUND(0.1e0, 2147483647)", "DOUBLE 0.1"},
      {"ROUND(9e300, -2147483648)", "DOUBLE 0.0"},
      {"ROUND(1.7e308, -308)", "fails: cannot round 1.7E308"},
      {"ROUND(SQRT(-1), 1)", "fails: cannot round NaN"},
      {"TRUNC(0.29e0, 2)", "DOUBLE 0.29"},
      {"TRUNC(-199.99, -2)", "DECIMAL(5, 2) -100.00"},
      {"CEIL(-0.5)", "DECIMAL(2, 1) 0.0"},
      {"CEIL(9.5)", "DECIMAL(2, 1) 10.0"},
      {"FLOOR(-0.01)", "DECIMAL(3, 2) -1.00"},
      {"FLOOR(-3.00)", "DECIMAL(3, 2) -3.00"},
      {"CEIL(" + nines + ".5)", "fails: the rounded number has more than 76 digits"},
  });
}

TEST(Numbers, Mathematics) {
  expect({
      {"LN(0)", "DOUBLE -Infinity"},
      {"LOG(1, 5)", "DOUBLE NaN"},
      {"LOG(0, 5)", "DOUBLE NaN"},
      {"COT(0)", "DOUBLE Infinity"},
      {"POWER(1, SQRT(-1))", "DOUBLE NaN"},
      {"ROUND(GEO_DISTANCE(10, 20, -10, -160, NULL))", "BIGINT 20015"},
      {"GEO_DISTANCE(NULL, 0, 0, 0, 'km')", "DOUBLE null"},
      {"GEO_DISTANCE(0, 0, 91, 0)", "fails: the latitude 91 is not between -90 and 90"},
      {"GEO_DISTANCE(0, 0, 0, 0, 'm')", "fails: the unit \"m\" is neither KM nor MI"},
  });
}

TEST(Numbers, GreatestAndLeast) {
  expect({
      {"GREATEST(9007199254740993, 9007199254740992)", "BIGINT 9007199254740993"},
      {"LEAST(100.5, 0.125)", "DECIMAL(6, 3) 0.125"},
      {"GREATEST(1, 3000000000, 2.5, 1e0)", "DOUBLE 3.0E9"},
      {"GREATEST(1e0, SQRT(-1))", "DOUBLE NaN"},
      {"LEAST(CAST(NULL AS INT), NULL)", "INT null"},
      {"LEAST('2026-01-02', CAST('2026-03-04' AS DATE))", "DATE 2026-01-02"},
      {"LEAST('soon', CAST('2026-03-04' AS DATE))", "refused: cannot read \"soon\" as DATE"},
      {"LEAST(1, 3000000000)", "refused: LEAST does not accept (INT, BIGINT)"},
      {"LEAST(1e0, 'a')", "refused: LEAST does not accept (DOUBLE, STRING)"},
      {"LEAST(NULL)", "refused: LEAST does not accept (NULL)"},
      {"LEAST(TRUE)", "refused: LEAST does not accept (BOOLEAN)"},
      {"LEAST()", "refused: LEAST does not accept ()"},
  });
}

TEST(Collections, Arrays) {
  expect({
      {"ARRAY_SORT(ARRAY[SQRT(-1), NULL, 0e0, -0e0, -1e0])", "ARRAY<DOUBLE> [-1.0, -0.0, 0.0, NaN, null]"},
      {"ARRAY_SORT(ARRAY[TRUE, FALSE])", "ARRAY<BOOLEAN> [false, true]"},
      {"ARRAY_SORT(ARRAY[1], 'up')", "fails: the direction \"up\" is neither ASC nor DESC"},
      {"ARRAY_MAX(ARRAY[ARRAY[1]])", "refused: elements of type ARRAY<INT> have no order"},
      {"ARRAY_MIN(ARRAY[CAST(NULL AS INT)])", "INT null"},
      {"ARRAY_DISTINCT(ARRAY[SQRT(-1), -SQRT(-1)])", "ARRAY<DOUBLE> [NaN]"},
      {"ARRAY_DISTINCT(ARRAY[MAP('a' := 1, 'b' := 2), MAP('a' := 2, 'b' := 1), MAP('b' := 2, 'a' := 1)])",
       "ARRAY<MAP<STRING, INT>> [{a=1, b=2}, {a=2, b=1}]"},
      {"ARRAY_CONTAINS(ARRAY[STRUCT(M := MAP('a' := 1, 'b' := 2))], STRUCT(M := MAP('b' := 2, 'a' := 1)))",
       "BOOLEAN true"},
      {"ARRAY_CONTAINS(ARRAY[1, NULL], NULL)", "BOOLEAN true"},
      {"ARRAY_EXCEPT(ARRAY[1, NULL], ARRAY[NULL, 1])", "ARRAY<INT> []"},
      {"ARRAY_INTERSECT(ARRAY[NULL, 2, NULL], ARRAY[3, NULL, 3])", "ARRAY<INT> [null]"},
      {"ARRAY_UNION(ARRAY[1], NULL)", "ARRAY<INT> null"},
      {"ARRAY_LENGTH(ARRAY_EXCEPT(GENERATE_SERIES(30000, 1), GENERATE_SERIES(2, 30000, 2)))", "INT 15000"},
      {"ARRAY_JOIN(ARRAY[1.50, 2.25], NULL)", "STRING 1.502.25"},
      {"NULLIF(ARRAY[1, NULL], ARRAY[1, NULL])", "ARRAY<INT> null"},
      {"NULLIF(1, NULL)", "INT 1"},
      {"SLICE(ARRAY[1, 2], 3, 2)", "ARRAY<INT> []"},
      {"SLICE(ARRAY[1, 2], 0, 1)", "ARRAY<INT> null"},
      {"SLICE(ARRAY[1, 2], 2, -2147483648)", "ARRAY<INT> null"},
      {"GENERATE_SERIES(5, 5, -3)", "ARRAY<INT> [5]"},
      {"GENERATE_SERIES(-2147483648, 2147483647, 2147483647)", "ARRAY<INT> [-2147483648, -1, 2147483646]"},
      {"GENERATE_SERIES(1, 5, 0)", "fails: a step of 0 does not lead from 1 to 5"},
      {"GENERATE_SERIES(5, 1, 1)", "fails: a step of 1 does not lead from 5 to 1"},
  });
}

TEST(Collections, Maps) {
  expect({
      {"AS_MAP(ARRAY['a', 'b', 'a', 'c'], ARRAY[1, 2, 3])", "MAP<STRING, INT> {a=3, b=2, c=null}"},
      {"AS_MAP(ARRAY['a', NULL], ARRAY[1, 2])", "fails: a key of the map is NULL"},
      {"MAP_UNION(NULL, MAP('a' := 1))", "MAP<STRING, INT> {a=1}"},
      {"MAP_UNION(MAP('a' := 1), MAP('a' := CAST(NULL AS INT)))", "MAP<STRING, INT> {a=null}"},
      {"ENTRIES(MAP('b' := 1, 'a' := 2), FALSE)[1]->K", "STRING b"},
  });
}

TEST(Collections, TableFunctions) {
  const std::string empty = "ARRAY_REMOVE(ARRAY[1], 1)";
  expect({
      {"EXPLODE(" + empty + ")", "ARRAY<INT> []"},
      {"EXPLODE(CAST(NULL AS ARRAY<INT>))", "ARRAY<INT> []"},
      {"EXPLODE_OUTER(" + empty + ")", "ARRAY<INT> [null]"},
      {"EXPLODE_INDEX(CAST(NULL AS ARRAY<STRING>))", "ARRAY<INT> []"},
      {"CUBE_EXPLODE(" + empty + ")", "ARRAY<ARRAY<INT>> [[]]"},
      {"CUBE_EXPLODE(ARRAY[NULL, 7, NULL])", "ARRAY<ARRAY<INT>> [[null, null, null], [null, 7, null]]"},
      {"CUBE_EXPLODE(GENERATE_SERIES(1, 17))", "fails: a cube of 17 values has more than 100,000 rows"},
  });
}

TEST(Lambdas, ScopesAndTypes) {
  expect({
      {"TRANSFORM(ARRAY[1, 2], x => TRANSFORM(ARRAY[10, 20], y => x + y))",
       "ARRAY<ARRAY<INT>> [[11, 21], [12, 22]]"},
      {"TRANSFORM(CAST(NULL AS ARRAY<INT>), x => 'a')", "ARRAY<STRING> null"},
      {"TRANSFORM(ARRAY[1, NULL], x => x + 1)", "ARRAY<INT> null"},
      {"TRANSFORM(ARRAY[-1, NULL], x => ABS(x))", "ARRAY<INT> [1, null]"},
      {"TRANSFORM(MAP('a' := 1), (k, v) => v, (k, v) => k)", "MAP<INT, STRING> {1=a}"},
      {"TRANSFORM(MAP('a' := 1, 'b' := 2), (k, v) => 'c', (k, v) => v)",
       "fails: TRANSFORM gives the key \"c\" twice"},
      {"TRANSFORM(MAP('a' := 1), (k, v) => k, (k, v) => NULLIF(v, 1))",
       "fails: TRANSFORM gives the key \"a\" a NULL value"},
      {"FILTER(ARRAY[TRUE, NULL, FALSE], x => x)", "ARRAY<BOOLEAN> [true]"},
      {"FILTER(MAP('a' := 1, 'b' := NULL), (k, v) => v IS NOT NULL)", "MAP<STRING, INT> {a=1}"},
      {"REDUCE(CAST(NULL AS ARRAY<INT>), 4, (s, x) => s + x)", "INT 4"},
      {"REDUCE(ARRAY[1], CAST(NULL AS INT), (s, x) => x)", "INT null"},
      {"REDUCE(ARRAY[1.5], 0, (s, x) => x)",
       "refused: the lambda of REDUCE gives DECIMAL(2, 1), but its state is INT"},
      {"TRANSFORM(ARRAY[1], x => NULL)",
       "refused: the result of this lambda is always NULL, so it has no type"},
      {"TRANSFORM(ARRAY[1], (x, y) => x)", "refused: TRANSFORM needs a lambda of 1 parameter here"},
      {"TRANSFORM(MAP('a' := 1), (k, v) => v)", "refused: TRANSFORM does not accept (MAP<STRING, INT>, ...)"},
      {"FILTER(1, x => TRUE)", "refused: FILTER does not accept (INT, ...)"},
      {"REDUCE()", "refused: REDUCE does not accept ()"},
  });
}

TEST(Budget, ResultsAreBounded) {
  const std::string long_text = "ARRAY_JOIN(GENERATE_SERIES(1, 20000))";
  expect({
      {"GENERATE_SERIES(-9223372036854775808, 9223372036854775807)",
       "fails: the result would hold more than 8,388,608 values"},
      {"TRANSFORM(ARRAY[" + long_text + "], s => TRANSFORM(GENERATE_SERIES(1, 5000), x => s))",
       "fails: the results of a lambda come to more than 256 MiB"},
      {"ARRAY_JOIN(GENERATE_SERIES(1, 5000), " + long_text + ")",
       "fails: the joined text is longer than 16 MiB"},
  });
}

// Each starts close to its limit, and would not end in hours if nothing stopped it.
TEST(Budget, NestedLambdasAreStopped) {
  const expr::ExpressionPtr code = compile_text(
      "TRANSFORM(ARRAY[GENERATE_SERIES(1, 10000)], a => "
      "REDUCE(a, 0, (s, x) => REDUCE(a, 0, (t, y) => REDUCE(a, 0, (u, z) => ARRAY_LENGTH(ARRAY[x, y, "
      "z])))))");
  Arena arena;
  Frame busy{.arena = arena, .steps = step_limit - 50'000};
  EXPECT_TRUE(code->evaluate(busy).is_null());
  EXPECT_EQ(busy.failure, "its functions take more than 50,000,000 steps");

  arena.reset();
  EXPECT_EQ(arena.used(), 0U);
  arena.bytes(memory_limit - limits::mib);
  Frame full{.arena = arena};
  EXPECT_TRUE(code->evaluate(full).is_null());
  EXPECT_EQ(full.failure, "its functions need more than 512 MiB for one record");
  arena.reset();
  EXPECT_EQ(arena.used(), 0U);
}

}  // namespace
}  // namespace weir::functions
