#include "sql/parser.hpp"

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

namespace weir::sql {
namespace {

/// `(operator operands...)`
std::string outline(const Expr& tree) {
  using enum ExprKind;
  static const std::map<ExprKind, std::string> labels = {{null_literal, "null"},
                                                         {integer_literal, "i"},
                                                         {decimal_literal, "d"},
                                                         {double_literal, "f"},
                                                         {string_literal, "'"},
                                                         {field, "->"},
                                                         {subscript, "[]"},
                                                         {call, "call "},
                                                         {cast, "cast "},
                                                         {negate, "neg"},
                                                         {unary_plus, "pos"},
                                                         {add, "+"},
                                                         {subtract, "-"},
                                                         {multiply, "*"},
                                                         {divide, "/"},
                                                         {modulo, "%"},
                                                         {concatenate, "||"},
                                                         {equal, "="},
                                                         {not_equal, "<>"},
                                                         {less, "<"},
                                                         {less_or_equal, "<="},
                                                         {greater, ">"},
                                                         {greater_or_equal, ">="},
                                                         {is_distinct_from, "distinct"},
                                                         {is_null, "isnull"},
                                                         {between, "between"},
                                                         {in_list, "in"},
                                                         {like, "like"},
                                                         {logical_not, "not"},
                                                         {logical_and, "and"},
                                                         {logical_or, "or"},
                                                         {searched_case, "when"},
                                                         {simple_case, "case"}};
  std::string text = labels.contains(tree.kind) ? labels.at(tree.kind) : "";
  if (tree.qualifier) text += tree.qualifier->text + ".";
  text += tree.kind == cast ? tree.type.to_string() : tree.text;
  for (const Expr& operand : tree.operands) text += " " + outline(operand);
  return tree.operands.empty() ? text : "(" + text + ")";
}

std::string_view under(std::string_view script, Span span) {
  return script.substr(span.begin, span.end - span.begin);
}

template <class Kind>
Kind only(std::string_view script) {
  std::vector<Statement> statements = parse_script(script);
  EXPECT_EQ(statements.size(), 1);
  return std::get<Kind>(std::move(statements.at(0)));
}

TEST(Parser, BuildsExpressions) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"1 + 2 * 3 - 4", "(- (+ i1 (* i2 i3)) i4)"},
      {"a / b % c * (d + e)", "(* (% (/ A B) C) (+ D E))"},
      {"a || b + c || d", "(|| (|| A (+ B C)) D)"},
      {"a-1", "(- A i1)"},
      {"- 1 - -a * +b", "(- i-1 (* (neg A) (pos B)))"},
      {"1. + .5 + -1.5E-3 + 2e3", "(+ (+ (+ d1. d.5) f-1.5E-3) f2e3)"},
      {"3d_secure + 1e + a@b", "(+ (+ 3D_SECURE 1E) A@B)"},
      {"'it''s -- \\'", "'it's -- \\"},
      {R"(`a``b` = "Sel""ect")", R"((= a`b Sel"ect))"},
      {"a or b or not c and true and null", "(or A B (and (not C) TRUE null))"},
      {"not a != 1", "(not (<> A i1))"},
      {"a<=b and a>=b and a<b and a>b", "(and (<= A B) (>= A B) (< A B) (> A B))"},
      {"a is not null", "(not (isnull A))"},
      {"a is not distinct from b + 1", "(not (distinct A (+ B i1)))"},
      {"a not between 1 and 2 and b", "(and (not (between A i1 i2)) B)"},
      {"a not in (1, b)", "(not (in A i1 B))"},
      {"a like 'x' escape '!'", "(like A 'x '!)"},
      {"s.a->end[-1]->`b`", "(->b ([] (->END S.A) i-1))"},
      {"f(a, g(), count(*))", "(call F A call G call COUNT)"},
      {"case when a then 1 end", "(when A i1 null)"},
      {"case a when 1 then 2 when 3 then 4 else 5 end", "(case A i1 i2 i3 i4 i5)"},
      {"cast(a as map<varchar(string), array<integer>>)", "(cast MAP<STRING, ARRAY<INT>> A)"},
      {"cast(a as struct<`b` decimal(9,2), from struct<>>)",
       "(cast STRUCT<`b` DECIMAL(9, 2), FROM STRUCT<>> A)"},
      {"a /* b\n -- */ + -- c\r d", "(+ A D)"},
  };
  for (const auto& [text, expected] : cases) {
    const Expr tree = parse_expression(text);
    EXPECT_EQ(outline(tree), expected);
    EXPECT_EQ(under(text, tree.span), text);
  }
}

