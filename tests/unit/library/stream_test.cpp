#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <stdexcept>
#include <variant>

#include "library/fixtures.hpp"

namespace fixtures {
namespace {

using namespace std::chrono_literals;
using std::string;

struct Day {
  std::optional<Sale> best;
  std::vector<Sale> sales;
  std::map<string, std::optional<Sale>> by_shop;
};
WEIR_FIELDS(Day, best, sales, by_shop)

struct Refund {
  int code = 0;
};
constexpr auto weir_fields(const Refund* /*none*/) {
  return std::tuple{weir::field("reason-code", &Refund::code)};
}

TEST(Stream, FiltersAndTransformsAsIfApart) {
  weir::App app("app");
  const auto refuse = [](const string& text, char letter) {
    if (text.contains(letter)) throw std::invalid_argument(text);
  };
  const auto long_ones = app.stream<string>("in").filter([&](const string& text) {
    refuse(text, 'f');
    return text.size() > 1;
  });
  // The other stream's events reach the transformation without meeting the filter.
  long_ones.merge(app.stream<string>("other"))
      .flat_map_values([&](const string& text) {
        refuse(text, 't');
        return Lines(text.size(), text);
      })
      .to("out");
  weir::TestDriver driver(app);
  for (const char* text : {"a", "abc", "ff", "t", "tt", "de"}) driver.push("in", text);
  driver.push("other", "f");
  EXPECT_EQ(driver.read_values<string>("out"), (Lines{"abc", "abc", "abc", "de", "de", "f"}));
  EXPECT_EQ(errors_of(driver),
            (Lines{"expression: filter failed: ff", "expression: flat_map_values failed: tt"}));
}

TEST(Stream, FiltersAndTransformsWithAndWithoutKeysAndStructs) {
  weir::App app("app");
  const auto is_large = [](const Sale& sale) { return sale.cents > 1; };
  const auto is_long = [](const string& text) { return text.size() > 1; };
  app.stream<Sale>("sales").filter(is_large).map_values([](const Sale& sale) { return sale.shop; }).to("a");
  app.stream<string, Sale>("sales")
      .filter(is_large)
      .map_values([](const string& key, const Sale& sale) { return key + sale.shop; })
      .to("b");
  app.stream<string, string>("texts").filter(is_long).map_values(std::plus<string>()).to("c");
  weir::TestDriver driver(app);
  for (const int cents : {1, 2}) driver.push("sales", "k", Sale{std::to_string(cents), cents});
  for (const char* text : {"x", "yz"}) driver.push("texts", "k", text);
  EXPECT_EQ(bytes_on(driver, "a"), Lines{"k=2"});
  EXPECT_EQ(bytes_on(driver, "b"), Lines{"k=k2"});
  EXPECT_EQ(bytes_on(driver, "c"), Lines{"k=kyz"});
}

TEST(Stream, KeepsKeysThatItDoesNotReadWhereItMeetsAProcessorsResults) {
  for (const bool is_plain_first : {true, false}) {
    weir::App app("app");
    const auto plain = app.stream<string>("plain");
    const auto processed = app.stream<string>("processed")
                               .process<int, string>("store", [](weir::NoKey, const string& text,
                                                                 auto& processor) { processor.emit(text); });
    (is_plain_first ? plain.merge(processed) : processed.merge(plain)).to("out");
    weir::TestDriver driver(app);
    driver.push({.topic = "plain", .key = "a", .value = "1"});
    driver.push({.topic = "processed", .key = "b", .value = "2"});
    EXPECT_EQ(bytes_on(driver, "out"), (Lines{"a=1", "NULL=2"}));
  }
}

TEST(Stream, KeepsASchemasHeaderOnlyWithTheBytesThatItCameWith) {
  weir::App app("app");
  const auto plain = app.stream<string>("plain");
  const auto mapped = app.stream<string>("mapped").map_values([](const string& text) { return text + '!'; });
  const auto processed = app.stream<string>("processed")
                             .process<int, string>("store", [](weir::NoKey, const string& text,
                                                               auto& processor) { processor.emit(text); });
  mapped.to("mapped-alone");
  mapped.merge(plain).merge(processed).to("merged");
  app.stream<string, string>("plain").to("keyed");
  weir::TestDriver driver(app);
  for (const char* topic : {"plain", "mapped", "processed"}) {
    driver.push({.topic = topic,
                 .key = "k",
                 .value = "v",
                 .headers = {{"__key_schema_id", "K"}, {"__value_schema_id", "V"}, {"own", "O"}}});
  }
  const auto headers_on = [&](const string& topic) {
    Lines lines;
    for (const weir::Message& message : driver.read(topic)) {
      lines.emplace_back();
      for (const auto& [name, value] : message.headers) lines.back() += value.value_or("");
    }
    return lines;
  };
  EXPECT_EQ(headers_on("mapped-alone"), Lines{"KO"});
  EXPECT_EQ(headers_on("merged"), (Lines{"KVO", "KO", "O"}));
  EXPECT_EQ(headers_on("keyed"), Lines{"VO"});
}

TEST(Stream, ASinkTakesNothingOfItsSourcesFormat) {
  weir::App app("app");
  app.stream<Sale>("in", {.value = weir::csv(), .with = {{"VALUE_DELIMITER", ";"}}})
      .to("out", {.value = weir::csv()});
  weir::TestDriver driver(app);
  driver.push({.topic = "in", .value = "north;5;paid"});
  EXPECT_EQ(bytes_on(driver, "out"), Lines{"NULL=north,5,paid"});
}

TEST(Stream, ReadsOnlyWhatAFunctionTakes) {
  weir::App app("app");
  app.stream<string, string>("a").filter([](const string& value) { return value == "v"; }).to("by-value");
  app.stream<string, string>("b").filter([](const string&, const string&) { return true; }).to("by-key");
  app.stream<std::optional<string>, std::optional<string>>("c")
      .map([](const auto& key, const auto& value) { return std::pair(value, key); })
      .to("swapped");
  weir::TestDriver driver(app);
  driver.push("a", std::nullopt, "v");
  driver.push("a", "k", std::nullopt);
  driver.push("b", std::nullopt, "v");
  driver.push("c", "k", std::nullopt);
  driver.push("c", std::nullopt, "v");
  EXPECT_EQ(bytes_on(driver, "by-value"), Lines{"NULL=v"});
  EXPECT_EQ(bytes_on(driver, "swapped"), (Lines{"NULL=k", "v=NULL"}));
  const string why = " is null or missing, and filter takes it as a type that is not a std::optional";
  EXPECT_EQ(errors_of(driver), (Lines{"type: the value" + why, "key: the key" + why}));
}

TEST(Stream, ForksWithoutCallingAFunctionTwice) {
  weir::App app("app");
  int calls = 0;
  const auto counted = [&](const auto& result) { return ++calls, result; };
  const auto sizes = app.stream<string, string>({"a", "b"}).map_values([&](const string& text) {
    return counted(text + '!');
  });
  const auto [shorter, longer, rest] =
      sizes.branch([&](const string& text) { return counted(text.size() < 3); },
                   [](const string& text) { return text.size() > 4; });
  Lines seen;
  shorter.to("short");
  longer.to("long");
  longer.flat_map_values([](const string& text) { return std::vector{text, text}; }).to("twice");
  rest.for_each([&](const string& key, const string& value, const weir::Metadata& from) {
    seen.push_back(string(from.topic) + ':' + std::to_string(from.offset) + ' ' + key + value);
  });
  weir::TestDriver driver(app);
  driver.push("a", "1", "x");
  driver.push("b", "2", "xxxx");
  driver.push("b", "3", "xx");
  EXPECT_EQ(calls, 6);
  EXPECT_EQ(bytes_on(driver, "short"), Lines{"1=x!"});
  EXPECT_EQ(bytes_on(driver, "long"), Lines{"2=xxxx!"});
  EXPECT_EQ(bytes_on(driver, "twice"), (Lines{"2=xxxx!", "2=xxxx!"}));
  EXPECT_EQ(seen, Lines{"b:1 3xx!"});
}

TEST(Stream, ARecordThatThrowsFailsWholeAndOnce) {
  weir::App app("app");
  const auto letters = app.stream<string>("in").flat_map([](const string& text) {
    std::vector<std::pair<string, string>> pairs;
    for (const char letter : text) pairs.emplace_back(string(1, letter), text);
    return pairs;
  });
  letters.to("all");
  letters
      .filter([](const string& letter, const string&) {
        if (letter == "x") throw std::runtime_error("no x");
        if (letter == "y") throw 7;  // NOLINT(hicpp-exception-baseclass)
        return true;
      })
      .to("checked");
  weir::TestDriver driver(app);
  for (const char* text : {"ax", "ab", "y"}) driver.push("in", text);
  EXPECT_EQ(bytes_on(driver, "all"), (Lines{"a=ab", "b=ab"}));
  EXPECT_EQ(bytes_on(driver, "checked"), (Lines{"a=ab", "b=ab"}));
  EXPECT_EQ(errors_of(driver), (Lines{"expression: filter failed: no x",
                                      "expression: filter threw what is not a std::exception"}));
}

TEST(Stream, MergesAndReadsVariants) {
  weir::App app("app");
  using Event = std::variant<Sale, Refund>;
  const auto cents = app.stream<string, Event>(
                            "in", {.event_types = {"sale", "refund"}, .with = {{"EVENT_TYPE_FIELD", "type"}}})
                         .map_values([](const Event& event) {
                           const auto* sale = std::get_if<Sale>(&event);
                           return sale != nullptr ? *sale : Sale{"refund", -std::get<Refund>(event).code};
                         });
  cents.merge(app.stream<string, Sale>("more"))
      .map_values([](const Sale& sale) { return std::to_string(sale.cents); })
      .to("out");
  weir::TestDriver driver(app);
  driver.push({.topic = "in", .key = "a", .value = R"({"type":"sale","shop":"s","cents":5})"});
  driver.push({.topic = "in", .key = "b", .value = R"({"type":"refund","reason-code":7})"});
  driver.push({.topic = "in", .key = "c", .value = R"({"type":"gift"})"});
  driver.push("more", "d", Sale{"s", 9});
  EXPECT_EQ(bytes_on(driver, "out"), (Lines{"a=5", "b=-7", "d=9"}));
  EXPECT_EQ(driver.dead_letters().size(), 1U);
}

TEST(Stream, ThatPartsAndMergesKeepsItsOrderAndIsComputedOnce) {
  weir::App app("app");
  int calls = 0;
  const auto [capitals, rest] = app.stream<string>("in")
                                    .flat_map_values([&](const string&) {
                                      ++calls;
                                      return Lines{"A", "b", "C"};
                                    })
                                    .branch([](const string& letter) { return letter < "a"; });
  capitals.map_values([](const string& letter) { return letter + '!'; }).merge(rest).to("out");
  weir::TestDriver driver(app);
  driver.push("in", "x");
  EXPECT_THROW(driver.read_values<std::string_view>("out"), weir::Error);
  EXPECT_EQ(driver.read_values<string>("out"), (Lines{"A!", "b", "C!"}));
  EXPECT_EQ(calls, 1);
}

TEST(Stream, ThatPartsAndMergesIsComputedOnceInAnyOrderOfMerges) {
  std::array order{0, 1, 2};
  do {
    weir::App app("app");
    int calls = 0;
    const auto [capitals, rest] =
        app.stream<string, string>("in")
            .process<int, string>(
                "seen", [](const string&, const string& text, auto& processor) { processor.emit(text); })
            .flat_map_values([&](const string&) {
              ++calls;
              return Lines{"A", "b", "C"};
            })
            .branch([](const string& letter) { return letter < "a"; });
    const std::array streams{capitals, rest, app.stream<string, string>("other")};
    streams.at(order[0]).merge(streams.at(order[1])).merge(streams.at(order[2])).to("out");
    weir::TestDriver driver(app);
    driver.push("in", "k", "x");
    driver.push("other", "k", "y");
    EXPECT_EQ(driver.read_values<string>("out"), (Lines{"A", "b", "C", "y"}));
    EXPECT_EQ(calls, 1);
  } while (std::ranges::next_permutation(order).found);
}

TEST(Stream, ASchemaOnTheSourceAndATopicOnTheSinkEachTakeTheirOwnDeadLetters) {
  weir::App app("app");
  app.stream<Sale>("in",
                   {.value = weir::json("tests/unit/library/sale.schema.json"), .dead_letters = "invalid"})
      .filter([](const Sale& sale) { return sale.cents != 0 ? true : throw std::runtime_error("free"); })
      .to("out", {.with = {{"DEAD_LETTER_TOPIC", "failed"}}});
  weir::TestDriver driver(app);
  for (const int cents : {1, -1, 0}) driver.push("in", Sale{"s", cents, "paid"});
  EXPECT_EQ(driver.read("out").size(), 1U);
  EXPECT_TRUE(bytes_on(driver, "invalid").at(0).contains(R"("keyword":"minimum")"));
  EXPECT_TRUE(bytes_on(driver, "failed").at(0).contains("filter failed: free"));
}

TEST(Stream, ValidatesTextAndStructs) {
  const string schema = "tests/unit/library/sale.schema.json";
  weir::App app("app");
  app.stream<string>("text").validate(schema).to("good-text");
  app.stream<Sale>("sales").validate(schema).to("good-sales");
  weir::TestDriver driver(app);
  for (const char* text : {R"({"cents": 1})", R"({"cents":-1})", "{"}) driver.push("text", text);
  for (const int cents : {1, -1}) driver.push("sales", Sale{"s", cents});
  EXPECT_EQ(bytes_on(driver, "good-text"), Lines{R"(NULL={"cents": 1})"});
  EXPECT_EQ(driver.read_values<Sale>("good-sales"), (std::vector{Sale{"s", 1}}));
  Lines places;
  for (const weir::DeadLetter& letter : driver.dead_letters()) places.push_back(letter.stage + letter.path);
  EXPECT_EQ(places, (Lines{"validate/cents", "decode", "validate/cents"}));
}

TEST(Stream, ValidatesAStructWithoutItsAbsentMembersAtAnyDepth) {
  weir::App app("app");
  app.stream<Day>("in").validate("tests/unit/library/day.schema.json").to("out");
  weir::TestDriver driver(app);
  const Sale sale{"s", 1};
  driver.push("in", Day{sale, {sale, {"s", 2, "paid"}}, {{"s", sale}}});
  driver.push("in", Day());
  driver.push("in", Day{sale, {sale, {"s", -1}}, {}});
  driver.push("in", Day{.by_shop = {{"s", std::nullopt}}});
  EXPECT_EQ(driver.read("out").size(), 2U);
  Lines places;
  for (const weir::DeadLetter& letter : driver.dead_letters()) places.push_back(letter.path);
  EXPECT_EQ(places, (Lines{"/sales/1/cents", "/by_shop/s"}));
}

TEST(App, RefusesWhatCannotWork) {
  const auto refusal = [](auto build, const string& words) {
    weir::App app("app");
    build(app, app.stream<string, Sale>("in"));
    return is_refused(app, words);
  };
  using In = const weir::Stream<string, Sale>&;
  const auto add = [](int count, const Sale&) { return count + 1; };
  const auto any = [](const Sale&) { return true; };
  const auto first = [](const Sale& sale, const Sale&) { return sale; };
  EXPECT_TRUE(is_refused(weir::App("app"), "nothing to run"));
  EXPECT_TRUE(refusal([](weir::App&, In in) { in.to("a"), (void)in.group_by_key().count(); },
                      "count reaches no sink"));
  EXPECT_TRUE(refusal([](weir::App&, In in) { in.to("a", {.name = "x"}), in.to("b", {.name = "y"}); },
                      "different names"));
  EXPECT_TRUE(refusal(
      [](weir::App&, In in) {
        in.map_values([](const Sale& sale) {
            return std::optional<std::variant<Sale, Refund>>(sale);
          }).to("out");
      },
      "a std::variant cannot be written"));
  EXPECT_TRUE(refusal(
      [&](weir::App& app, In in) {
        in.join(app.table<string, Sale>("t", {.with = {{"GLOBAL", "true"}}}).filter(any), first).to("out");
      },
      "a GLOBAL table cannot be filtered"));
  EXPECT_TRUE(
      refusal([](weir::App& app,
                 In in) { in.to("a"), app.table<string, Sale>("t", {.with = {{"TTL", "1 HOUR"}}}).to("b"); },
              "a table with a TTL"));
  EXPECT_TRUE(refusal([](weir::App&, In) {}, "the stream of in reaches no sink"));
  EXPECT_TRUE(refusal([](weir::App&, In in) { in.to("in"); }, "would feed itself"));
  EXPECT_TRUE(refusal([](weir::App&, In in) { in.to("a b"); }, "in the sink a b"));
  EXPECT_TRUE(refusal([](weir::App&, In in) { in.to("out", {.value = weir::plain()}); }, "KAFKA"));
  EXPECT_TRUE(refusal([](weir::App&, In in) { in.to("out", {.key_field = "shop"}); }, "also a field"));
  EXPECT_TRUE(refusal([](weir::App&, In in) { in.validate("missing.json").to("out"); }, "missing.json"));
  EXPECT_TRUE(
      refusal([](weir::App&, In in) { in.group_by_key().windowed_by(weir::tumbling(-1s)).count().to("out"); },
              "a window's size must be"));
  EXPECT_TRUE(
      refusal([&](weir::App&,
                  In in) { in.group_by_key().windowed_by(weir::sessions(1s)).aggregate(0, add).to("out"); },
              "merge"));
  EXPECT_TRUE(refusal(
      [](weir::App&, In in) {
        for (int i = 0; i < 2; ++i) in.group_by_key().count().to("out");
      },
      R"(two queries would be named "out")"));
}

}  // namespace
}  // namespace fixtures
