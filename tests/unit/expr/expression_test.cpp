#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "base/limits.hpp"
#include "expr/call.hpp"
#include "expr/compiler.hpp"
#include "expr/value_text.hpp"
#include "sql/parser.hpp"

namespace weir::expr {
namespace {

/// An expression, and its "TYPE value", "TYPE value despite: message", "fails: message" or "rejected".
using Cases = std::vector<std::pair<std::string, std::string>>;

struct Mistake {
  std::string text;  ///< The error's span is between ~ marks.
  std::string message;
  std::string hint;  ///< A part of it.
};

class Reject final : public Expression {
 public:
  Reject() : Expression(Type()) {}
  Value evaluate(Frame& frame) const override {
    frame.rejected = true;
    return frame.fail("rejected");
  }
};

class Apply final : public Expression {
 public:
  Apply(Operand& argument, Operand& body)
      : Expression(body.type()), argument_(argument), lambda_(std::move(body.code)) {}
  Value evaluate(Frame& frame) const override {
    const Value argument = argument_(frame);
    return lambda_({&argument, 1}, frame);
  }

 private:
  Input argument_;
  Lambda lambda_;
};

/// REJECT(), and APPLY(value, x => ...).
ExpressionPtr test_function(Call& call) {
  if (call.syntax().text == "REJECT") return std::make_unique<Reject>();
  Operand argument = call.argument(0);
  Operand body = call.lambda_body(1, {&argument.type(), 1});
  return std::make_unique<Apply>(argument, body);
}

/// One row. Columns whose names start with NO_ are NULL.
class Expressions : public testing::Test {
 protected:
  Expressions() {
    const auto integer = Value::of_integer;
    const auto text = Value::of_text;
    add("I", "INT", integer(7));
    add("BIG", "BIGINT", integer(9'007'199'254'740'993));  // no double holds it
    add("D", "DOUBLE", Value::of_double(0.1));
    add("S", "STRING", text("se\u00f1al"));
    add("WHEN_TEXT", "STRING", text("1970-01-02"));
    add("TS", "TIMESTAMP", integer(86'400'010));
    add("DAY", "DATE", integer(1));
    add("CLOCK", "TIME", integer(5000));
    add("ROWTIME", "BIGINT", integer(1000));
    add("NO_I", "INT", {});
    add("NO_S", "STRING", {});
    add("NO_B", "BOOLEAN", {});
    add("NO_A", "ARRAY<STRUCT<X INT>>", {});
    add("A", "ARRAY<INT>", items({integer(10), {}, integer(30)}));
    add("WORDS", "ARRAY<STRING>", items({text("1"), text("x")}));
    add("M", "MAP<STRING, INT>",
        items({text("1"), integer(1), text("2"), integer(2), text("01"), integer(3)}));
    add("SHUFFLED", "MAP<STRING, BIGINT>",
        items({text("01"), integer(3), text("1"), integer(1), text("2"), integer(2)}));
    add("OTHER", "MAP<STRING, INT>",
        items({text("01"), integer(1), text("1"), integer(3), text("2"), integer(2)}));
    add("P", "STRUCT<NAME STRING, `age` INT, PETS ARRAY<INT>>", items({text("Ann"), integer(40), {}}));
  }

  void add(const std::string& name, const std::string& type, Value value) {
    columns_[name] = {row_.size(), sql::parse_expression("CAST(NULL AS " + type + ")").type};
    row_.push_back(value);
  }

  std::string run(const std::string& text, NullLogic nulls = NullLogic::ksqldb) {
    const auto resolve = [this](const sql::Expr& reference) {
      const auto& [index, type] = columns_.at(reference.text);
      return make_column(index, type);
    };
    const Environment environment{resolve, test_function, nulls};
    const ExpressionPtr code = compile(sql::parse_expression(text), environment);
    Arena arena;
    const Row row{.columns = row_};
    Frame frame{.row = &row, .arena = arena};
    const Value value = code->evaluate(frame);
    if (frame.failure) return frame.rejected ? "rejected" : "fails: " + *frame.failure;
    std::string result = code->type().to_string() + " ";
    append_text(result, value, code->type());
    return frame.tolerated ? result + " despite: " + *frame.tolerated : result;
  }

  void expect(const Cases& cases) {
    for (const auto& [text, expected] : cases) EXPECT_EQ(run(text), expected) << text;
  }

  void expect_all(const std::string& truth, const std::vector<std::string>& conditions,
                  NullLogic nulls = NullLogic::ksqldb) {
    for (const std::string& text : conditions) EXPECT_EQ(run(text, nulls), "BOOLEAN " + truth) << text;
  }

  void expect_refused(const Mistake& mistake) {
    SCOPED_TRACE(mistake.text);
    std::string text = mistake.text;
    std::erase(text, '~');
    try {
      ADD_FAILURE() << "gave " << run(text);
    } catch (const ScriptError& error) {
      EXPECT_EQ(text.insert(error.span().end, "~").insert(error.span().begin, "~"), mistake.text);
      EXPECT_EQ(error.what(), mistake.message);
      EXPECT_TRUE(error.hint().contains(mistake.hint)) << error.hint();
    }
  }

 private:
  Value items(std::vector<Value> values) { return Value::of_items(lists_.emplace_back(std::move(values))); }

  std::map<std::string, std::pair<std::size_t, Type>> columns_;
  std::vector<Value> row_;
  std::deque<std::vector<Value>> lists_;
};

TEST_F(Expressions, Literals) {
  expect({
      {"NULL", "NULL null"},
      {"tRue", "BOOLEAN true"},
      {"-2147483648", "INT -2147483648"},
      {"2147483648", "BIGINT 2147483648"},
      {"-9223372036854775808", "BIGINT -9223372036854775808"},
      {"02.340", "DECIMAL(4, 3) 2.340"},
      {".005", "DECIMAL(4, 3) 0.005"},
      {"1e-1", "DOUBLE 0.1"},
      {"''", "STRING "},
  });
}

TEST_F(Expressions, Arithmetic) {
  expect({
      {"6 % 4 / 2 * 6 - +i", "INT -1"},
      {"-i / 2", "INT -3"},
      {"-i % 2", "INT -1"},
      {"2147483647 + 1", "INT -2147483648"},
      {"65536 * 65536", "INT 0"},
      {"-2147483648 / -1", "INT -2147483648"},
      {"-(-2147483648)", "INT -2147483648"},
      {"big + i", "BIGINT 9007199254741000"},
      {"9223372036854775807 * 2", "BIGINT -2"},
      {"-9223372036854775808 / -1", "BIGINT -9223372036854775808"},
      {"-9223372036854775808 % -1", "BIGINT 0"},
      {"i / 0", "fails: division by zero: 7 / 0"},
      {"i % 0", "fails: division by zero: 7 % 0"},
      {"no_i / 0", "INT null"},
      {"-no_i * 1.5", "DECIMAL(13, 1) null"},
      {"d + 0.2", "DOUBLE 0.30000000000000004"},
      {"-d / 0", "DOUBLE -Infinity"},
      {"i % 2e0 * 3 - 1", "DOUBLE 2.0"},
      {"0.1 + 0.2", "DECIMAL(3, 1) 0.3"},
      {"big - 0.5", "DECIMAL(21, 1) 9007199254740992.5"},
      {"10.10 * -(2.00)", "DECIMAL(8, 4) -20.2000"},
      {"10.10 / 20.00", "DECIMAL(11, 7) 0.5050000"},
      {"-10.10 % 2.0", "DECIMAL(3, 2) -0.10"},
      {"10.10 / 0", "fails: division by zero: 10.10 / 0"},
      {"1.0 / 3.0",
       "fails: 1.0 / 3.0 has no exact result in DECIMAL(8, 6); cast one side to DOUBLE for a rounded one"},
      {"CAST(2 AS DECIMAL(76, 1)) * CAST(3 AS DECIMAL(76, 1))", "DECIMAL(76, 2) 6.00"},
  });
}

TEST_F(Expressions, Comparisons) {
  expect_all("true", {"i > 6",
                      "i >= 7",
                      "6 < i",
                      "i <= 7.0",
                      "i <> 7.01",
                      "d = 0.1",
                      "0.1 = d",
                      "i > d",
                      "d < i",
                      "1.0 = 1.00",
                      "big > 9007199254740992",
                      "big > 9007199254740992.9",
                      "0e0 = -0e0",
                      "true <> false",
                      "'Z' < 'a'",
                      "'a' < 'ab'",
                      "s > 'sez'",
                      "'\U0001F600' < '\uFFFD'",
                      "CAST('gA==' AS BYTES) < CAST('AQ==' AS BYTES)",
                      "ts = '1970-01-02T01:00:00.010+01:00'",
                      "'1970' < ts",
                      "day = '1970-01-02'",
                      "day < ts",
                      "ts > day",
                      "day = CAST('1970-01-02' AS TIMESTAMP)",
                      "when_text = day",
                      "clock > '00:00:04.999'",
                      "rowtime = '1970-01-01T00:00:01'",
                      "'1971' > rowtime",
                      "rowtime = '1970-01-01T04:45:01+0445'",
                      "a = a",
                      "m = shuffled",
                      "m <> other",
                      "a = CAST(a AS ARRAY<DECIMAL(4, 1)>)",
                      "p = CAST(p AS STRUCT<`age` BIGINT, NAME STRING>)",
                      "p <> CAST(p AS STRUCT<NAME STRING>)",
                      "i IS DISTINCT FROM no_i",
                      "no_i IS NOT DISTINCT FROM no_i",
                      "0e0 / 0 IS NOT DISTINCT FROM 0e0 / 0",
                      "no_i IS NULL",
                      "NULL IS NULL",
                      "i IS NOT NULL"});
  expect_all("false", {"i > 7", "i < 7", "i = 8", "i <> 7", "big = 9007199254740992.0", "a <> a", "m = other",
                       "0e0 / 0 >= 0", "0e0 / 0 <> 0"});
  expect({{"ts > s", "fails: cannot cast \"se\u00f1al\" to TIMESTAMP"}});
}

TEST_F(Expressions, BetweenAndIn) {
  expect_all("true",
             {"i BETWEEN 7 AND 7.0", "d BETWEEN 0 AND 0.1", "s BETWEEN 's' AND 't'", "i NOT BETWEEN 8 AND 6",
              "rowtime BETWEEN '1970' AND '1971'", "'1970-01-02' BETWEEN day AND ts", "i IN (1, NULL, 7.00)",
              "i IN (' 7.0')", "d IN ('0.1')", "'10.30' IN (true, 10.30)", "true IN ('n', 'Tr')",
              "day IN ('1970-01-02')", "m IN (other, shuffled)", "big IN (1e0, 9007199254740993)"});
  expect_all("false", {"i BETWEEN 1 AND 6.9", "i IN (7.1, '4294967303')", "'10.3' IN (10.30)",
                       "big IN (1e0, 9007199254740992)"});
}

TEST_F(Expressions, NullLogic) {
  const std::vector<std::string> unknown = {
      "no_i = 1",    "1 <> no_i",   "no_a <> no_a",   "no_i BETWEEN 1 AND 2", "i BETWEEN no_i AND 9",
      "no_i IN (1)", "NULL IN (1)", "i IN (1, NULL)", "no_i > 0 AND true",    "no_i > 0 OR false"};
  expect_all("false", unknown);
  expect_all("null", unknown, NullLogic::standard);
  expect_all("true", {"NOT no_i = 1", "no_i NOT IN (1)", "true OR no_b", "true OR i / 0 = 1"});
  expect_all("null", {"NOT no_b", "no_b AND true", "no_b OR true", "no_b AND false", "no_s LIKE '%'",
                      "s NOT LIKE no_s"});
  expect_all("null", {"NOT no_i = 1", "i NOT IN (1, NULL)"}, NullLogic::standard);
  expect_all("false", {"no_i > 0 AND false", "i BETWEEN no_i AND 6", "false AND i / 0 = 1"},
             NullLogic::standard);
}

TEST_F(Expressions, NullInAnOperatorMakesAllAroundItNull) {
  const std::vector<std::string> voided = {"no_i + 1 > 5 OR i = 7",
                                           "-no_i IS NULL",
                                           "+no_i IS NULL",
                                           "a[no_i] IS NULL",
                                           "no_s LIKE 'a' OR true",
                                           "no_b OR true",
                                           "CASE WHEN no_b THEN false ELSE true END",
                                           "i IN (7, no_i * 2)",
                                           "APPLY(no_i + 1, x => true)",
                                           "APPLY(no_i, x => x + 1) IS NULL"};
  expect_all("null", voided);
  expect_all("true", voided, NullLogic::standard);
  expect_all("true", {"i = 7 OR no_i + 1 > 5", "NOT no_i = no_i + 1", "i NOT BETWEEN no_i AND -no_i",
                      "no_a[no_i] IS NULL", "m[no_s] IS NULL", "CAST(no_i + 1 AS INT) IS NULL",
                      "ARRAY[no_i + 1][1] IS NULL", "APPLY(APPLY(no_i, x => x + 1), x => x IS NULL)"});
  EXPECT_EQ(run("'a' + no_s", NullLogic::standard), "STRING null");
}

TEST_F(Expressions, AFailureStopsAtACastOrAnItem) {
  expect({
      {"ARRAY[i / 0, i]", "ARRAY<INT> [null, 7] despite: division by zero: 7 / 0"},
      {"STRUCT(a := i, b := i % 0)", "STRUCT<A INT, B INT> Struct{A=7} despite: division by zero: 7 % 0"},
      {"CAST(when_text AS INT) IS NULL", R"(BOOLEAN true despite: cannot cast "1970-01-02" to INT)"},
      {"i / 0 IS NULL", "fails: division by zero: 7 / 0"},
      {"i / 0 + CAST(s AS INT)", "fails: division by zero: 7 / 0"},
  });
  EXPECT_EQ(run("CAST('x' AS INT) > 0", NullLogic::standard), R"(fails: cannot cast "x" to INT)");
}

TEST_F(Expressions, RejectIsLazyAndNothingStopsIt) {
  expect({{"CASE WHEN i = 7 THEN 'a' ELSE REJECT() END", "STRING a"},
          {"CASE i WHEN 1 THEN REJECT() ELSE 2 END", "INT 2"}});
  for (const char* text :
       {"CASE WHEN i = 1 THEN 'a' ELSE REJECT() END", "CASE WHEN no_s LIKE 'a' THEN 1 ELSE REJECT() END",
        "CAST(REJECT() AS INT) IS NULL", "ARRAY[1, REJECT()]", "i IN (7, REJECT())", "'a' || REJECT()"}) {
    EXPECT_EQ(run(text), "rejected") << text;
  }
}

TEST_F(Expressions, Lambdas) {
  expect({{"APPLY(2, x => APPLY(x + 1, y => x * 10 + y) + x + i)", "INT 32"},
          {"APPLY('a', i => i)", "STRING a"}});
}

TEST_F(Expressions, Constructors) {
  expect({
      {"ARRAY[NULL, i, big]", "ARRAY<BIGINT> [null, 7, 9007199254740993]"},
      {"ARRAY[1, ' 3e2', 0.25]", "ARRAY<DECIMAL(12, 2)> [1.00, 300.00, 0.25]"},
      {"ARRAY[1, '3000000000']", "ARRAY<BIGINT> [1, 3000000000]"},
      {"ARRAY[1.5, d]", "ARRAY<DOUBLE> [1.5, 0.1]"},
      {"ARRAY['a', 1.50, TRUE]", "ARRAY<STRING> [a, 1.50, true]"},
      {"ARRAY[TRUE, 'n']", "ARRAY<BOOLEAN> [true, false]"},
      {"ARRAY['1970-01-05', day, when_text]", "ARRAY<DATE> [1970-01-05, 1970-01-02, 1970-01-02]"},
      {"ARRAY[a, ARRAY['2', NULL], ARRAY[big]]",
       "ARRAY<ARRAY<BIGINT>> [[10, null, 30], [2, null], [9007199254740993]]"},
      {"ARRAY[STRUCT(a := 1, b := 2), STRUCT(b := '2.5', c := TRUE)]",
       "ARRAY<STRUCT<B DECIMAL(11, 1), C BOOLEAN, A INT>> [Struct{B=2.0,A=1}, Struct{B=2.5,C=true}]"},
      {"MAP('k' := i, 2 := '3', NULL := NULL)", "MAP<STRING, INT> {k=7, 2=3, null=null}"},
      {"MAP(i := 'first', 1 := 'one', 7 := 'last')", "MAP<INT, STRING> {1=one, 7=last}"},
      {"MAP('a' := 1, 'b' := 2)['b']", "INT 2"},
      {"STRUCT()", "STRUCT<> Struct{}"},
      {"STRUCT(`n` := i, inner := STRUCT(a := a))->inner->a[3]", "INT 30"},
  });
  expect_all("true", {"a = ARRAY[10, NULL, 30]", "a IN (ARRAY[1], ARRAY['10', NULL, '30.0'])",
                      "ARRAY['1'] IN (ARRAY[1])", "m IN (MAP('01' := '3', 1 := '1', 2 := '2'))",
                      "p IN (STRUCT(`age` := '40', name := 'Ann'))", "CAST('YQ==' AS BYTES) IN ('YQ==')"});
  expect_all("false", {"p IN (STRUCT(age := 40, name := 'Ann'))", "NULL IN (NULL)"});
  EXPECT_EQ(compile(sql::parse_expression("ARRAY[STRUCT(zipCode := 1), STRUCT(b := 1)]"), {})
                ->type()
                .element()
                .fields()[1]
                .declared,
            "zipCode");
}

TEST_F(Expressions, BuiltTypesAreBounded) {
  std::string text = "i";
  for (int i = 0; i < 60; ++i) text.insert(0, "APPLY(").append(", x => STRUCT(a := x, b := x))");
  EXPECT_THROW(run(text), ScriptError);
}

TEST_F(Expressions, Strings) {
  expect({{"s + '!' || '?'", "STRING se\u00f1al!?"},
          {"'a' + no_s", "STRING anull"},
          {"no_s || 'a' || NULL", "STRING a"},
          {"CAST('YQ==' AS BYTES) || CAST('Yg==' AS BYTES)", "BYTES YWI="},
          {"s LIKE 'a' + '!' ESCAPE '!'", R"(fails: the LIKE pattern "a!" ends with its escape character)"}});
  expect_all("true",
             {"s LIKE 'se_al'", "s LIKE '%\u00f1%'", "s LIKE s", "'' LIKE ''", "'' LIKE '%%'",
              "'aab' LIKE '%ab'", "'abcab' LIKE 'a%b'", "'ab\nb' LIKE '%b\n%'", "'5%' LIKE '_!%' ESCAPE '!'",
              "'a!' LIKE 'a!!' ESCAPE '!'", "'_' LIKE '\u00f1_' ESCAPE '\u00f1'", "'%' LIKE '%%' ESCAPE '%'",
              "'a\\b' LIKE 'a\\_'"});
  expect_all("false", {"'a\nb' LIKE 'a_b'", "'a\rb' LIKE '%b'", "'a\u2028' LIKE 'a%'", "s LIKE 'se__al'",
                       "s LIKE 'SE%'", "s LIKE 'se'", "'' LIKE '_'", "'a' LIKE ''", "'ab' LIKE '%a'",
                       "'a' LIKE '%a_'", "'abc' LIKE 'a.c'", "'55' LIKE '_!%' ESCAPE '!'"});
}

TEST_F(Expressions, StringWorkIsBounded) {
  const std::string many(limits::record_bytes / 2 + 1, 'a');
  add("HALF", "STRING", Value::of_text(many));
  add("RUN", "STRING", Value::of_text(std::string_view(many).substr(0, 4000)));
  expect_all("false", {"run LIKE '%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%b'"});
  EXPECT_TRUE(run("run LIKE '%" + many.substr(0, 2000) + "b'").ends_with("takes too many steps"));
  EXPECT_EQ(run("CAST(ARRAY[half, half] AS STRING)"), "fails: casting to STRING gives more than 16 MiB");
  EXPECT_TRUE(run("half || half").ends_with("gives more than 16 MiB"));
}

TEST_F(Expressions, CaseAndAccess) {
  expect({
      {"CASE WHEN no_i > 1 THEN 'a' WHEN i > 1 THEN 'b' WHEN true THEN 'c' END", "STRING b"},
      {"CASE WHEN i < 1 THEN i / 0 END", "INT null"},
      {"CASE WHEN i < 1 THEN NULL ELSE 1.5 END", "DECIMAL(2, 1) 1.5"},
      {"CASE i WHEN 1 THEN 'a' WHEN 7.0 THEN 'b' END", "STRING b"},
      {"CASE no_i WHEN no_i THEN 1 ELSE 2 END", "INT 2"},
      {"a[1]", "INT 10"},
      {"a[-1]", "INT 30"},
      {"a[-3]", "INT 10"},
      {"m['01']", "INT 3"},
      {"p->name", "STRING Ann"},
      {"p->`age`", "INT 40"},
  });
  for (const char* missing : {"a[0]", "a[2]", "a[4]", "a[-4]", "a[no_i]", "a[-9223372036854775808]", "m['x']",
                              "m[no_s]", "p->pets[1]", "no_a[1]->x"}) {
    EXPECT_EQ(run(missing), "INT null") << missing;
  }
}

TEST_F(Expressions, Casts) {
  expect({
      {"CAST(NULL AS ARRAY<INT>)", "ARRAY<INT> null"},
      {"CAST(no_i AS STRING)", "STRING null"},
      {"CAST(4294967297 AS INT)", "INT 1"},
      {"CAST(-4294967297.9 AS INT)", "INT -1"},
      {"CAST(-1.9e0 AS INT)", "INT -1"},
      {"CAST(1e10 AS INT)", "INT 2147483647"},
      {"CAST(1e19 AS BIGINT)", "BIGINT 9223372036854775807"},
      {"CAST(0e0 / 0 AS BIGINT)", "BIGINT 0"},
      {"CAST(big AS DECIMAL(18, 2))", "DECIMAL(18, 2) 9007199254740993.00"},
      {"CAST(10 AS DECIMAL(2, 1))", "fails: cannot cast 10 to DECIMAL(2, 1)"},
      {"CAST(-1.25 AS DECIMAL(2, 1))", "DECIMAL(2, 1) -1.3"},
      {"CAST(9.95 AS DECIMAL(2, 1))", "fails: cannot cast 9.95 to DECIMAL(2, 1)"},
      {"CAST(2.675e0 AS DECIMAL(9, 2))", "DECIMAL(9, 2) 2.68"},
      {"CAST(2.5e0 AS DECIMAL(1, 0))", "DECIMAL(1, 0) 3"},
      {"CAST(0e0 AS DECIMAL(2, 2))", "DECIMAL(2, 2) 0.00"},
      {"CAST(1e-300 AS DECIMAL(3, 2))", "DECIMAL(3, 2) 0.00"},
      {"CAST(d AS DECIMAL(21, 20))", "DECIMAL(21, 20) 0.10000000000000000555"},
      {"CAST(1e300 AS DECIMAL(76, 0))", "fails: cannot cast 1.0E300 to DECIMAL(76, 0)"},
      {"CAST(d / 0 AS DECIMAL(9, 2))", "fails: cannot cast Infinity to DECIMAL(9, 2)"},
      {"CAST(' 12 ' AS INT)", "INT 12"},
      {"CAST('2147483648' AS INT)", R"(fails: cannot cast "2147483648" to INT)"},
      {"CAST('1.5' AS BIGINT)", R"(fails: cannot cast "1.5" to BIGINT)"},
      {"CAST('1e3' AS DOUBLE)", "DOUBLE 1000.0"},
      {"CAST('NaN' AS DOUBLE)", R"(fails: cannot cast "NaN" to DOUBLE)"},
      {"CAST('1.005' AS DECIMAL(3, 2))", "DECIMAL(3, 2) 1.01"},
      {"CAST('Ye' AS BOOLEAN)", "BOOLEAN true"},
      {"CAST('1' AS BOOLEAN)", "BOOLEAN false"},
      {"CAST('?' AS BYTES)", R"(fails: cannot cast "?" to BYTES)"},
      {"CAST('2026-03-01T00:30:00.123456+01:00' AS TIMESTAMP)", "TIMESTAMP 2026-02-28T23:30:00.123"},
      {"CAST(CAST('1969-12-31T23:59:58' AS TIMESTAMP) AS TIME)", "TIME 23:59:58"},
      {"CAST(CAST('1969-12-31T23:59:58' AS TIMESTAMP) AS DATE)", "DATE 1969-12-31"},
      {"CAST(day AS TIMESTAMP)", "TIMESTAMP 1970-01-02T00:00:00.000"},
      {"CAST(a AS STRING)", "STRING [10, null, 30]"},
      {"CAST(m AS STRING)", "STRING {1=1, 2=2, 01=3}"},
      {"CAST(p AS STRING)", "STRING Struct{NAME=Ann,age=40}"},
      {"CAST(a AS ARRAY<DOUBLE>)", "ARRAY<DOUBLE> [10.0, null, 30.0]"},
      {"CAST(words AS ARRAY<INT>)", R"(fails: cannot cast "x" to INT)"},
      {"CAST(m AS MAP<INT, DOUBLE>)", "MAP<INT, DOUBLE> {2=2.0, 1=3.0}"},
      {"CAST(m AS MAP<DATE, INT>)", R"(fails: cannot cast "1" to DATE)"},
      {"CAST(p AS STRUCT<X INT, `age` DOUBLE>)", "STRUCT<X INT, `age` DOUBLE> Struct{age=40.0}"},
  });
}

TEST_F(Expressions, TypeErrors) {
  const std::vector<Mistake> mistakes = {
      {"~ARRAY[]~", "ARRAY[] has no elements, so it has no type", "empty array"},
      {"~MAP()~", "MAP() has no entries, so it has no type", "empty map"},
      {"~ARRAY[NULL]~", "every element here is NULL, so they have no type", "CAST(NULL"},
      {"~MAP(NULL := 1)~", "every key here is NULL, so they have no type", "CAST(NULL"},
      {"STRUCT(a := ~NULL~)", R"(the field "A" is NULL, so it has no type)", "CAST(NULL"},
      {"ARRAY[1, ~'x'~]", R"(cannot read "x" as INT)", "a number"},
      {"ARRAY[~'x'~, day]", R"(cannot read "x" as DATE)", "2026-01-31"},
      {"ARRAY['1', ~i~]", "this element is INT, but an earlier one is STRING", "CAST(... AS STRING)"},
      {"MAP('a' := 1, 'b' := ~TRUE~)", "this value is BOOLEAN, but an earlier one is INT", "all values"},
      {"~MAP('1' := 1, 1 := 2)~", "this MAP has the same key twice", "remove"},
      {"MAP(~a~ := 1)", "a map's key cannot be an ARRAY, a MAP or a STRUCT", "CAST"},
      {"a IN (ARRAY[~'x'~])", R"(cannot read "x" as INT)", "a number"},
      {"~a IN (ARRAY[s]~)", "cannot compare ARRAY<INT> with ARRAY<STRING>", "CAST"},
      {"~a IN (ARRAY[TRUE]~)", "cannot compare ARRAY<INT> with ARRAY<BOOLEAN>", "CAST"},
      {"APPLY(1, ~(x, y) => x~)", "APPLY needs a lambda of 1 parameter here", "x =>"},
      {"APPLY(~x => x~, 1)", "a lambda cannot stand here", "TRANSFORM"},
      {"APPLY(1, x => APPLY(2, ~x~ => x))", R"(a lambda around this one already has a parameter "X")",
       "another name"},
      {"~-9223372036854775809~", R"(the number "-9223372036854775809" does not fit a BIGINT)", "DECIMAL"},
      {"~1.8e308~", R"(the number "1.8e308" does not fit a DOUBLE)", "largest"},
      {"~s + 1~", "cannot apply + to STRING and INT", "CAST(... AS STRING)"},
      {"~1 * NULL~", "cannot apply * to INT and NULL", "CAST(NULL AS INT)"},
      {"~+s~", "cannot apply + to STRING", "CAST"},
      {"~s || 1~", "cannot apply || to STRING and INT", "CAST(... AS STRING)"},
      {"~i > '1'~", "cannot compare INT with STRING", "remove the quotes"},
      {"~s = i~", "cannot compare STRING with INT", "CAST(... AS INT)"},
      {"~big > '2026'~", "cannot compare BIGINT with STRING", "CAST(... AS BIGINT)"},
      {"~i = NULL~", "cannot compare INT with NULL", "IS NULL"},
      {"~ts > 0~", "cannot compare TIMESTAMP with INT", "compares with text"},
      {"~clock = day~", "cannot compare TIME with DATE", "CAST"},
      {"~a = words~", "cannot compare ARRAY<INT> with ARRAY<STRING>", "CAST"},
      {"~m < m~", "cannot compare MAP<STRING, INT> values by order", "only with ="},
      {"~true > false~", "cannot compare BOOLEAN values by order", "only with ="},
      {"rowtime > ~'today'~", R"(cannot read "today" as TIMESTAMP)", "2026-01-31T"},
      {"day = ~'2026-02-30'~", R"(cannot read "2026-02-30" as DATE)", "2026-01-31"},
      {"i IN (1, ~'x'~)", R"(cannot read "x" as INT)", "a number"},
      {"true IN (~'maybe'~)", R"(cannot read "maybe" as BOOLEAN)", "TRUE or FALSE"},
      {"~i IN (1, s~)", "cannot compare INT with STRING", "CAST"},
      {"true AND ~i~", "AND needs a BOOLEAN, found INT", "compare it"},
      {"NOT ~s~", "NOT needs a BOOLEAN, found STRING", "compare it"},
      {"~i~ LIKE '1'", "LIKE needs a STRING, found INT", "CAST(... AS STRING)"},
      {"s LIKE 'a' ESCAPE ~''~", R"(ESCAPE needs one character, found "")", "ESCAPE '!'"},
      {"s LIKE ~'a!'~ ESCAPE '!'", R"(the LIKE pattern "a!" ends with its escape character)", "twice"},
      {"CASE WHEN ~i~ THEN 1 END", "WHEN needs a BOOLEAN, found INT", "compare it"},
      {"CASE WHEN true THEN big ELSE ~0~ END", "this result of the CASE is INT, but an earlier one is BIGINT",
       "AS BIGINT"},
      {"~CASE WHEN true THEN NULL END~", "every result of this CASE is NULL, so it has no type", "CAST(NULL"},
      {"~p->nmae~", R"(the struct has no field "NMAE")", R"(did you mean "NAME"?)"},
      {"~p->age~", R"(the struct has no field "AGE")", "`age`"},
      {"~m->x~", "-> needs a STRUCT, found MAP<STRING, INT>", "['key']"},
      {"~s~[1]", "[...] needs an ARRAY or a MAP, found STRING", "ARRAY"},
      {"a[~'1'~]", "a position in an array is an INT, found STRING", "[1]"},
      {"m[~1~]", "this map's keys are STRING, found INT", "CAST(... AS STRING)"},
      {"~CAST(i AS BOOLEAN)~", "cannot cast INT to BOOLEAN", "<> 0"},
      {"~CAST(big AS TIMESTAMP)~", "cannot cast BIGINT to TIMESTAMP", "a number casts to"},
      {"~CAST(a AS ARRAY<DATE>)~", "cannot cast ARRAY<INT> to ARRAY<DATE>", "each part"},
  };
  for (const Mistake& mistake : mistakes) expect_refused(mistake);
}

TEST_F(Expressions, TheDeepestTreeRuns) {
  std::string sum = "i";
  for (std::size_t terms = 1; terms < limits::sql_depth; ++terms) sum += "+i";
  EXPECT_EQ(run(sum), "INT 1400");
}

}  // namespace
}  // namespace weir::expr
