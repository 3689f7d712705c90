#include "sql/row_pattern.hpp"

#include <gtest/gtest.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "sql/mistakes.hpp"
#include "sql/parser.hpp"

namespace weir::sql {
namespace {

Source source_of(const std::string& from) {
  return std::get<Query>(parse_script("SELECT * FROM " + from).front()).branches.front().source;
}

std::string with_clause(const std::string& body) { return "SELECT * FROM s MATCH_RECOGNIZE (" + body + ")"; }
std::string with_pattern(const std::string& pattern) { return with_clause("PATTERN (" + pattern + ")"); }

MatchRecognize clause_of(const std::string& body) {
  return *source_of("s MATCH_RECOGNIZE (" + body + ")").recognize;
}

/// `[kind parts...]`
std::string outline(const Pattern& pattern) {
  constexpr std::array names = {"", "^", "$", "seq", "alt", "permute", "repeat", "exclude", "then", "never"};
  if (pattern.kind == Pattern::Kind::variable) return pattern.variable.text;
  std::string text = std::string("[") + names.at(std::to_underlying(pattern.kind));
  if (pattern.kind == Pattern::Kind::repetition) {
    text += ' ' + std::to_string(pattern.least) + ".." + (pattern.most ? std::to_string(*pattern.most) : "");
    if (pattern.is_reluctant) text += '?';
  }
  for (const Pattern& part : pattern.parts) text += ' ' + outline(part);
  return text + ']';
}

void expect_outlines(const std::vector<std::pair<std::string, std::string>>& patterns) {
  for (const auto& [written, expected] : patterns)
    EXPECT_EQ(outline(clause_of("PATTERN (" + written + ")").pattern), expected) << written;
}

TEST(RowPatterns, Quantifiers) {
  const std::vector<std::pair<std::string, std::string>> bounds = {
      {"*", "0.."},    {"+", "1.."},     {"?", "0..1"},      {"{3}", "3..3"},
      {"{3,}", "3.."}, {"{,4}", "0..4"}, {"{3, 4}", "3..4"}, {"{,}", "0.."}};
  for (const auto& [quantifier, range] : bounds) {
    expect_outlines({{"a" + quantifier + "b", "[seq [repeat " + range + " A] B]"},
                     {"a" + quantifier + "?b", "[seq [repeat " + range + "? A] B]"}});
  }
}

TEST(RowPatterns, WhatBindsTighter) {
  expect_outlines({
      {"a b|c d+", "[alt [seq A B] [seq C [repeat 1.. D]]]"},
      {"a (b|c)* ((d))", "[seq A [repeat 0.. [alt B C]] D]"},
      {"", "[seq]"},
      {"a | ()", "[alt A [seq]]"},
      {"^a$", "[seq [^] A [$]]"},
      {"PERMUTE(a, b | c, d e)?", "[repeat 0..1 [permute A [alt B C] [seq D E]]]"},
      {"a{-b+-}{-c|d-}{2}", "[seq A [exclude [repeat 1.. B]] [repeat 2..2 [exclude [alt C D]]]]"},
      {"a FOLLOWED BY b+ c | d", "[alt [seq A [then [repeat 1.. B]] C] D]"},
      {"a NOT FOLLOWED BY (n | m) FOLLOWED BY b", "[seq A [never [alt N M]] [then B]]"},
      {"a -- first\n /* | */ b", "[seq A B]"},
  });
}

TEST(RowPatterns, NoWordIsReserved) {
  expect_outlines(
      {{"permute followed by within pattern define `end`", "[seq PERMUTE [then WITHIN] PATTERN DEFINE end]"},
       {"followed final pattern (start)", "[seq FOLLOWED FINAL PATTERN START]"}});
  const MatchRecognize clause = clause_of("PARTITION BY final MEASURES (running) AS one PATTERN (a)");
  EXPECT_EQ(clause.partition_by.at(0).text, "FINAL");
  EXPECT_EQ(clause.measures.at(0).expression.text, "RUNNING");
  EXPECT_EQ(clause_of("ORDER BY running PATTERN (a)").order_by->text, "RUNNING");
  EXPECT_EQ(source_of("s match_recognize").alias->text, "MATCH_RECOGNIZE");
}

TEST(RowPatterns, BarsJoinStringsOutsideThePattern) {
  const MatchRecognize clause = clause_of("MEASURES x||y AS m PATTERN ((a|b)) DEFINE a AS x||y = 'z'");
  EXPECT_EQ(clause.measures.at(0).expression.kind, ExprKind::concatenate);
  EXPECT_EQ(clause.definitions.at(0).expression.operands.at(0).kind, ExprKind::concatenate);
}

TEST(MatchRecognize, EveryPart) {
  const Source source = source_of(
      "s AS i MATCH_RECOGNIZE (PARTITION BY k, l ORDER BY t ASC MEASURES FINAL COUNT(u.*) AS n, RUNNING "
      "LAST(x) AS y "
      "ALL ROWS PER MATCH AFTER MATCH SKIP TO FIRST b PATTERN (a b) WITHIN 2 MINUTES SUBSET u = (a, b), w = "
      "(b) "
      "DEFINE a AS x > 1, b AS TRUE) o");
  const MatchRecognize& clause = *source.recognize;
  EXPECT_EQ(clause.input_alias->text, "I");
  EXPECT_EQ(source.alias->text, "O");
  EXPECT_EQ(clause.partition_by.size(), 2);
  EXPECT_EQ(clause.order_by->text, "T");
  const Expr& count = clause.measures.at(0).expression;
  EXPECT_EQ(count.reach, Reach::final);
  EXPECT_EQ(count.qualifier->text, "U");
  EXPECT_TRUE(count.operands.empty());
  EXPECT_EQ(clause.measures.at(1).expression.reach, Reach::running);
  EXPECT_EQ(clause.within, 120'000);
  EXPECT_EQ(clause.subsets.at(0).variables.size(), 2);
  EXPECT_EQ(clause.definitions.at(1).name.text, "B");
}

TEST(MatchRecognize, RowsPerMatch) {
  using enum RowsPerMatch;
  const std::vector<std::pair<std::string, RowsPerMatch>> forms = {
      {"", one},
      {"ONE ROW PER MATCH", one},
      {"ONE ROW PER MATCH SHOW TIMEOUT MATCHES", one_or_timeout},
      {"ALL ROWS PER MATCH", all},
      {"ALL ROWS PER MATCH SHOW EMPTY MATCHES", all},
      {"ALL ROWS PER MATCH OMIT EMPTY MATCHES", all_but_empty},
      {"ALL ROWS PER MATCH WITH UNMATCHED ROWS", all_and_unmatched}};
  for (const auto& [words, rows] : forms) EXPECT_EQ(clause_of(words + " PATTERN (a)").rows, rows) << words;
}

TEST(MatchRecognize, Skips) {
  using enum Skip;
  const std::vector<std::pair<std::string, std::pair<Skip, std::string>>> forms = {
      {"PAST LAST ROW", {past_last_row, ""}},
      {"TO NEXT ROW", {to_next_row, ""}},
      {"TO FIRST a", {to_first, "A"}},
      {"TO LAST a", {to_last, "A"}},
      {"TO a", {to_last, "A"}},
      {"TO first", {to_last, "FIRST"}},
      {"TO next", {to_last, "NEXT"}},
      {"TO FIRST last", {to_first, "LAST"}},
      {"TO LAST pattern", {to_last, "PATTERN"}}};
  for (const auto& [words, expected] : forms) {
    const MatchRecognize clause = clause_of("AFTER MATCH SKIP " + words + " PATTERN (a)");
    EXPECT_EQ(std::pair(clause.skip, clause.skip_target.text), expected) << words;
  }
}

TEST(MatchRecognize, Within) {
  for (const std::string length : {"120 MINUTES", "2 HOURS", "INTERVAL '2' HOUR", "INTERVAL '120' MINUTE(3)"})
    EXPECT_EQ(clause_of("PATTERN (a) WITHIN " + length).within, 7'200'000) << length;
}

TEST(ParserErrors, RowPatterns) {
  expect_errors({
      {with_pattern("a|~|~b"), R"(expected a pattern variable, found "|")", "a single |"},
      {with_pattern("~*~ a"), R"(expected a pattern variable, found "*")", "a pattern is like"},
      {with_pattern("a~,~ b"), R"x(expected ")", found ",")x", "only spaces"},
      {with_pattern("a+~+~"), "a quantifier cannot follow another", "parentheses"},
      {with_pattern("a~{3,2}~"), "the quantifier's upper bound is below its lower bound", "{2,3}"},
      {with_pattern("a~{0}~"), "a quantifier's upper bound must be at least 1", "NOT FOLLOWED BY"},
      {with_pattern("a{~n~}"), R"(expected a number of rows, found "n")", "{n,m}"},
      {with_pattern("{- a ~)~"), R"x(expected "-}", found ")")x", "between {- and -}"},
      {with_pattern("~FOLLOWED BY~ a"), "a pattern variable must come before this", "a FOLLOWED BY b"},
      {with_pattern("a NOT ~b~"), R"(expected FOLLOWED, found "b")", "belongs in DEFINE"},
      {with_pattern("start ~end~"), R"(expected a pattern variable, found "end")", "`END`"},
      {with_pattern("a ~WITHIN~ 5 MINUTES"), R"x(expected ")", found "WITHIN")x", "after the parentheses"},
      {with_clause("PATTERN ((a) ~DEFINE~ a AS x"), R"x(expected ")", found "DEFINE")x",
       "every ( needs its )"},
  });
}

