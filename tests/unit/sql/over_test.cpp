#include "sql/over.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "sql/parser.hpp"

namespace weir::sql {
namespace {

Select select_of(const std::string& script) {
  return std::get<Query>(parse_script(script).at(0)).branches.at(0);
}

/// Empty if the script is sound.
std::string error_of(const std::string& script) {
  try {
    parse_script(script);
    return "";
  } catch (const ScriptError& error) {
    return fmt::format("{}: {}", script.substr(error.span().begin, error.span().end - error.span().begin),
                       error.what());
  }
}

std::string outline(const Over& over) {
  const std::vector<std::string> units = {"all", "rows", "range"};
  return fmt::format("{} keys, {}{} {}{}", over.partition_by.size(), over.order_by ? "ordered, " : "",
                     units[static_cast<std::size_t>(over.unit)], over.preceding.value_or(-1),
                     over.excludes_current_row ? " before" : "");
}

TEST(Over, ReadsEveryFrame) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "0 keys, all -1"},
      {"PARTITION BY a, b + 1 ORDER BY ROWTIME ASC", "2 keys, ordered, all -1"},
      {"partition by rows rows 3 preceding", "1 keys, rows 3"},
      {"ORDER BY range RANGE 30 SECONDS PRECEDING EXCLUDE CURRENT ROW",
       "0 keys, ordered, range 30000 before"},
      {"RANGE BETWEEN INTERVAL '2' MINUTE PRECEDING AND CURRENT ROW", "0 keys, range 120000"},
      {"ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING", "0 keys, rows -1 before"},
      {"RANGE UNBOUNDED PRECEDING EXCLUDE NO OTHERS", "0 keys, range -1"},
      {"ROWS CURRENT ROW", "0 keys, rows 0"},
  };
  for (const auto& [inside, expected] : cases) {
    const std::string text = "sum(v) OVER (" + inside + ")";
    const Expr call = parse_expression(text);
    ASSERT_TRUE(call.over) << text;
    EXPECT_EQ(outline(*call.over), expected);
    EXPECT_EQ(call.span.end, text.size());
  }
  EXPECT_EQ(parse_expression("LAG(v) IGNORE NULLS OVER ()").over->ignores_nulls, true);
  EXPECT_EQ(parse_expression("LAG(v) RESPECT NULLS OVER ()").over->ignores_nulls, false);
  EXPECT_TRUE(parse_expression("1 + LAG(s) OVER ()->f").operands[1].operands[0].over);
}

TEST(Over, ItsWordsAreStillNames) {
  EXPECT_EQ(select_of("SELECT f(a) over FROM s").items[0].alias->text, "OVER");
  EXPECT_EQ(select_of("SELECT f(a) ignore, qualify FROM s").items[0].alias->text, "IGNORE");
  for (const std::string rest :
       {"", ";", " WHERE a", " EMIT CHANGES", " LEFT JOIN t ON a = b", " PARTITION BY a"})
    EXPECT_EQ(select_of("SELECT a FROM s qualify" + rest).source.alias->text, "QUALIFY") << rest;
  for (const std::string condition : {"a", "(a)", "NOT a", "1 = a", "CASE WHEN a THEN b END", "qualify"}) {
    const Select select = select_of("SELECT a FROM s QUALIFY " + condition + " EMIT CHANGES");
    EXPECT_TRUE(select.qualify && !select.source.alias) << condition;
  }
}

TEST(Over, ASubqueryIsAnOperand) {
  const Select select =
      select_of("SELECT * FROM s WHERE v > (SELECT MAX(v) FROM s WINDOW SESSION (1 DAY)) * 2");
  const Expr& subquery = select.where->operands[1].operands[0];
  ASSERT_EQ(subquery.kind, ExprKind::subquery);
  EXPECT_EQ(subquery.subquery->branches[0].window->size, 86'400'000);
}

TEST(Over, MistakesAreNamed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"(ROWS 1 FOLLOWING)", "1 FOLLOWING: OVER looks only back"},
      {"(ROWS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING)", "UNBOUNDED FOLLOWING: OVER looks only back"},
      {"(ORDER BY t DESC)", "DESC: a stream cannot be taken newest first"},
      {"(ORDER BY t, u)", ",: OVER orders rows by their time alone"},
      {"(ROWS BETWEEN 5 PRECEDING AND 2 PRECEDING)", "2 PRECEDING: a frame must end at the current row"},
      {"(ROWS BETWEEN CURRENT ROW AND 1 PRECEDING)", "1 PRECEDING: the frame ends before it starts"},
      {"(ROWS 5 SECONDS PRECEDING)", "SECONDS: expected PRECEDING"},
      {"(RANGE 5 PRECEDING)", "PRECEDING: expected a unit of time"},
      {"(ROWS -1 PRECEDING)", "-: expected a number of rows"},
      {"(ROWS 1 PRECEDING EXCLUDE TIES)", "TIES: expected CURRENT"},
      {"w", R"(w: expected "(")"},
      {"() OVER ()", "OVER: OVER comes right after the call"},
  };
  for (const auto& [rest, expected] : cases) {
    const std::string error = error_of("SELECT SUM(v) OVER " + rest + " FROM s");
    EXPECT_TRUE(error.starts_with(expected)) << error;
  }
}

TEST(Over, WhatItHoldsCountsForTheDepthOfTheTreeAroundIt) {
  std::string chain;
  for (std::size_t i = 0; i < limits::sql_depth * 2 / 3; ++i) chain += " + 1";
  for (const std::string& operand :
       {"f() OVER (PARTITION BY a" + chain + ")", "(SELECT a" + chain + " FROM s)"}) {
    EXPECT_EQ(error_of("SELECT " + operand + " FROM s"), "");
    EXPECT_TRUE(error_of(fmt::format("SELECT {}{} FROM s", operand, chain)).contains("levels deep"));
  }
}

}  // namespace
}  // namespace weir::sql
