#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "runtime/driver.hpp"

namespace weir::testing {
namespace {

using runtime::Partitioning;

const std::string readings =
    "CREATE STREAM s (k STRING KEY, v DOUBLE, g STRING) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');";

Message at(std::int64_t time, std::string key, std::string value, std::int32_t partition = 0) {
  return {.topic = "in",
          .partition = partition,
          .timestamp = time,
          .key = std::move(key),
          .value = std::move(value)};
}

/// The stages that the script has on topics with these partition counts, as the names of their inputs.
Lines stages(const std::string& sql, const std::map<std::string, Partitioning>& counts) {
  const runtime::Pipeline pipeline = compile(sql);
  const std::vector<runtime::Topic>& topics = pipeline.topology().topics;
  std::vector<Partitioning> partitionings;
  partitionings.reserve(topics.size());
  for (const runtime::Topic& topic : topics)
    partitionings.push_back(counts.contains(topic.name) ? counts.at(topic.name) : Partitioning());
  const runtime::Placement placement = pipeline.place(partitionings);
  Lines lines;
  for (const runtime::Stage& stage : placement.stages) {
    std::string& line = lines.emplace_back();
    for (const runtime::TopicId input : stage.inputs) {
      line +=
          fmt::format("{}{}/{}{}", line.empty() ? "" : " ", topics[input].name, placement.partitions[input],
                      std::ranges::contains(stage.fed_back, input) ? "!" : "");
    }
  }
  return lines;
}

std::string joined(std::string_view table_format, std::string_view on) {
  return readings +
         fmt::format(
             "CREATE TABLE t (k STRING PRIMARY KEY, w INT) WITH (KAFKA_TOPIC='t', KEY_FORMAT='{}', "
             "VALUE_FORMAT='JSON'); CREATE STREAM j AS SELECT t.k, w FROM s JOIN t ON {} = t.k;",
             table_format, on);
}

TEST(Placement, RowsMoveOnlyWhereTheyMust) {
  const Lines moved = {"in/4", "t/4", "app-J-join-left-repartition/4 app-J-join-right-repartition/4"};
  EXPECT_EQ(stages(joined("KAFKA", "s.k"), {{"in", {4}}, {"t", {4}}}), Lines{"in/4 t/4"});
  EXPECT_EQ(stages(joined("KAFKA", "g"), {{"in", {4}}, {"t", {4}}}), moved);
  EXPECT_EQ(stages(joined("KAFKA", "AS_VALUE(s.k)"), {{"in", {4}}, {"t", {4}}}), moved);
  EXPECT_EQ(stages(joined("JSON", "s.k"), {{"in", {4}}, {"t", {4}}}), moved);
  EXPECT_EQ(stages(joined("JSON", "g"), {}), Lines{"in/1 t/1"});
  EXPECT_EQ(stages(joined("KAFKA", "s.k"), {{"in", {2}}, {"t", {4}}}), (Lines{"in/2", moved[1], moved[2]}));
}

TEST(Placement, ALoadedTopicHasNoState) {
  EXPECT_EQ(stages(readings + "CREATE TABLE c AS SELECT k, COUNT(*) FROM s GROUP BY k;",
                   {{"in", {.count = 1, .is_loaded = true}}}),
            (Lines{"in/1", "app-C-aggregate-repartition/1"}));
}

TEST(Placement, AStageKnowsWhichInputsItFeedsItself) {
  const std::string sql = readings +
                          "CREATE TABLE c AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;"
                          "CREATE STREAM j AS SELECT s.k, n FROM s JOIN c ON s.k = c.k;";
  EXPECT_EQ(stages(sql, {}), Lines{"in/1 C/1!"});
  // weir wrote the one topic and another program the other, so their partitions are not trusted to match.
  EXPECT_EQ(stages(sql, {{"in", {2}}, {"C", {2}}}).size(), 3U);
}

TEST(Placement, RefusesTooManyLinks) {
  EXPECT_THROW(stages(readings + "CREATE TABLE c AS SELECT g, COUNT(*) FROM s GROUP BY g;", {{"in", {1025}}}),
               RunError);
}

TEST(Placement, KeysGoWhereJavaPutsThem) {
  EXPECT_EQ(runtime::partition_of_key("dock-1", 6), 1);
  EXPECT_EQ(runtime::partition_of_key("dock-2", 6), 5);
  EXPECT_EQ(runtime::partition_of_key("dock-5", 6), 4);
}

TEST(Placement, WarnsOfTopicsWithDifferentPartitioners) {
  const auto log_of_run = [](bool strays) {
    std::vector<Message> input;
    for (int i = 0; i < 400; ++i) {
      const std::string key = std::to_string(i);
      const std::int32_t partition = runtime::partition_of_key(key, 2);
      input.push_back({.topic = "t", .partition = strays ? i % 2 : partition, .key = key, .value = "{}"});
      input.push_back(at(0, key, "{}", partition));
    }
    ::testing::internal::CaptureStderr();
    run_once(compile(joined("KAFKA", "s.k")), input, {}, 1024);
    return ::testing::internal::GetCapturedStderr();
  };
  EXPECT_EQ(log_of_run(false), "");
  EXPECT_TRUE(log_of_run(true).contains(R"(that of "t" has others)"));
}

TEST(Signature, OnlyWhatIsStoredChangesIt) {
  const auto of = [](const std::string& select) {
    return compile(readings + "CREATE TABLE c AS " + select).topology().stateful_queries.front().signature;
  };
  const std::string first = of("SELECT g, COUNT(*), SUM(v) FROM s GROUP BY g;");
  EXPECT_EQ(first,
            of("select G, sum(x.v) * 2 AS d, count(*) FROM s x WHERE v > 1 GROUP BY g HAVING SUM(v) > 0;"));
  EXPECT_NE(first, of("SELECT g, COUNT(*), MAX(v) FROM s GROUP BY g;"));
  EXPECT_NE(first, of("SELECT k, COUNT(*), SUM(v) FROM s GROUP BY k;"));
  EXPECT_NE(first, of("SELECT g, COUNT(*), SUM(v) FROM s WINDOW SESSION (1 SECOND) GROUP BY g;"));
}

TEST(Signature, CoversWhatAViewMeansByItsNames) {
  const auto of = [](const std::string& view) {
    return compile(readings + "CREATE VIEW w AS " + view +
                   "CREATE TABLE c AS SELECT a, SUM(b) FROM w GROUP BY a;")
        .topology()
        .stateful_queries.front()
        .signature;
  };
  const std::string first = of("SELECT g AS a, v + 1 AS b FROM s;");
  EXPECT_EQ(first, of("SELECT G AS a, V+1 AS b FROM s WHERE v > 0;"));
  EXPECT_NE(first, of("SELECT g AS a, v + 2 AS b FROM s;"));
  EXPECT_NE(first, of("SELECT UCASE(g) AS a, v + 1 AS b FROM s;"));
}

const std::string rejecting_sum =
    "SELECT k, CASE WHEN SUM(v) < 10 THEN SUM(v) ELSE REJECT('too much') END AS total FROM s ";

TEST(State, ARecordThatFailsLeavesNoTrace) {
  const Outcome outcome =
      run(readings + "CREATE TABLE c AS " + rejecting_sum +
              "WINDOW HOPPING (SIZE 20 MILLISECONDS, ADVANCE BY 10 MILLISECONDS) GROUP BY k;",
          {at(25, "a", R"({"v":6})"), at(15, "a", R"({"v":5})"), at(15, "a", R"({"v":1})")});
  // The second record fitted its first window, and not its second.
  EXPECT_EQ(outcome.values_on("C"),
            (Lines{R"({"TOTAL":6.0})", R"({"TOTAL":6.0})", R"({"TOTAL":1.0})", R"({"TOTAL":7.0})"}));
  EXPECT_EQ(outcome.on("app-dead-letters").size(), 1U);
}

TEST(State, AFinalResultThatFailsIsALetterWithItsRow) {
  const Outcome outcome =
      run(readings + "CREATE TABLE c AS " + rejecting_sum +
              "WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k EMIT FINAL;",
          {at(1, "a", R"({"v":60})"), at(2, "b", R"({"v":1})"), at(1000, "a", "{}"), at(1001, "a", "{}")});
  EXPECT_EQ(outcome.values_on("C"), Lines{R"({"TOTAL":1.0})"});
  EXPECT_EQ(
      outcome.values_on("app-dead-letters"),
      Lines{
          R"x({"error":"too much","stage":"expression","query":"C","topic":"in","partition":0,"offset":-1,)x"
          R"x("ts":1,"row":{"K":"a","SUM(v)":60.0,"WINDOWSTART":0,"WINDOWEND":1000},"replayable":false})x"});
}

TEST(State, AfterARepartitionALetterHasTheRowAndTheSourcesPlace) {
  Message bad = at(7, "b", R"({"g":"x","v":50})", 1);
  bad.headers = {{"trace", "t1"}};
  const Outcome outcome =
      run(readings +
              "CREATE TABLE c AS SELECT g, CASE WHEN SUM(v) < 10 THEN 1 ELSE REJECT('no') END AS one "
              "FROM s GROUP BY g;",
          {at(5, "a", R"({"g":"x","v":1})"), bad});
  const std::vector<Message> letters = outcome.on("app-dead-letters");
  ASSERT_EQ(letters.size(), 1U);
  EXPECT_EQ(letters[0].value,
            R"({"error":"no","stage":"expression","query":"C","topic":"in","partition":1,"offset":0,"ts":7,)"
            R"("row":{"G":"x","ARGUMENT OF SUM":50.0},"replayable":false})");
  EXPECT_EQ(letters[0].headers, bad.headers);
}

TEST(State, ATablesRowCountsEvenIfItsResultFails) {
  for (const std::int32_t partition : {0, 1}) {
    const Outcome outcome = run(
        "CREATE TABLE t (k STRING PRIMARY KEY, v INT, g STRING) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');"
        "CREATE TABLE c AS SELECT g, CASE WHEN SUM(v) < 10 THEN SUM(v) ELSE REJECT('no') END AS n FROM t "
        "GROUP BY g;",
        {at(1, "a", R"({"g":"x","v":1})"), at(2, "b", R"({"g":"x","v":50})", partition),
         at(3, "b", R"({"g":"x","v":2})", partition)});
    EXPECT_EQ(outcome.values_on("C"), (Lines{R"({"N":1})", R"({"N":3})"}));
    EXPECT_EQ(outcome.on("app-dead-letters").size(), 1U);
  }
}

TEST(State, AGroupExpiresEvenIfItsTurnHasNotCome) {
  constexpr int keys = 1100;
  std::vector<Message> input;
  input.reserve(keys + 1);
  for (int i = 1; i <= keys; ++i) input.push_back(at(0, fmt::format("{:04}", i), "{}"));
  input.push_back(at(5000, "1100", "{}"));
  Outcome outcome =
      run_once(compile(readings +
                       "CREATE TABLE c WITH (TTL='1 SECOND') AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;"),
               input, {}, 1024);
  std::erase_if(outcome.output, [](const Message& message) { return message.key != "1100"; });
  EXPECT_EQ(outcome.values_on("C"), (Lines{R"({"N":1})", "NULL", R"({"N":1})"}));
}

TEST(State, WhatTheChangelogWouldRefuseIsADeadLetter) {
  const std::string big = fmt::format(R"({{"g":"{}"}})", std::string(100, 'x'));
  const Outcome outcome =
      run(readings + "CREATE TABLE c AS SELECT k, ARRAY_LENGTH(COLLECT_LIST(g)) AS n FROM s GROUP BY k;",
          {at(0, "a", big), at(0, "a", big), at(0, "a", R"({"g":"y"})")},
          {.rules = {{"app-C-aggregate-changelog", {.max_record_bytes = 200}}}});
  EXPECT_EQ(outcome.values_on("C"), (Lines{R"({"N":1})", R"({"N":2})"}));
  const Lines letters = outcome.values_on("app-dead-letters");
  ASSERT_EQ(letters.size(), 1U);
  EXPECT_TRUE(letters[0].contains("the state for this key would take"));
}

TEST(State, ASlidingFrameThatIsTooLargeToStoreMovesOn) {
  std::vector<Message> input;
  input.reserve(30);
  for (int i = 0; i < 30; ++i)
    input.push_back(at(i, "a", fmt::format(R"({{"g":"{}"}})", std::string(i < 10 ? 6000 : 1, 'x'))));
  const Outcome outcome = run(
      readings +
          "CREATE STREAM c AS SELECT k, ARRAY_LENGTH(COLLECT_LIST(g) OVER (ROWS 7 PRECEDING)) AS n FROM s;",
      input, {.rules = {{"app-C-over-changelog", {.max_record_bytes = 20'000}}}});
  const Lines results = outcome.values_on("C");
  const Lines letters = outcome.values_on("app-dead-letters");
  ASSERT_FALSE(letters.empty());
  EXPECT_TRUE(letters.front().contains("too large to store"));
  EXPECT_EQ(results.size() + letters.size(), input.size());
  // The frames of the last 13 rows have no long text.
  ASSERT_GE(results.size(), 13U);
  EXPECT_EQ(Lines(results.end() - 13, results.end()), Lines(13, R"({"N":8})"));
}

TEST(State, ATimeThatNoWindowCanHoldMovesNothing) {
  const Outcome outcome =
      run(readings +
              "CREATE TABLE c AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k;",
          {at(INT64_MAX, "a", "{}"), at(-1, "a", "{}"), at(5, "a", "{}")});
  EXPECT_EQ(outcome.values_on("C"), Lines{R"({"N":1})"});
  EXPECT_EQ(outcome.on("app-dead-letters").size(), 2U);
}

TEST(State, MoreWindowsCloseAtOnceThanOneStepGives) {
  constexpr int keys = 2500;
  std::vector<Message> input;
  input.reserve(keys + 1);
  for (int i = keys; i > 0; --i) input.push_back(at(0, fmt::format("{:04}", i), "{}"));
  input.push_back(at(1000, "a", "{}"));
  const Outcome outcome = run_once(compile(readings + "CREATE TABLE c AS SELECT k, COUNT(*) FROM s WINDOW "
                                                      "TUMBLING (SIZE 1 SECOND) GROUP BY k EMIT FINAL;"),
                                   input, {}, 1024);
  EXPECT_EQ(std::ssize(outcome.output), keys);
  EXPECT_TRUE(std::ranges::is_sorted(outcome.output, {}, &Message::key));
}

}  // namespace
}  // namespace weir::testing
