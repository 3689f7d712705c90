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
                                                         {simple_case, "case"},
                                                         {lambda, "=>"},
                                                         {array, "array"},
                                                         {map, "map"}};
  std::string text = labels.contains(tree.kind) ? labels.at(tree.kind) : "";
  if (tree.qualifier) text += tree.qualifier->text + ".";
  text += tree.kind == cast || tree.kind == structure ? tree.type.to_string() : tree.text;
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
      {"array[1, a][2]", "([] (array i1 A) i2)"},
      {"map('k' := 1, a := b or c)", "(map 'k i1 A (or B C))"},
      {"struct(a := 1, `b` := array[])->a", "(->A (STRUCT<A NULL, `b` NULL> i1 array))"},
      {"f(a, x => x + 1, (k, v) => k, (z) => (z))", "(call F A (=> X (+ X i1)) (=> K V K) (=> Z Z))"},
      {"cast(a as int array array)", "(cast ARRAY<ARRAY<INT>> A)"},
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
  EXPECT_TRUE(stream.or_replace && stream.is_source && stream.if_not_exists && !stream.query);
  ASSERT_EQ(stream.columns.size(), 2);
  EXPECT_TRUE(stream.columns[0].is_key && stream.columns[0].not_null);
  EXPECT_TRUE(!stream.columns[1].is_key && stream.columns[1].not_null);
  EXPECT_EQ(stream.columns[1].type, Type::decimal(9, 2));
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
  const Query whole = only<CreateStream>(script).query.value();
  const Select& query = whole.branches.at(0);
  ASSERT_EQ(query.items.size(), 4);
  EXPECT_FALSE(query.items[0].expression || query.items[0].star_qualifier);
  EXPECT_EQ(query.items[1].star_qualifier.value().text, "O");
  EXPECT_EQ(query.items[2].alias.value().text, "B");
  EXPECT_EQ(under(script, query.items[3].span), "c AS `d`");
  EXPECT_EQ(query.source.name.text, "S");
  EXPECT_EQ(query.source.alias.value().text, "O");
  EXPECT_EQ(outline(query.where.value()), "A");
  EXPECT_EQ(whole.limit.value().rows, 5);
  EXPECT_FALSE(only<Query>("SELECT a FROM s EMIT CHANGES").branches.at(0).source.alias);
}

TEST(Parser, KeepsTheLetterCaseOfPlainNames) {
  const std::vector<ColumnDefinition> columns =
      parse_columns("unitId STRUCT<zipCode INT, `a` INT>, `b` INT KEY");
  EXPECT_EQ(columns.at(0).name.declared, "unitId");
  EXPECT_EQ(columns.at(0).type.fields()[0].declared, "zipCode");
  EXPECT_EQ(columns.at(0).type.fields()[1].declared, "");
  EXPECT_EQ(columns.at(1).name.declared, "");
  EXPECT_EQ(parse_expression("STRUCT(zipCode := 1)").type.fields()[0].declared, "zipCode");
  EXPECT_EQ(only<Query>("SELECT a myName FROM s").branches.at(0).items.at(0).alias.value().declared,
            "myName");
  for (const char* name : {"unitId", "_a1", "key"}) EXPECT_TRUE(is_plain_name(name)) << name;
  for (const char* name : {"", "from", "a-b", "1e5", "caf\u00e9"}) EXPECT_FALSE(is_plain_name(name)) << name;
}

TEST(Parser, ReadsHeaderColumns) {
  const std::vector<ColumnDefinition> columns =
      parse_columns("a BYTES HEADER('Trace') NOT NULL, b INT HEADERS");
  EXPECT_TRUE(columns.at(0).is_header && columns.at(0).not_null);
  EXPECT_EQ(columns.at(0).header_name, "Trace");
  EXPECT_TRUE(columns.at(1).is_header && !columns.at(1).header_name);
}

TEST(Parser, ReadsPartitionBy) {
  const std::vector<std::pair<std::string, std::string>> cases = {{"a, b", "A;B;"},
                                                                  {"(a, f(b, c))", "A;(call F B C);"},
                                                                  {"(a + 1) * 2, b", "(* (+ A i1) i2);B;"},
                                                                  {"(array[a, b])", "(array A B);"},
                                                                  {"null", "null;"}};
  for (const auto& [keys, expected] : cases) {
    const auto query = only<Query>("SELECT * FROM s PARTITION BY " + keys + " EMIT CHANGES");
    std::string found;
    for (const Expr& key : query.branches.at(0).partition_by) found += outline(key) + ";";
    EXPECT_EQ(found, expected);
  }
}

