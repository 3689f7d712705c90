#include "runtime/driver.hpp"

namespace weir::testing {
namespace {

using namespace std::string_literals;

std::string source(const std::string& columns, const std::string& more = "") {
  return "CREATE STREAM s " + columns + " WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON'" + more + ");";
}

TEST(Queries, FilterAndProject) {
  const Outcome outcome = run(
      source("(id BIGINT, value INT, place STRUCT<zone STRING>)") +
          "CREATE STREAM o AS SELECT id, value * 2, place->zone, value AS reading FROM s WHERE value > 50;",
      values({R"({"id":1,"value":51,"place":{"zone":"n"}})", R"({"id":2,"value":50})", R"({"id":3})",
              std::nullopt}));
  EXPECT_EQ(outcome.values_on("O"), Lines{R"({"ID":1,"KSQL_COL_0":102,"ZONE":"n","READING":51})"});
  EXPECT_EQ(outcome.totals.steps[1].filtered, 3U);
}

TEST(Queries, SinksKeepKeyHeadersAndTimestamp) {
  const Message in{.topic = "in",
                   .partition = 3,
                   .timestamp = 77,
                   .key = "\0\0\0\7"s,
                   .value = R"({"v":"x"})",
                   .headers = {{"h", "1"}, {"h", std::nullopt}}};
  const Outcome outcome =
      run(source("(k INT KEY, v STRING)") +
              "CREATE STREAM o WITH (KEY_FORMAT='JSON') AS SELECT v, k AS id, ROWTIME AS t,"
              " ROWPARTITION AS p, ROWOFFSET AS n FROM s;",
          {in});
  Message expected = in;
  expected.topic = "O";
  expected.key = "7";
  expected.value = R"({"V":"x","T":77,"P":3,"N":0})";
  EXPECT_TRUE(outcome.output == std::vector{expected});
}

TEST(Queries, NullValuesPassAProjectionWithTheirKey) {
  const Outcome outcome = run(source("(k STRING KEY, v INT)") + "CREATE STREAM o AS SELECT * FROM s;",
                              {{.topic = "in", .key = "a"}, {.topic = "in", .value = "null"}});
  EXPECT_TRUE(outcome.output == (std::vector<Message>{{.topic = "O", .key = "a"}, {.topic = "O"}}));
}

TEST(Queries, SeveralKeyColumnsAreOneJsonObject) {
  const Outcome outcome = run(
      source("(a INT KEY, b STRING KEY, v INT)", ", KEY_FORMAT='JSON'") +
          "CREATE STREAM o AS SELECT v, b, a FROM s;",
      {{.topic = "in", .key = R"({"b":"x","a":1})", .value = R"({"v":2})"}, {.topic = "in", .value = "{}"}});
  ASSERT_EQ(outcome.output.size(), 2U);
  EXPECT_EQ(outcome.output[0].key, R"({"A":1,"B":"x"})");
  EXPECT_EQ(outcome.output[1].key, std::nullopt);
}

TEST(Queries, RowvalueAloneCopiesTheRecord) {
  std::vector<Message> input = values({" {\"v\" : 1.50 }\n", "null", std::nullopt});
  input[0].key = "\xFF";
  input[1].key = "";
  const Outcome outcome = run(
      source("(v INT)") + "CREATE STREAM o WITH (VALUE_FORMAT='KAFKA') AS SELECT ROWVALUE FROM s;", input);
  for (Message& message : input) message.topic = "O";
  EXPECT_TRUE(outcome.output == input);
}

TEST(Queries, AStreamWithoutAKeyColumnDropsTheKey) {
  const Outcome outcome = run(source("(v INT)") + "CREATE STREAM o AS SELECT v FROM s;",
                              {{.topic = "in", .key = "k", .value = "{}"}});
  EXPECT_EQ(outcome.output.at(0).key, std::nullopt);
}

TEST(Queries, ADeclaredColumnHidesRowvalue) {
  EXPECT_EQ(run(source("(rowvalue INT)") + "SELECT rowvalue FROM s;", values({R"({"rowvalue":4})"})).console,
            Lines{R"({"ROWVALUE":4})"});
}

TEST(Queries, ResultsFeedLaterQueries) {
  const Outcome outcome =
      run(source("(v INT)") +
              "CREATE STREAM a AS SELECT v + 1 AS v FROM s WHERE v > 0;"
              "CREATE STREAM b WITH (WRAP_SINGLE_VALUE=false) AS SELECT v * 10 AS v FROM a;"
              "SELECT v, ROWOFFSET FROM b;",
          values({R"({"v":1})", R"({"v":0})", R"({"v":2})"}));
  EXPECT_EQ(outcome.values_on("B"), (Lines{"20", "30"}));
  EXPECT_EQ(outcome.console, (Lines{R"({"V":20,"ROWOFFSET":0})", R"({"V":30,"ROWOFFSET":1})"}));
  EXPECT_EQ(outcome.totals.records, 3U);
}

TEST(Queries, TwoStreamsJudgeOneTopicEachForItself) {
  const Outcome outcome = run(source("(v INT)") +
                                  "CREATE STREAM t (v STRING) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');"
                                  "CREATE STREAM a AS SELECT * FROM s; CREATE STREAM b AS SELECT * FROM t;",
                              values({R"({"v":"x\ty"})", R"({"v":2})"}));
  EXPECT_EQ(outcome.values_on("A"), Lines{R"({"V":2})"});
  EXPECT_EQ(outcome.values_on("B"), (Lines{R"({"V":"x\ty"})", R"({"V":"2"})"}));
  EXPECT_EQ(outcome.on("app-dead-letters").size(), 1U);
}

TEST(Queries, AFailingExpressionGivesNullAndIsCounted) {
  const Outcome outcome = run(source("(a INT, b INT)") + "CREATE STREAM o AS SELECT a, a / b AS q FROM s;",
                              values({R"({"a":1,"b":0})"}));
  EXPECT_EQ(outcome.values_on("O"), Lines{R"({"A":1,"Q":null})"});
  const runtime::Incidents& failed = outcome.totals.steps[1].failed_expressions;
  EXPECT_EQ(failed.count, 1U);
  EXPECT_TRUE(failed.first.starts_with("topic in partition 0 offset 0: a / b failed: ")) << failed.first;
}

TEST(Queries, PrintShowsWholeRecords) {
  const Outcome outcome =
      run("PRINT 'in';",
          {{.topic = "in", .timestamp = 5, .key = "\xFF", .value = "not json", .headers = {{"h", "v"}}}});
  EXPECT_EQ(outcome.console, Lines{R"({"topic":"in","partition":0,"offset":0,"ts":5,"headers":["h","v"],)"
                                   R"("key_base64":"/w==","payload":"not json"})"});
}

TEST(InferredColumns, FollowTheSchemaAndItsSpelling) {
  const Outcome outcome = run(source("", R"(, VALUE_SCHEMA='{"properties": {"id": {"type": "integer"},
      "tags": {"type": "array", "items": {"type": "string"}}, "at": {"properties": {"x": {"type": "number"}}},
      "any": {}}}')") + "CREATE STREAM o AS SELECT * FROM s; SELECT at->x FROM o;",
                              values({R"({"id":1,"ID":"other","tags":["a"],"at":{"x":2},"any":[1]})"}));
  EXPECT_EQ(outcome.values_on("O"), Lines{R"({"ID":1,"TAGS":["a"],"AT":{"X":2.0},"ANY":"[1]"})"});
  EXPECT_EQ(outcome.console, Lines{R"({"X":2.0})"});
}

TEST(InferredColumns, NeverOverruleTheSchema) {
  const std::vector<Message> input =
      values({R"({"id":123456789012345678901234567890})", "[1]", "null", "\"text\""});
  const Outcome outcome =
      run(source("", R"(, VALUE_SCHEMA='{"properties": {"id": {"type": "integer"}, "rowvalue": {}}}')") +
              "CREATE STREAM o WITH (VALUE_FORMAT='KAFKA') AS SELECT ROWVALUE FROM s;",
          input);
  EXPECT_EQ(outcome.values_on("O"), (Lines{*input[0].value, "[1]", "null", "\"text\""}));
}

}  // namespace
}  // namespace weir::testing
