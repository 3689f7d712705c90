#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "base/limits.hpp"
#include "sql/mistakes.hpp"
#include "sql/parser.hpp"

namespace weir::sql {
namespace {

TEST(ParserErrors, Characters) {
  expect_errors({
      {"SELECT ~'abc FROM s;~\nSELECT 1", "this string is never closed", "end it with '"},
      {"SELECT ~`a~", "this quoted name is never closed", "end it with `"},
      {"SELECT ~/*~/ a", "this comment is never closed", "*/"},
      {"SELECT ~\u2018~a\u2019", "unexpected \"\u2018\"", "curly quote"},
      {"SELECT~\u00A0~a", "unexpected \"\u00A0\"", "no-break space"},
      {"SELECT a ~==~ 1", R"(unexpected "==")", "a single ="},
      {"SELECT a ~&&~ b", R"(unexpected "&&")", "AND"},
      {"~#~ note", R"(unexpected "#")", "--"},
      {"SELECT ~\x1b~", R"(unexpected "\u001b")", "backticks"},
      {"SELECT 'caf~\xE9~'", "byte 0xE9 is not UTF-8", "save the script as UTF-8"},
      {R"(SELECT ~""~)", "a name cannot be empty", "single quotes"},
  });
}

TEST(ParserErrors, Misspellings) {
  expect_errors({
      {"~SELCT~ a FROM s", R"(expected a statement, found "SELCT")", R"(did you mean "SELECT"?)"},
      {"CREATE ~straem~ s", R"(expected STREAM or TABLE, found "straem")", R"("STREAM"?)"},
      {"SELECT a ~FORM~ s", R"(expected "," or FROM, found "FORM")", R"("FROM"?)"},
      {"SELECT * ~FORM~ s", R"(expected "," or FROM, found "FORM")", R"("FROM"?)"},
      {"SELECT a FROM s ~WHER~ a > 1", R"(expected the end of the statement, found "WHER")", R"("WHERE"?)"},
      {"SELECT a FROM s WHERE a ~ADN~ b", R"(expected the end of the statement, found "ADN")", R"("AND"?)"},
      {"SELECT a FROM s EMIT ~CHANGE~", R"(expected CHANGES or FINAL, found "CHANGE")", R"("CHANGES"?)"},
      {"CREATE STREAM s (a INT) ~WIHT~ (b=1)", R"(expected the end of the statement, found "WIHT")",
       R"("WITH"?)"},
      {"CREATE STREAM s (a ~STIRNG~)", R"(expected a type, found "STIRNG")", R"("STRING"?)"},
      {"CREATE STREAM s (a ~float~)", R"(expected a type, found "float")", "write DOUBLE"},
  });
}

TEST(ParserErrors, Punctuation) {
  expect_errors({
      {"SELECT a FROM s\n~SELECT~ b FROM s", R"(expected ";", found "SELECT")", "semicolon"},
      {"SELECT a FROM s\n~PRINT~ t", R"(expected ";", found "PRINT")", "semicolon"},
      {"SELECT a b ~c~ FROM s", R"(expected "," or FROM, found "c")", "comma"},
      {"SELECT a~,~ FROM s", R"(expected another item after the comma, found "FROM")", "trailing comma"},
      {"CREATE STREAM s (a INT~,~)", R"x(expected another item after the comma, found ")")x",
       "trailing comma"},
      {"CREATE STREAM s (a INT ~b~ INT)", R"x(expected "," or ")", found "b")x", "comma between columns"},
      {"CREATE STREAM s (a INT ~WITH~ (b=1)", R"x(expected "," or ")", found "WITH")x", "end the list"},
      {R"(CREATE STREAM s WITH (a=~"json"~))", R"(expected a value, found the name "json")",
       "single quotes: 'json'"},
      {"CREATE STREAM s WITH (a=~json~)", R"(expected a value, found "json")", "single quotes: 'json'"},
      {"CREATE STREAM my~-~stream", R"(expected the end of the name, found "-")", "backticks"},
      {"PRINT my~-~topic", R"(expected the end of the name, found "-")", "single quotes"},
      {"SELECT a FROM s WHERE (a~~\n\n", R"x(expected ")", found the end of the script)x", "every ("},
      {"CREATE STREAM ~'s'~", R"(expected the stream's name, found the string "s")", "backticks"},
      {"SELECT a FROM events~.~csv", R"(expected the end of the name, found ".")", "single quotes"},
  });
}

