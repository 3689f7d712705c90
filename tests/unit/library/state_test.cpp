#include <stdexcept>

#include "library/fixtures.hpp"

namespace fixtures {
namespace {

using namespace std::chrono_literals;
using std::optional;
using std::string;

string joined(const string& a, const string& b) { return a + b; }
string either(const optional<string>& a, const optional<string>& b) {
  return a.value_or("-") + b.value_or("-");
}

/// Writes `key[start,end)=value`.
void show_windows(const weir::Table<string, string>& table) {
  table.to_stream()
      .map([](const string& key, const string& value, const weir::Metadata& event) {
        const auto text = [](weir::Timestamp time) {
          return std::to_string(time.time_since_epoch().count());
        };
        return std::pair(key + '[' + text(event.window->start) + ',' + text(event.window->end) + ')', value);
      })
      .to("out");
}

Lines reduced_in(const weir::Windows& windows) {
  weir::App app("app");
  show_windows(
      app.stream<string, string>("in").group_by_key().windowed_by(windows.final_results()).reduce(joined));
  weir::TestDriver driver(app);
  driver.push("in", "k", "a", at(1));
  driver.push("in", "k", "b", at(12));
  driver.push("in", "k", "c", at(7));
  driver.close();
  Lines lines = bytes_on(driver, "out");
  for (const weir::DeadLetter& letter : driver.dead_letters()) lines.push_back(letter.stage);
  return lines;
}

TEST(Groups, ReduceInEachKindOfWindow) {
  EXPECT_EQ(reduced_in(weir::tumbling(10ms)), (Lines{"k[0,10)=a", "k[10,20)=b", "late"}));
  EXPECT_EQ(reduced_in(weir::tumbling(10ms).grace(5ms)), (Lines{"k[0,10)=ac", "k[10,20)=b"}));
  EXPECT_EQ(reduced_in(weir::hopping(10ms, 5ms)), (Lines{"k[0,10)=a", "k[5,15)=bc", "k[10,20)=b"}));
  EXPECT_EQ(reduced_in(weir::sessions(6ms).grace(10ms)), Lines{"k[1,12)=abc"});
}

TEST(Groups, FinalResultsAreNotLateForTheNextWindow) {
  weir::App app("app");
  const auto in = [](const auto& stream, weir::Duration size) {
    return stream.windowed_by(weir::tumbling(size).final_results()).reduce(joined).to_stream();
  };
  in(in(app.stream<string, string>("in").group_by_key(), 10ms).group_by([](const string&) { return "all"; }),
     2ms)
      .key_by([](const string&) { return "k"; })
      .to("out");
  weir::TestDriver driver(app);
  driver.push("in", "a", "1", at(1));
  driver.push("in", "b", "2", at(5));
  driver.push("in", "a", "3", at(11));
  driver.close();
  EXPECT_EQ(bytes_on(driver, "out"), (Lines{"k=1", "k=2", "k=3"}));
}

TEST(Groups, NoResultIsADeletion) {
  weir::App app("app");
  const auto add = [](const optional<string>& cart, const string& item) {
    return item == "pay" ? std::nullopt : optional(cart.value_or("") + item);
  };
  const auto carts = app.stream<string, string>("in").group_by_key().aggregate(optional<string>(), add);
  carts.to("all");
  carts.to_stream().to("open");
  weir::TestDriver driver(app);
  for (const char* item : {"a", "pay", "b"}) driver.push("in", "k", item);
  EXPECT_EQ(bytes_on(driver, "all"), (Lines{"k=a", "k=NULL", "k=b"}));
  EXPECT_EQ(bytes_on(driver, "open"), (Lines{"k=a", "k=b"}));
}

TEST(Groups, AnExceptionLeavesStateAsItWas) {
  weir::App app("app");
  app.stream<Sale>("in")
      .group_by([](const Sale& sale) { return sale.shop; })
      .aggregate(Sale{"all"},
                 [](Sale total, const Sale& sale) {
                   total.cents += sale.cents;
                   if (sale.cents < 0) throw std::invalid_argument("negative");
                   return total;
                 })
      .map_values([](const Sale& total) {
        if (total.cents == 13) throw std::invalid_argument("unlucky");
        return std::to_string(total.cents);
      })
      .to("out");
  weir::TestDriver driver(app);
  for (const int cents : {5, -1, 8, 2}) driver.push("in", Sale{"s", cents});
  EXPECT_EQ(bytes_on(driver, "out"), (Lines{"s=5", "s=7"}));
  EXPECT_EQ(errors_of(driver), (Lines{"expression: aggregate failed: its function failed: negative",
                                      "expression: map_values failed: unlucky"}));
}

TEST(Groups, CountByAStruct) {
  weir::App app("app");
  app.stream<Sale>("in")
      .group_by([](const Sale& sale) { return Sale{sale.shop}; })
      .count()
      .to("out", {.value = weir::json()});
  weir::TestDriver driver(app);
  for (const int cents : {1, 2}) driver.push("in", Sale{"s", cents});
  const string key = R"({"shop":"s","cents":0,"note":null})";
  EXPECT_EQ(bytes_on(driver, "out"), (Lines{key + "=1", key + "=2"}));
}

TEST(Joins, OfStreams) {
  weir::App app("app");
  const auto left = app.stream<string, string>("left");
  const auto right = app.stream<string, string>("right");
  left.join(right, weir::within(10ms), joined).to("inner");
  left.left_join(right, weir::within(10ms), either).to("lefts");
  left.outer_join(right, weir::within(0ms, 1ms), either).to("outer");
  weir::TestDriver driver(app);
  driver.push("left", "a", "1", at(0));
  driver.push("left", "b", "2", at(1));
  driver.push("right", "a", "3", at(5));
  driver.close();
  EXPECT_EQ(bytes_on(driver, "inner"), Lines{"a=13"});
  EXPECT_EQ(bytes_on(driver, "lefts"), (Lines{"a=13", "b=2-"}));
  EXPECT_EQ(bytes_on(driver, "outer"), (Lines{"a=1-", "b=2-", "a=-3"}));
}

TEST(Joins, OfAStreamAndATable) {
  weir::App app("app");
  const auto shops = app.table<string, Sale>("shops").filter([](const Sale& sale) { return sale.cents > 0; });
  app.stream<string>("in")
      .key_by([](const string& name) { return name; })
      .left_join(shops, [](const string&, const optional<Sale>& sale) { return sale ? sale->shop : "none"; })
      .to("out");
  weir::TestDriver driver(app);
  const auto look_after = [&](const optional<Sale>& sale) {
    driver.push("shops", "k", sale);
    driver.push("in", "k");
  };
  look_after(Sale{"north", 1});
  look_after(Sale{"closed", 0});
  look_after(Sale{"south", 1});
  look_after(std::nullopt);
  EXPECT_EQ(bytes_on(driver, "out"), (Lines{"k=north", "k=none", "k=south", "k=none"}));
  EXPECT_EQ(errors_of(driver), Lines());
}

TEST(Joins, OfTables) {
  weir::App app("app");
  const auto left = app.table<string, string>("left");
  const auto right = app.table<string, string>("right");
  left.join(right, joined).to("inner");
  left.outer_join(right, either).to("outer");
  weir::TestDriver driver(app);
  driver.push("left", "k", "1");
  driver.push("right", "k", "2");
  driver.push("left", "k", std::nullopt);
  EXPECT_EQ(bytes_on(driver, "inner"), (Lines{"k=12", "k=NULL"}));
  EXPECT_EQ(bytes_on(driver, "outer"), (Lines{"k=1-", "k=12", "k=-2"}));
}

TEST(SqlFunctions, ScalarAndTable) {
  weir::App app("app");
  app.scalar_function("sale_of", [](std::string_view shop, optional<std::int64_t> cents) {
    if (cents < 0 && cents) throw std::invalid_argument("negative");
    return Sale{string(shop), cents.value_or(99)};
  });
  app.scalar_function("LEN", [](const Sale& sale) { return sale.shop + std::to_string(sale.cents); });
  app.table_function("twice", [](const string& text) { return std::vector{text, text + text}; });
  app.sql(R"(CREATE STREAM s (shop STRING, n INT) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');
             SELECT sale_of(shop, n)->cents AS c, len(sale_of(shop, n)) AS l, twice(shop) AS t FROM s;)");
  weir::TestDriver driver(app);
  for (const char* json : {R"({"shop":"a"})", R"({"n":1})", R"({"shop":"b","n":-1})"})
    driver.push({.topic = "in", .value = json});
  EXPECT_EQ(driver.rows(), (Lines{R"({"C":99,"L":"a99","T":"a"})", R"({"C":99,"L":"a99","T":"aa"})"}));
  EXPECT_EQ(errors_of(driver), Lines{"expression: SALE_OF failed: negative"});
}

TEST(SqlFunctions, AnAggregateWorksInGroupsFramesAndPatterns) {
  const auto results = [](const string& select) {
    weir::App app("app");
    app.aggregate_function("glue", string(), joined, joined,
                           [](const string& all) { return '<' + all + '>'; });
    app.sql("CREATE STREAM s (k STRING KEY, v STRING) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');" +
            select);
    weir::TestDriver driver(app);
    for (const char* json : {R"({"v":"a"})", "{}", R"({"v":"b"})"})
      driver.push({.topic = "in", .key = "k", .value = json});
    return driver.rows();
  };
  EXPECT_EQ(results("SELECT glue(v) AS g FROM s GROUP BY k EMIT CHANGES;"),
            (Lines{R"({"G":"<a>"})", R"({"G":"<a>"})", R"({"G":"<ab>"})"}));
  EXPECT_EQ(results("SELECT glue(v) OVER (ROWS 1 PRECEDING) AS g FROM s;"),
            (Lines{R"({"G":"<a>"})", R"({"G":"<a>"})", R"({"G":"<b>"})"}));
  EXPECT_EQ(
      results("SELECT g FROM s MATCH_RECOGNIZE (MEASURES glue(x.v) AS g PATTERN (x{3}) WITHIN 1 HOUR);"),
      Lines{R"({"G":"<ab>"})"});
}

TEST(SqlFunctions, MistakesAreRefused) {
  const auto refusal = [](const string& name, const string& call, const string& words) {
    weir::App app("app");
    app.scalar_function("half", [](int number) { return number / 2; });
    app.scalar_function(name, [] { return 1; });
    app.sql("CREATE STREAM s (n BIGINT) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON'); SELECT " + call +
            " FROM s;");
    return is_refused(app, words);
  };
  EXPECT_TRUE(refusal("one", "half(n)", "HALF takes INT"));
  EXPECT_TRUE(refusal("one", "one(n)", "ONE takes 0 arguments, not 1"));
  EXPECT_TRUE(refusal("Half", "n", "two functions are named HALF"));
  EXPECT_TRUE(refusal("a-b", "n", "cannot be the name of a function"));
}

}  // namespace
}  // namespace fixtures
