#include <limits>

#include "base/limits.hpp"
#include "json/parser.hpp"
#include "runtime/driver.hpp"

namespace weir::testing {
namespace {

std::string validator(const std::string& more = "") {
  return R"(CREATE STREAM s WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON', DEAD_LETTER_TOPIC='bad',
              VALUE_SCHEMA='{"type": "object", "required": ["a"]}')" +
         more + "); CREATE STREAM good WITH (VALUE_FORMAT='KAFKA') AS SELECT ROWVALUE FROM s;";
}

/// The named fields of each dead letter, joined by " | ".
Lines fields(const Outcome& outcome, std::initializer_list<std::string_view> names,
             std::string_view topic = "bad") {
  Lines lines;
  json::Parser parser;
  for (const std::string& letter : outcome.values_on(topic)) {
    const json::Value object = parser.parse(letter).value();
    std::string line;
    for (const std::string_view name : names) {
      const std::optional<json::Value> value = object.find(name);
      line.append(line.empty() ? "" : " | ").append(value ? value->text() : "-");
    }
    lines.push_back(line);
  }
  return lines;
}

TEST(DeadLetters, HoldTheReasonAndTheWholeRecord) {
  const Message in{.topic = "in",
                   .partition = 2,
                   .timestamp = 9,
                   .key = "k",
                   .value = R"({"b":1})",
                   .headers = {{"h", "v"}}};
  Message expected = in;
  expected.topic = "bad";
  expected.value = R"({"error":"required field \"a\" is missing","stage":"validate","query":"S","path":"/a",)"
                   R"("keyword":"required","topic":"in","partition":2,"offset":0,"ts":9,"headers":["h","v"],)"
                   R"("key":"k","payload":"{\"b\":1}"})";
  EXPECT_TRUE(run(validator(), {in}).output == std::vector{expected});
}

TEST(DeadLetters, BytesThatAreNotTextAreBase64) {
  const Outcome outcome =
      run(validator(),
          {{.topic = "in", .value = "\xFF", .headers = {{"a", "text"}, {"b", "\xFE"}, {"c", std::nullopt}}}});
  EXPECT_TRUE(outcome.values_on("bad").at(0).ends_with(
      R"("headers_base64":["a","dGV4dA==","b","/g==","c",null],"key":null,"payload_base64":"/w=="})"));
}