TEST(Parser, ReadsQueriesInsideQueries) {
  const std::string_view script =
      "CREATE VIEW IF NOT EXISTS v AS WITH a AS (SELECT * FROM 'x.csv' f), b AS (SELECT p->q->* FROM a) "
      "SELECT * FROM (SELECT 1 FROM b) i EMIT CHANGES UNION ALL SELECT * FROM a UNION ALL (SELECT 2 FROM b) "
      "LIMIT 3";
  const auto view = only<CreateView>(script);
  EXPECT_TRUE(view.if_not_exists);
  const Source& file = view.query.named.at(0).query->branches.at(0).source;
  EXPECT_TRUE(file.is_file && file.name.text == "x.csv" && file.alias);
  const SelectItem& fields = view.query.named.at(1).query->branches.at(0).items.at(0);
  EXPECT_TRUE(fields.expands_struct);
  EXPECT_EQ(outline(fields.expression.value()), "(->Q P)");
  ASSERT_EQ(view.query.branches.size(), 3);
  EXPECT_EQ(under(script, view.query.branches[0].source.name.span), "(SELECT 1 FROM b)");
  EXPECT_FALSE(view.query.branches[1].source.alias);
  EXPECT_TRUE(view.query.branches[2].source.subquery);
  EXPECT_EQ(view.query.limit.value().rows, 3);
}

TEST(Parser, ReadsInserts) {
  const auto select =
      only<InsertSelect>("INSERT INTO t WITH (query_id='q') WITH a AS (SELECT * FROM s) SELECT * FROM a");
  EXPECT_EQ(select.properties.size(), 1);
  EXPECT_EQ(select.query.named.size(), 1);
  const auto values = only<InsertValues>("INSERT INTO t (a, b) VALUES (1, 'x'), (-2, NULL)");
  EXPECT_EQ(values.columns.at(1).text, "B");
  EXPECT_EQ(outline(values.rows.at(1).values.at(0)), "i-2");
}

TEST(Parser, ReadsDropAlterAndSet) {
  const auto drop = only<Drop>("DROP STREAM IF EXISTS s DELETE TOPIC");
  EXPECT_TRUE(drop.name.text == "S" && drop.if_exists && drop.delete_topic);
  std::string added;
  for (const ColumnDefinition& column :
       only<AlterStream>("ALTER STREAM s ADD COLUMN a INT, ADD b INT, ADD column INT, ADD COLUMN date DATE")
           .added)
    added += column.name.text + " ";
  EXPECT_EQ(added, "A B COLUMN DATE ");
  EXPECT_EQ(only<Set>("SET 'a.B'='c'").value.value().text, "c");
  EXPECT_EQ(only<Set>("UNSET 'a.B'").name.text, "a.B");
}

TEST(Parser, PutsInNamedTypes) {
  const auto stream = only<CreateStream>(
      "CREATE TYPE id AS INT; CREATE TYPE IF NOT EXISTS id AS STRING; CREATE TYPE pair AS STRUCT<a id, b id>;"
      "DROP TYPE id; DROP TYPE IF EXISTS id; CREATE TYPE id AS DATE; CREATE STREAM s (check ARRAY<pair>, "
      "constraint id)");
  EXPECT_EQ(stream.columns.at(0).type.to_string(), "ARRAY<STRUCT<A INT, B INT>>");
  EXPECT_EQ(stream.columns.at(1).type.to_string(), "DATE");
}

TEST(Parser, PutsInVariables) {
  const std::string definitions =
      "DEFINE n = '-5'; DEFINE Word = 'from'; DEFINE text = '''a'' OR ''b'''; DEFINE both = '${word}${N}';"
      "DEFINE gone = 'x'; UNDEFINE gone; DEFINE given = 'script'; DEFINE yes = 'true'; DEFINE t = 'int'; "
      "SELECT ";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"${n}", "i-5"},
      {"-${n}", "(neg i-5)"},
      {"1 -${n}", "(- i1 i-5)"},
      {"${WORD}", "FROM"},
      {"a_${word}_1", "A_FROM_1"},
      {"`a ${word}`", "a from"},
      {"${text}", "'a' OR 'b"},
      {"'<${text}>'", "'<'a' OR 'b'>"},
      {"'${both}'", "'from-5"},
      {"'${gone} $${n} $5 ${'", "'${gone} ${n} $5 ${"},
      {"'${given}'", "'${n}"},
      {"${yes}", "TRUE"},
      {"CAST(a AS ${t})", "(cast INT A)"}};
  for (const auto& [text, expected] : cases) {
    const std::string script = definitions + text + " FROM s";
    const std::vector<Statement> statements = parse_script(script, {{"Given", "${n}"}});
    const Expr& tree = std::get<Query>(statements.at(0)).branches.at(0).items.at(0).expression.value();
    EXPECT_EQ(outline(tree), expected);
    EXPECT_EQ(under(script, tree.span), text);
  }
  EXPECT_EQ(only<Print>("DEFINE t = 'Orders'; PRINT ${t}").topic.text, "Orders");
  const std::vector<Statement> off =
      parse_script("SET 'ksql.variable.substitution.enable'='false'; PRINT '${t}'", {{"t", "x"}});
  EXPECT_EQ(std::get<Print>(off.at(1)).topic.text, "${t}");
}