TEST(ParserErrors, Grammar) {
  expect_errors({
      {"SELECT a + ~FROM~ s", R"(expected an expression, found "FROM")", "reserved"},
      {"SELECT 1 < a ~<~ 3 FROM s", "comparisons cannot be chained", "AND"},
      {"SELECT a NOT ~NULL~", R"(expected BETWEEN, IN or LIKE, found "NULL")", "IS NOT NULL"},
      {"SELECT s.a~.~b", "a column has at most one qualifier", "->"},
      {"SELECT CASE WHEN a THEN b ~FROM~ s", R"(expected END, found "FROM")", "write CASE"},
      {"SELECT CAST(a AS ~NULL~)", R"(expected a type, found "NULL")", "BOOLEAN"},
      {"SELECT a FROM s ~ORDER~ BY a", "a stream cannot be sorted", "remove ORDER BY"},
      {"SELECT a FROM s EMIT CHANGES ~WHERE~ a", R"(expected the end of the query, found "WHERE")",
       "[WHERE ...] [GROUP BY"},
      {"SELECT a FROM s LIMIT ~99999999999999999999~", R"("99999999999999999999" is too large)", "LIMIT 10"},
      {"PRINT t INTERVAL ~0~", "the interval must be at least 1", "every tenth"},
      {"CREATE STREAM s (~end~ INT)", R"(expected a column name, found "end")", "`END`"},
      {"CREATE STREAM s (a INT (~KEY~))", R"(expected a length, found "KEY")", "without parentheses"},
      {"CREATE STREAM s (a INT ~PRIMARY KEY~)", "a stream has no PRIMARY KEY", "write KEY"},
      {"CREATE STREAM s (a DECIMAL~)~", R"x(expected "(", found ")")x", "DECIMAL(9, 2)"},
      {"CREATE STREAM s (a DECIMAL(~77~, 0))", "a DECIMAL cannot have a precision of 77", "1 to 76"},
      {"CREATE STREAM s (a DECIMAL(2, ~3~))", "the scale 3 is more than the precision 2", "DECIMAL(9, 2)"},
      {"CREATE STREAM s (a STRUCT<b INT, ~B~ INT>)", R"(the field "B" is declared twice)", "rename"},
      {"CREATE STREAM s (CHECK ~a~ > 0)", R"(expected "(", found "a")", "CHECK (condition)"},
      {"CREATE STREAM s (a INT) ~AS~ SELECT", "a stream cannot have both a column list and a query",
       "remove"},
      {"CREATE STREAM s WITH (a=1) ~SELECT~ a FROM t", R"(expected AS, found "SELECT")", "AS SELECT"},
  });
}

TEST(ParserErrors, Statements) {
  expect_errors({
      {"SELECT a FROM s UNION ~SELECT~", R"(expected ALL, found "SELECT")", "UNION ALL"},
      {"SELECT a FROM s LIMIT 1 ~UNION~ ALL", R"(expected the end of the query, found "UNION")",
       "last SELECT"},
      {"SELECT a FROM s PARTITION BY ~()~", "PARTITION BY needs at least one expression", "NULL"},
      {"SELECT f(a~->*~)", "->* can only end an item of SELECT", "one field"},
      {"SELECT a FROM s WHERE a ~=>~ 1", "a lambda can only be an argument of a function", ">="},
      {"SELECT f(a, (x, ~X~) => 1)", R"(the lambda has two parameters named "X")", "rename"},
      {"SELECT STRUCT(a := 1, ~A~ := 2)", R"(the field "A" is declared twice)", "rename"},
      {"SELECT MAP('a'~,~ 1)", R"(expected ":=", found ",")", "key := value"},
      {"CREATE STREAM s (a BYTES KEY ~HEADER('a')~)", "a column can have only one of KEY, HEADER and HEADERS",
       "each"},
      {"CREATE VIEW v ~WITH~ (a=1)", R"(expected AS, found "WITH")", "no topic"},
      {"INSERT INTO s (a) ~SELECT~", R"(expected VALUES, found "SELECT")", "remove the list"},
      {"INSERT INTO s ~VALEUS~ (1)", R"(expected SELECT or VALUES, found "VALEUS")", R"("VALUES"?)"},
      {"SET 'a'=~1~", R"(expected a value, found "1")", "single quotes"},
      {"CREATE TYPE t AS INT; CREATE TYPE ~t~ AS INT", R"(the type "T" already exists)", "DROP TYPE"},
      {"CREATE TYPE ~date~ AS INT", "DATE is a built-in type", "another name"},
      {"DROP TYPE ~t~", R"(there is no type named "T")", "IF EXISTS"},
      {"CREATE TYPE address AS INT; CREATE STREAM s (a ~adress~)", R"(expected a type, found "adress")",
       R"("ADDRESS"?)"},
  });
}

TEST(ParserErrors, AVariableIsNeverReadAsSql) {
  expect_errors({
      {"SELECT ~${a}~", R"(the variable "a" is not defined)", "--define a="},
      {"DEFINE a = '1 OR b'; SELECT ~${a}~", R"(the value "1 OR b" is neither a name nor a literal)",
       "quotes"},
      {"DEFINE a = ''; SELECT ~${a}~", R"(the value "" is neither a name nor a literal)", "quotes"},
      {"DEFINE a = 'SELECT'; ~${a}~ 1", R"(expected a statement, found the name "SELECT")", "CREATE"},
      {"DEFINE a = '-1'; PRINT t LIMIT ~${a}~", R"(expected a number of rows, found "${a}")", "whole number"},
      {"SELECT ~$~a", R"(unexpected "$")", "${name}"},
  });
  EXPECT_THROW(parse_script("PRINT '${a}'", {{"a", "\xE9"}}), ScriptError);
}

TEST(ParserErrors, TablesWindowsAndJoins) {
  expect_errors({
      {"CREATE TABLE t (a INT ~KEY~)", "a table's key is a PRIMARY KEY", "write PRIMARY KEY"},
      {"SELECT * FROM a WINDOW ~TUMBLNG~ (SIZE 1 DAY)",
       R"(expected TUMBLING, HOPPING or SESSION, found "TUMBLNG")", "did you mean"},
      {"SELECT * FROM a WINDOW SESSION (1 ~WEEK~)", R"x(expected a unit of time, found "WEEK")x", "DAYS"},
      {"SELECT * FROM a WINDOW HOPPING (SIZE 1 DAY~)~", R"x(expected ",", found ")")x", "ADVANCE BY"},
      {"SELECT * FROM a WINDOW SESSION (~100001 DAYS~)", "this is longer than the limit of 100,000 days",
       "shorter"},
      {"SELECT * FROM a JOIN b WITHIN ~9223372036854775807 DAYS~",
       "this is longer than the limit of 100,000 days", "shorter"},
      {"SELECT * FROM a JOIN b ON x = y ~WITHIN~ 1 DAY", "WITHIN comes before ON", "JOIN source"},
      {"SELECT * FROM a ~OUTER~ JOIN b ON x = y", R"(expected a kind of join, found "OUTER")",
       "FULL OUTER JOIN"},
      {"SELECT * FROM a GROUP BY ~()~", "GROUP BY needs at least one expression", "column"},
      {"SELECT * FROM a GROUP BY b ~WINDOW~ SESSION (1 DAY)",
       R"(expected the end of the query, found "WINDOW")", "[WINDOW ...] [WHERE ...]"},
  });
}