TEST(ParserErrors, MatchRecognize) {
  expect_errors({
      {with_clause("ORDER BY t ~DESC~"), "a stream cannot be read backwards", "remove DESC"},
      {with_clause("ORDER BY t~,~ u"), "a stream can only be ordered by its time", "arrival"},
      {with_clause("MEASURES a.x~,~ b.x"), R"(expected AS, found ",")", "needs a name"},
      {with_clause("MEASURES x AS y~,~ PATTERN (a)"),
       R"(expected another item after the comma, found "PATTERN")", "trailing comma"},
      {with_clause("MEASURES ~FINAL~ a.x AS y"),
       "FINAL stands only before FIRST, LAST or an aggregate function", "FINAL LAST("},
      {with_clause("MEASURES SUM(~a.*~) AS y"), "only COUNT in MATCH_RECOGNIZE takes this as its argument",
       "column"},
      {with_clause("ALL ROWS PER MATCH ~SHOW TIMEOUT~ MATCHES"),
       "SHOW TIMEOUT MATCHES goes only with ONE ROW PER MATCH", "COLLECT_LIST"},
      {with_clause("~DEFINE~ a AS x PATTERN (a)"), R"(expected PATTERN, found "DEFINE")", "in that order"},
      {with_clause("~MESURES~ x AS y"), R"(expected PATTERN, found "MESURES")", "MEASURES"},
      {with_clause("PATTERN (a) ~WITHIN 0 SECONDS~"), "WITHIN must be more than 0", "less than"},
      {with_clause("PATTERN (a b) DEFINE a AS x ~b~ AS y"), R"x(expected ")", found "b")x", "a comma"},
      {"SELECT * FROM s WHERE x ~MATCH_RECOGNIZE~ (",
       "MATCH_RECOGNIZE comes right after a source in FROM or JOIN", "FROM (query)"},
      {"SELECT ~FINAL~ SUM(x) FROM s", "FINAL belongs in the MEASURES of MATCH_RECOGNIZE", "remove"},
      {"SELECT COUNT(~s.*~) FROM s", "only COUNT in MATCH_RECOGNIZE takes this as its argument", "COUNT(*)"},
  });
}

TEST(ParserErrors, PatternsHaveABoundedDepth) {
  const auto nested = [](const std::string& open, const std::string& close, std::size_t levels) {
    return with_pattern(repeated(open, levels) + "a" + repeated(close, levels));
  };
  EXPECT_FALSE(error_of(nested("(", ")", limits::sql_depth - 2)));
  EXPECT_FALSE(error_of(with_pattern(repeated("a FOLLOWED BY b | ", 10'000) + "c")));
  for (const std::string& script : {nested("(", ")", 100'000), nested("{-", "-} ", 100'000),
                                    nested("PERMUTE(", ")", 100'000), nested("(a | b ", ")+", 100)}) {
    const std::optional<ScriptError> error = error_of(script);
    ASSERT_TRUE(error);
    EXPECT_STREQ(error->what(), "this is nested more than 200 levels deep");
  }
}

}  // namespace
}  // namespace weir::sql