TEST(Parser, ReadsASource) {
  const std::string_view script =
      "\xEF\xBB\xBF"
      "create or replace source stream if not exists `Orders` (\r\n"
      "  id bigint not null key,\r\n"
      "  amount decimal(9, 2) check (amount > 0) not null,\r\n"
      "  constraint date check (id < 9)\r\n"
      ") with (kafka_topic='orders', 'partitions'=-4, wrap=false) -- no semicolon";
  const auto stream = only<CreateStream>(script);
  EXPECT_EQ(stream.name.text, "Orders");
  EXPECT_TRUE(stream.or_replace && stream.if_not_exists && !stream.query);
  ASSERT_EQ(stream.columns.size(), 2);
  EXPECT_TRUE(stream.columns[0].is_key && stream.columns[0].not_null);
  EXPECT_TRUE(!stream.columns[1].is_key && stream.columns[1].not_null);
  EXPECT_EQ(under(script, stream.columns[1].type_span), "decimal(9, 2)");
  ASSERT_EQ(stream.checks.size(), 2);
  EXPECT_FALSE(stream.checks[0].name);
  EXPECT_EQ(stream.checks[1].name.value().text, "DATE");
  EXPECT_EQ(under(script, stream.checks[1].condition.span), "id < 9");
  std::string properties;
  for (const Property& property : stream.properties)
    properties += property.name.text + "=" + outline(property.value) + " ";
  EXPECT_EQ(properties, "KAFKA_TOPIC='orders PARTITIONS=i-4 WRAP=FALSE ");
}

TEST(Parser, TakesChecksWithoutColumns) {
  const auto stream =
      only<CreateStream>("CREATE STREAM s (CONSTRAINT x CHECK (a > 0), CHECK (b)) WITH (a=1);");
  EXPECT_TRUE(stream.columns.empty());
  EXPECT_EQ(stream.checks.size(), 2);
}

TEST(Parser, ReadsAQuery) {
  const std::string_view script =
      "CREATE STREAM t WITH (a=1) AS SELECT *, o.*, a b, c AS `d` FROM s o WHERE a EMIT CHANGES LIMIT 5;";
  const Select query = only<CreateStream>(script).query.value();
  ASSERT_EQ(query.items.size(), 4);
  EXPECT_FALSE(query.items[0].expression || query.items[0].star_qualifier);
  EXPECT_EQ(query.items[1].star_qualifier.value().text, "O");
  EXPECT_EQ(query.items[2].alias.value().text, "B");
  EXPECT_EQ(under(script, query.items[3].span), "c AS `d`");
  EXPECT_EQ(query.source.text, "S");
  EXPECT_EQ(query.source_alias.value().text, "O");
  EXPECT_EQ(outline(query.where.value()), "A");
  EXPECT_EQ(query.limit.value().rows, 5);
  EXPECT_FALSE(only<Select>("SELECT a FROM s EMIT CHANGES").source_alias);
}

TEST(Parser, ReadsPrint) {
  const auto print = only<Print>("PRINT 'valid-messages' FROM BEGINNING INTERVAL 3 LIMIT 0");
  EXPECT_EQ(print.topic.text, "valid-messages");
  EXPECT_EQ(print.interval, 3);
  EXPECT_EQ(print.limit.value().rows, 0);
  EXPECT_EQ(only<Print>(";print Orders;;").topic.text, "Orders");
  EXPECT_TRUE(parse_script(" -- nothing\n").empty());
}

TEST(Parser, LeavesCommonWordsFreeAsNames) {
  for (const std::string word : {"VALUE", "TIMESTAMP", "EVENT",   "KEY",    "CHECK", "CONSTRAINT", "TYPE",
                                 "USER",  "SIZE",      "DATE",    "SOURCE", "IF",    "MAP",        "ARRAY",
                                 "EMIT",  "PARTITION", "HEADERS", "ESCAPE", "ORDER", "TOPIC"}) {
    std::string script =
        "CREATE STREAM # (# INT, b INT, CHECK (# > 0)); SELECT #, #.# #, b AS # FROM # WHERE # LIKE #";
    for (std::size_t at = 0; (at = script.find('#')) != std::string::npos;) script.replace(at, 1, word);
    const std::vector<Statement> statements = parse_script(script);
    EXPECT_EQ(std::get<CreateStream>(statements.at(0)).columns.at(0).name.text, word);
    EXPECT_EQ(outline(std::get<Select>(statements.at(1)).items.at(0).expression.value()), word);
  }
}

}  // namespace
}  // namespace weir::sql
