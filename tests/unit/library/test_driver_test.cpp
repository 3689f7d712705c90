#include <map>
#include <variant>

#include "library/fixtures.hpp"
#include "library/thrown.hpp"

namespace {

using namespace std::chrono_literals;
using namespace fixtures;
using Counts = std::vector<weir::Record<std::string, std::int64_t>>;

struct Id {
  int id = 0;
  bool operator==(const Id&) const = default;
};
WEIR_FIELDS(Id, id)

struct Line {
  std::vector<Id> parts;
  std::map<std::string, double> sizes;
  weir::Decimal<9, 2> price;
  bool operator==(const Line&) const = default;
};
WEIR_FIELDS(Line, parts, sizes, price)

weir::App of_sql(const std::string& statements) {
  weir::App app("test");
  app.sql(statements);
  return app;
}

weir::App counting_windows() {
  weir::App app("test");
  app.stream<std::string, std::string>("in", {.idle_timeout = 5s})
      .group_by_key()
      .windowed_by(weir::tumbling(10s).final_results())
      .count()
      .to("out");
  return app;
}

TEST(TestDriver, GivesEachRecordOnceWithItsTimeAndHeaders) {
  weir::App app("test");
  app.stream<std::string, std::int64_t>("in").to("out");
  weir::TestDriver driver(app);
  driver.push("in", "a", 1);
  driver.advance(7ms);
  driver.push("in", "b", 2);
  driver.push("in", "c", 3, at(2), {{"h", "v"}, {"n", std::nullopt}});
  EXPECT_EQ((driver.read<std::string, std::int64_t>("out")),
            (Counts{{"a", 1}, {"b", 2, at(7)}, {"c", 3, at(2), {}, {{"h", "v"}, {"n", std::nullopt}}}}));
  EXPECT_TRUE(driver.read("out").empty());
  EXPECT_EQ(driver.now(), at(7));
}

TEST(TestDriver, EachHasItsOwnClockForIdleTimeouts) {
  weir::TestDriver first(counting_windows());
  weir::TestDriver second(counting_windows());
  first.push("in", "a", "x", at(4000));
  second.push("in", "a", "x", at(4000));
  first.advance(5999ms);
  EXPECT_TRUE(first.read("out").empty());
  first.advance(1ms);
  second.idle();
  EXPECT_EQ((first.read<std::string, std::int64_t>("out")),
            (Counts{{"a", 1, at(4000), weir::Window{at(0), at(10'000)}}}));
  EXPECT_TRUE(second.read("out").empty());
  second.advance(24h * 365);
  EXPECT_EQ(second.read_values<int>("out"), std::vector{1});
  EXPECT_EQ(thrown_by([&] { first.advance(-1ms); }), "the clock cannot go back");
}

TEST(TestDriver, ClosingFinishesWindowsAndEndsPushing) {
  weir::TestDriver driver(counting_windows());
  driver.push("in", "a", "x");
  driver.close();
  driver.close();
  EXPECT_EQ(driver.read_values<int>("out"), std::vector{1});
  EXPECT_EQ(thrown_by([&] { driver.push("in", "a", "x"); }),
            "the session is closed, so nothing can be pushed");
}

TEST(TestDriver, MeetsColumnsOfSqlByNameInEveryFormat) {
  for (const std::string format : {"JSON", "AVRO", "JSON_SR", "PROTOBUF", "AVRO_NOSR"}) {
    weir::TestDriver driver(
        of_sql("CREATE STREAM s (id BIGINT KEY, extra INT, price DECIMAL(12,3), Sizes MAP<STRING, DOUBLE>,"
               " parts ARRAY<STRUCT<more INT, ID BIGINT>>) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='" +
               format + "'); CREATE STREAM copy AS SELECT * FROM s;"));
    const Line line{{{1}, {2}}, {{"w", 1.5}}, {1250}};
    driver.push("in", 7, line);
    driver.push("in", std::nullopt, std::nullopt);
    using Records = std::vector<weir::Record<std::optional<int>, std::optional<Line>>>;
    EXPECT_EQ((driver.read<std::optional<int>, std::optional<Line>>("COPY")), (Records{{7, line}, {}}))
        << format;
    EXPECT_EQ(errors_of(driver), Lines()) << format;
  }
}

TEST(TestDriver, PushesAndReadsStructKeysWithWindows) {
  weir::TestDriver driver(
      of_sql("CREATE STREAM s (k STRUCT<id INT> KEY, n BIGINT) WITH (KAFKA_TOPIC='in', FORMAT='JSON', "
             "WINDOW_TYPE='SESSION');"
             "CREATE STREAM copy AS SELECT * FROM s;"));
  const weir::Record<Id, std::int64_t> record{{3}, 4, at(9), weir::Window{at(5), at(9)}};
  driver.push("in", record);
  EXPECT_EQ((driver.read<Id, std::int64_t>("COPY")), std::vector{record});
  EXPECT_EQ(thrown_by([&] { driver.push("in", Id{3}, 4); }),
            R"(cannot push to "in": the topic's keys have a window (push a weir::Record that has one))");
}

TEST(TestDriver, KeysThatNoStreamReadsAreInTheirDefaultFormat) {
  weir::App app("test");
  app.stream<std::string>("in").to("out");
  weir::TestDriver driver(app);
  driver.push("in", "k", "v");
  driver.push("in", Id{1}, "v");
  driver.push("in", "v");
  EXPECT_EQ(bytes_on(driver, "out"), (Lines{"k=v", R"({"id":1}=v)", "NULL=v"}));
}

TEST(TestDriver, SaysWhyATypeDoesNotFitAndGoesOn) {
  weir::TestDriver driver(of_sql(
      "CREATE STREAM s (shop STRING, cents INT, note STRING) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');"
      "CREATE STREAM copy AS SELECT shop AS id, note FROM s;"
      "CREATE STREAM notes AS SELECT note FROM s;"));
  EXPECT_EQ(thrown_by([&] { driver.push("in", Id{1}); }),
            R"(cannot push to "in": the value has no field "id" in the topic, only shop, cents, note)");
  EXPECT_EQ(thrown_by([&] { driver.push("in", Sale{"a", 1LL << 40, {}}); }),
            R"(cannot push to "in": "cents" of the value is 1099511627776, which does not fit in INT)");
  EXPECT_NE(thrown_by([&] { driver.push("in", Sale{"\xff", 1, {}}); }).find("not UTF-8"), std::string::npos);
  EXPECT_EQ(thrown_by([&] { driver.read_values<Id>("COPY"); }),
            R"(cannot read "COPY": "id" of the value is STRING in the topic, and INT in the program)");
  driver.push("in", Sale{"a", 1, {}});
  EXPECT_EQ(thrown_by([&] { driver.read_values<std::string>("NOTES"); }),
            R"(cannot read "NOTES": the value is null (read it as a std::optional))");
  EXPECT_EQ(driver.read_values<std::optional<std::string>>("NOTES").size(), 1U);
}

TEST(TestDriver, RefusesTopicsThatTheApplicationLacks) {
  weir::TestDriver driver(counting_windows());
  EXPECT_EQ(thrown_by([&] { driver.push("out", 1); }),
            R"(the application does not read the topic "out" (it reads in))");
  EXPECT_TRUE(
      thrown_by([&] { driver.read("in"); }).starts_with(R"(the application does not write the topic "in")"));
}

TEST(TestDriver, GivesAnAlternativeItsEventType) {
  using Event = std::variant<Sale, Id>;
  for (const weir::SourceOptions& options : {
           weir::SourceOptions{.value = weir::avro(), .event_types = {"acme.Sale", "acme.Id"}},
           weir::SourceOptions{.value = weir::protobuf(), .event_types = {"acme.Sale", "acme.Id"}},
           weir::SourceOptions{.event_types = {"sale", "id"}, .with = {{"EVENT_TYPE_HEADER", "type"}}},
           weir::SourceOptions{.event_types = {"sale", "id"}, .with = {{"EVENT_TYPE_FIELD", "meta->type"}}},
       }) {
    weir::App app("test");
    app.stream<Event>("in", options).map_values([](const Event& event) { return event.index(); }).to("out");
    weir::TestDriver driver(app);
    driver.push("in", Id{1});
    driver.push("in", Sale{"a", 1, {}});
    driver.push("in", Event(Id{1}));
    EXPECT_EQ(driver.read_values<int>("out"), (std::vector{1, 0, 1}));
    EXPECT_EQ(errors_of(driver), Lines());
  }
}

TEST(TestDriver, AlternativesOfOneShapeNeedTheirVariant) {
  using Event = std::variant<Id, Id>;
  weir::App app("test");
  app.stream<Event>("in", {.value = weir::avro(), .event_types = {"On", "Off"}})
      .map_values([](const Event& event) { return event.index(); })
      .to("out");
  weir::TestDriver driver(app);
  EXPECT_NE(thrown_by([&] { driver.push("in", Id{1}); }).find(R"(both of the event types "On" and "Off")"),
            std::string::npos);
  driver.push("in", Event(std::in_place_index<1>, Id{1}));
  EXPECT_EQ(driver.read_values<int>("out"), std::vector{1});
}

TEST(TestDriver, LeavesItToAJsonSchemaToJudgeWhatIsPushed) {
  weir::TestDriver driver(of_sql(R"(
      CREATE STREAM s WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON', VALUE_SCHEMA='{"type": "object", "properties":
        {"shop": {"type": "string"}, "cents": {"type": "integer", "minimum": 0}, "note": {"type": "string"}}}');
      CREATE STREAM copy AS SELECT * FROM s;)"));
  driver.push("in", Sale{"a", 1, {}});
  driver.push("in", Sale{"b", -1, "x"});
  EXPECT_EQ(driver.read_values<Sale>("COPY"), (std::vector{Sale{"a", 1, {}}}));
  const std::vector<weir::DeadLetter> letters = driver.dead_letters();
  ASSERT_EQ(letters.size(), 1U);
  EXPECT_EQ(letters[0].path, "/cents");
}

TEST(TestDriver, ParsesDeadLettersOfBothForms) {
  for (const std::string form : {"JSON", "ORIGINAL"}) {
    weir::TestDriver driver(
        of_sql("CREATE STREAM s (id INT) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON',"
               " DEAD_LETTER_FORMAT='" +
               form + "'); SELECT * FROM s;"));
    driver.push("in", Id{1});
    driver.push({.topic = "in", .key = "\xff", .value = R"({"id":"x"})"});
    std::vector<weir::DeadLetter> letters = driver.dead_letters();
    ASSERT_EQ(letters.size(), 1U);
    EXPECT_NE(std::exchange(letters[0].error, "").find(R"("x")"), std::string::npos);
    EXPECT_EQ(letters[0], (weir::DeadLetter{.stage = "type",
                                            .query = "S",
                                            .path = form == "JSON" ? "/id" : "",
                                            .topic = "in",
                                            .offset = 1,
                                            .key = "\xff",
                                            .payload = R"({"id":"x"})"}));
    EXPECT_TRUE(driver.dead_letters().empty());
    EXPECT_EQ(driver.read("test-dead-letters").size(), 1U);
  }
}

TEST(TestDriver, ReadsRoutedTopics) {
  weir::TestDriver driver(
      of_sql("CREATE STREAM s (id INT) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');"
             "CREATE STREAM r WITH (TOPIC_COLUMN='t') AS SELECT id, 'other' AS t FROM s;"));
  driver.push("in", Id{1});
  EXPECT_EQ(driver.read_values<Id>("other"), std::vector{Id{1}});
}

}  // namespace