TEST(Parser, ReadsTables) {
  const auto table = only<CreateStream>("CREATE OR REPLACE SOURCE TABLE t (id INT PRIMARY KEY, v INT)");
  EXPECT_TRUE(table.is_table && table.is_source && table.or_replace);
  EXPECT_TRUE(table.columns.at(0).is_key && !table.columns.at(1).is_key);
  EXPECT_TRUE(only<Drop>("DROP TABLE IF EXISTS t").is_table);
  EXPECT_FALSE(only<Drop>("DROP STREAM t").is_table);
  EXPECT_TRUE(only<AlterStream>("ALTER TABLE t ADD COLUMN w INT").is_table);
}

TEST(Parser, ReadsWindowsAndGroups) {
  const Select select =
      only<Query>(
          "SELECT a FROM s WINDOW w HOPPING (SIZE 1 HOUR, ADVANCE BY 5 MINUTES, RETENTION 2 DAYS, "
          "GRACE PERIOD 7 MILLISECONDS) WHERE c GROUP BY (a, b) HAVING d EMIT FINAL")
          .branches.at(0);
  const WindowClause window = select.window.value();
  EXPECT_EQ(window.kind, WindowClause::Kind::hopping);
  EXPECT_EQ(window.size, 3'600'000);
  EXPECT_EQ(window.advance, 300'000);
  EXPECT_EQ(window.retention, 172'800'000);
  EXPECT_EQ(window.grace, 7);
  EXPECT_EQ(select.group_by.size(), 2U);
  EXPECT_EQ(outline(select.having.value()), "D");
  EXPECT_EQ(select.emit, Emit::final);
}

TEST(Parser, ReadsJoins) {
  const Select select =
      only<Query>(
          "SELECT * FROM a LEFT JOIN b WITHIN (1 SECOND, 2 SECONDS) GRACE PERIOD 0 DAYS ON p "
          "FULL OUTER JOIN (SELECT * FROM c) right ON q JOIN d WITHIN 3 SECONDS ON r")
          .branches.at(0);
  EXPECT_FALSE(select.source.alias);
  ASSERT_EQ(select.joins.size(), 3U);
  EXPECT_EQ(select.joins[0].kind, Join::Kind::left);
  const Within range = select.joins[0].within.value();
  EXPECT_TRUE(range.before == 1000 && range.after == 2000 && range.grace == 0);
  EXPECT_EQ(select.joins[1].kind, Join::Kind::full);
  EXPECT_EQ(select.joins[1].source.alias.value().text, "RIGHT");
  EXPECT_EQ(select.joins[2].kind, Join::Kind::inner);
  EXPECT_EQ(select.joins[2].within.value().after, 3000);
  EXPECT_FALSE(select.joins[2].within.value().grace);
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
  for (const std::string word :
       {"VALUE", "TIMESTAMP", "EVENT", "KEY",   "CHECK", "CONSTRAINT", "TYPE",      "USER",    "SIZE",
        "DATE",  "SOURCE",    "IF",    "MAP",   "ARRAY", "EMIT",       "PARTITION", "HEADERS", "ESCAPE",
        "ORDER", "TOPIC",     "VIEW",  "UNION", "ALL",   "DEFINE",     "HEADER",    "STRUCT"}) {
    std::string script =
        "CREATE STREAM # (# INT, b INT, CHECK (# > 0)); SELECT #, #.# #, b AS # FROM # WHERE # LIKE #";
    for (std::size_t at = 0; (at = script.find('#')) != std::string::npos;) script.replace(at, 1, word);
    const std::vector<Statement> statements = parse_script(script);
    EXPECT_EQ(std::get<CreateStream>(statements.at(0)).columns.at(0).name.text, word);
    EXPECT_EQ(outline(std::get<Query>(statements.at(1)).branches.at(0).items.at(0).expression.value()), word);
  }
}

}  // namespace
}  // namespace weir::sql