TEST(ParserErrors, WhatIsNotSupportedYetSaysSo) {
  const std::vector<std::pair<std::string, std::string>> features = {
      {"CREATE SOURCE ~CONNECTOR~ c", "CREATE SOURCE CONNECTOR"},
      {"SELECT a IN ~(SELECT~ 1)", "IN with a subquery"},
      {"SELECT ~DATE '2026'~", "a typed literal"},
  };
  for (const auto& [script, feature] : features)
    expect_errors({{script, feature + " is not supported yet", " "}});
}

TEST(ParserLimits, EveryKindOfNestingIsBounded) {
  struct Nesting {
    std::string lead, before, core, after, tail;
  };
  const std::vector<Nesting> nestings = {{"", "(", "a", ")"},
                                         {"", "NOT ", "a"},
                                         {"", "- ", "a"},
                                         {"", "", "a", "+a"},
                                         {"", "", "a", "->b"},
                                         {"", "", "a", "[1]"},
                                         {"", "a[", "1", "]"},
                                         {"", "f(", "a", ")"},
                                         {"", "ARRAY[", "a", "]"},
                                         {"", "MAP(a := ", "a", ")"},
                                         {"", "STRUCT(a := ", "a", ")"},
                                         {"CAST(a AS ", "", "INT", " ARRAY", ")"},
                                         {"", "* FROM (SELECT ", "a", " FROM s) UNION ALL SELECT a"},
                                         {"", "a IN (", "a", ")"},
                                         {"", "CASE WHEN a THEN ", "a", " END"},
                                         {"", "CAST(", "a", " AS INT)"},
                                         {"", "(", "a", " OR a)"},
                                         {"CAST(a AS ", "ARRAY<", "INT", ">", ")"},
                                         {"CAST(a AS ", "STRUCT<a ", "INT", ">", ")"}};
  for (const Nesting& nesting : nestings) {
    const auto script = [&](std::size_t depth) {
      return "SELECT " + nesting.lead + repeated(nesting.before, depth) + nesting.core +
             repeated(nesting.after, depth) + nesting.tail + " FROM s";
    };
    SCOPED_TRACE(script(2));
    EXPECT_FALSE(error_of(script(limits::sql_depth - 3)));
    for (const std::size_t depth : {limits::sql_depth, std::size_t{20'000}}) {
      EXPECT_STREQ(error_of(script(depth)).value().what(), "this is nested more than 200 levels deep");
    }
  }
}

TEST(ParserLimits, NamesBuiltFromOneAnotherAreBounded) {
  const auto chain = [](std::string script, const auto& link) {
    for (int i = 0; i < 300; ++i) script += link("t" + std::to_string(i), "t" + std::to_string(i + 1));
    return std::string(error_of(script).value().what());
  };
  const std::string too_large = "variables and named types add more than 4 MiB to the script";
  EXPECT_EQ(chain("DEFINE t0 = 'ha';",
                  [](const std::string& a, const std::string& b) {
                    return "DEFINE " + b + " = '${" + a + "}${" + a + "}';";
                  }),
            too_large);
  EXPECT_EQ(chain("CREATE TYPE t0 AS INT;",
                  [](const std::string& a, const std::string& b) {
                    return "CREATE TYPE " + b + " AS MAP<" + a + ", " + a + ">;";
                  }),
            too_large);
  EXPECT_EQ(chain("CREATE TYPE t0 AS INT;",
                  [](const std::string& a, const std::string& b) {
                    return "CREATE TYPE " + b + " AS ARRAY<" + a + ">;";
                  }),
            "this is nested more than 200 levels deep");
}

TEST(ParserLimits, LongListsAreFlatAndTheScriptIsBounded) {
  EXPECT_EQ(parse_expression("a" + repeated(" OR a", 1000)).operands.size(), 1001);
  EXPECT_STREQ(error_of(std::string(limits::script_bytes + 1, ' ')).value().what(),
               "the script is larger than 4 MiB");
}

TEST(ParserErrors, ADamagedScriptParsesOrGetsAScriptErrorWithAHint) {
  const std::string original =
      "CREATE STREAM s (a DECIMAL(9,2) KEY, `b` MAP<STRING,STRUCT<c INT>> NOT NULL, CONSTRAINT x CHECK "
      "(a>-1.5e3)) "
      "WITH (t='caf\u00e9');/*c*/SELECT s.*, CASE a WHEN 1 THEN f(b['k']->c) ELSE CAST(a AS INT) END d FROM "
      "s "
      "WHERE NOT a BETWEEN 1 AND 2 OR a IN (1,2) AND \"e\" LIKE 'x' ESCAPE '!' LIMIT 1; --c\nPRINT t FROM "
      "BEGINNING; DEFINE v='w'; CREATE TYPE t AS INT; INSERT INTO ${v} VALUES (ARRAY[1], "
      "MAP('${v}':=STRUCT(a:=1)));"
      "CREATE VIEW v AS WITH n AS (SELECT a->* FROM 'f') SELECT f(a, (x, y) => x) FROM (SELECT * FROM n) "
      "PARTITION BY (a, b) UNION ALL SELECT * FROM n; ALTER STREAM s ADD COLUMN h t; DROP STREAM s; SET "
      "'a'='b'";
  ASSERT_FALSE(error_of(original));
  std::mt19937 random(2);
  for (int round = 0; round < 1000; ++round) {
    std::string script = original;
    const auto place = [&] { return random() % (script.size() + 1); };
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      const std::size_t at = place();
      switch (random() % 4) {
        case 0: script.erase(at, random() % 12); break;
        case 1: script.insert(at, original.substr(random() % original.size(), 8)); break;
        case 2: script.insert(at, 1, static_cast<char>(random() % 140)); break;
        default: script.resize(at); break;
      }
    }
    if (const std::optional<ScriptError> error = error_of(script)) {
      ASSERT_TRUE(error->span().begin <= error->span().end && error->span().end <= script.size()) << script;
      ASSERT_FALSE(error->hint().empty()) << script;
    }
  }
}

}  // namespace
}  // namespace weir::sql