TEST(DeadLetters, OneBadRecordNeverHarmsItsNeighbours) {
  const std::string good = R"({"a":1e999,"\u0062":99999999999999999999})";
  const Outcome outcome =
      run(validator(), values({good, std::nullopt, good, "", R"({"a":1} x)", good, R"({"a":1,"unused":tru})",
                               "[]", R"({"a":"open)", good, std::string(limits::record_bytes + 1, ' ')}));
  EXPECT_EQ(outcome.values_on("GOOD"), Lines(4, good));
  EXPECT_EQ(fields(outcome, {"offset", "stage"}),
            (Lines{"1 | validate", "3 | decode", "4 | decode", "6 | decode", "7 | validate", "8 | decode",
                   "10 | decode"}));
  EXPECT_EQ(fields(outcome, {"error"}).back(),
            "the value has 16,777,217 bytes, more than the limit of 16 MiB");
}

TEST(DeadLetters, RulesOnASource) {
  const Outcome outcome =
      run("CREATE STREAM s (amount DECIMAL(9,2) NOT NULL, low INT, high INT, unused BOOLEAN,"
          "  CONSTRAINT positive CHECK (amount > 0), CHECK (low <= high))"
          "  WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON', DEAD_LETTER_TOPIC='bad');"
          "CREATE STREAM o AS SELECT amount FROM s;",
          values({R"({"amount":0.01})", R"({"amount":null})", R"({"amount":-3})",
                  R"({"amount":1,"low":2,"high":1})", R"({"amount":1,"unused":5})", std::nullopt}));
  EXPECT_EQ(outcome.values_on("O"), Lines{R"({"AMOUNT":0.01})"});
  EXPECT_EQ(fields(outcome, {"stage", "path", "error"}),
            (Lines{R"(validate | /amount | required field "amount" is missing or null (NOT NULL))",
                   "validate | /amount | constraint POSITIVE: CHECK (amount > 0) is false for amount = -3.00",
                   "validate |  | CHECK (low <= high) is false for low = 2, high = 1",
                   "type | /unused | /unused: expected BOOLEAN, true or false, found the number 5",
                   "validate |  | the value is null"}));
}

TEST(DeadLetters, RulesHoldAmongValuesThatHaveNoNull) {
  const auto errors = [](const std::string& columns, const std::vector<Message>& in,
                         const std::string& more = "") {
    return fields(run("CREATE STREAM s (" + columns + ") WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON'" + more +
                          ", DEAD_LETTER_TOPIC='bad'); SELECT a FROM s;",
                      in),
                  {"offset", "error"});
  };
  const std::string whole = R"({"a":1})";
  const std::string no_a = R"( | required field "a" is missing or null (NOT NULL))";
  EXPECT_EQ(errors("a INT NOT NULL",
                   values({whole, "{}", whole, R"({"a":null})", whole, "null", whole, std::nullopt})),
            (Lines{"1" + no_a, "3" + no_a, "5 | the value is null", "7 | the value is null"}));
  EXPECT_EQ(errors("k STRING KEY NOT NULL, a INT NOT NULL", values({whole})),
            Lines{R"(0 | required key "k" is missing or null (NOT NULL))"});
  EXPECT_EQ(errors("a INT NOT NULL, CHECK (a > 1)", values({whole})),
            Lines{"0 | CHECK (a > 1) is false for a = 1"});
  // Under a schema, `null` is a value, all of whose columns are NULL.
  EXPECT_EQ(errors("a INT NOT NULL", values({whole, "null"}), ", VALUE_SCHEMA='{}'"), Lines{"1" + no_a});
}

TEST(DeadLetters, ABadKeySaysSo) {
  const Outcome outcome =
      run("CREATE STREAM s (k INT KEY, v INT) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON'); SELECT v FROM s;",
          {{.topic = "in", .key = "7", .value = "{}"}});
  EXPECT_EQ(fields(outcome, {"error"}, "app-dead-letters"),
            Lines{R"(in the key, a KAFKA INT is 4 binary bytes, found 1 byte: "7")"});
}

constexpr std::string_view two_queries =
    "CREATE STREAM s (n INT) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');"
    "CREATE STREAM a AS SELECT n FROM s;"
    "CREATE STREAM b WITH (ON_ERROR='DEAD_LETTER', DEAD_LETTER_TOPIC='bad') AS SELECT 6 / n AS q FROM s;";

TEST(DeadLetters, AQueryFailsARecordOnlyForItself) {
  const Outcome outcome = run(std::string(two_queries), values({R"({"n":0})", R"({"n":2})"}));
  EXPECT_EQ(outcome.values_on("A"), (Lines{R"({"N":0})", R"({"N":2})"}));
  EXPECT_EQ(outcome.values_on("B"), Lines{R"({"Q":3})"});
  EXPECT_EQ(fields(outcome, {"stage", "query", "payload"}), Lines{R"(expression | B | {"n":0})"});
}

TEST(DeadLetters, FailingOnErrorLeavesNoTraceOfTheBadRecord) {
  const Outcome outcome = run(std::string(two_queries), values({R"({"n":2})", R"({"n":0})", R"({"n":3})"}),
                              {.fail_on_error = true});
  EXPECT_EQ(outcome.output.size(), 2U);
  EXPECT_EQ(outcome.totals.records, 1U);
  EXPECT_EQ(outcome.totals.steps[1].in, 1U);
  EXPECT_TRUE(outcome.failure.starts_with("bad record at topic in partition 0 offset 1: 6 / n failed"))
      << outcome.failure;
}

TEST(DeadLetters, TheOriginalFormPutsTheReasonInHeaders) {
  const Outcome outcome = run(validator(", DEAD_LETTER_FORMAT='ORIGINAL'"),
                              {{.topic = "in", .key = "k", .value = "{}", .headers = {{"h", "v"}}}});
  const Message expected{
      .topic = "bad",
      .key = "k",
      .value = "{}",
      .headers = {{"h", "v"},
                  {"__connect.errors.topic", "in"},
                  {"__connect.errors.partition", "0"},
                  {"__connect.errors.offset", "0"},
                  {"__connect.errors.connector.name", "S"},
                  {"__connect.errors.stage", "validate"},
                  {"__connect.errors.exception.message", R"(required field "a" is missing)"}}};
  EXPECT_TRUE(outcome.output == std::vector{expected});
}

TEST(DeadLetters, ALetterTooLargeFallsBackToTheOriginalThenToAReference) {
  const std::string quotes(1500, '"');  // twice as long once escaped
  const Outcome outcome = run(validator(), values({quotes, std::string(3000, 'x')}),
                              {.rules = {{"bad", {.max_record_bytes = 2000}}}});
  const std::vector<Message> letters = outcome.on("bad");
  ASSERT_EQ(letters.size(), 2U);
  EXPECT_EQ(letters[0].value, quotes);
  EXPECT_EQ(letters[0].headers.size(), 6U);
  EXPECT_TRUE(
      letters[1].value->ends_with(R"("topic":"in","partition":0,"offset":1,"ts":0,"replayable":false})"));
}

TEST(DeadLetters, WhatASinkWouldRefuseNeverReachesIt) {
  const std::string good = R"({"a":1})";
  const runtime::TopicRules strict{
      .max_record_bytes = 1000, .needs_key = true, .max_millis_ahead = 3'600'000};
  const Outcome outcome =
      run(validator(),
          {{.topic = "in", .key = "k", .value = good},
           {.topic = "in", .value = good},
           {.topic = "in", .timestamp = 32'503'680'000'000, .key = "k", .value = good},
           {.topic = "in", .key = "k", .value = good + std::string(1000, ' ')}},
          {.rules = {{"GOOD", strict}, {"bad", {.needs_key = true, .max_millis_ahead = 3'600'000}}}});
  EXPECT_EQ(outcome.values_on("GOOD"), Lines{good});
  EXPECT_EQ(
      fields(outcome, {"stage", "error"}),
      (Lines{
          R"(produce | the record has no key, and topic "GOOD" is compacted)",
          R"(produce | the timestamp 32503680000000 is too far in the future for topic "GOOD" )"
          "(message.timestamp.after.max.ms)",
          R"(produce | the record takes 1,008 bytes, and topic "GOOD" accepts 1,000 (max.message.bytes))"}));
  EXPECT_EQ(outcome.on("bad").at(0).key, "in/0/1");
  EXPECT_NE(outcome.on("bad").at(1).timestamp, 32'503'680'000'000);
}

TEST(DeadLetters, OnlyMinusOneMeansNoTimestamp) {
  std::vector<Message> input = values({R"({"a":1})", R"({"a":2})", R"({"a":3})"});
  input[0].timestamp = -1;
  input[1].timestamp = -5000;
  input[2].timestamp = std::numeric_limits<std::int64_t>::min();
  for (const runtime::TopicRules& rules : {runtime::TopicRules{.refuses_times_before_1970 = true},
                                           runtime::TopicRules{.max_millis_behind = 1000}}) {
    const Outcome outcome = run(validator(), input, {.rules = {{"GOOD", rules}}});
    EXPECT_EQ(outcome.values_on("GOOD"), Lines{R"({"a":1})"});
    EXPECT_EQ(fields(outcome, {"stage"}), Lines(2, "produce"));
  }
}

}  // namespace
}  // namespace weir::testing
