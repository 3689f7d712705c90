// A program's types, as its functions are given them and as they give them back.

#include <fmt/format.h>

#include <map>
#include <variant>

#include "library/fixtures.hpp"

namespace fixtures {
namespace {

using std::string;

struct Everything {
  bool flag = false;
  std::int16_t small = 0;
  std::uint64_t large = 0;
  double real = 0;
  weir::Decimal<9, 2> price;
  weir::Bytes bytes;
  weir::Timestamp time;
  weir::Date day;
  std::vector<std::optional<int>> list;
  std::map<string, Sale> sales;
  bool operator==(const Everything&) const = default;
};
WEIR_FIELDS(Everything, flag, small, large, real, price, bytes, time, day, list, sales)

struct Labelled {
  string label = "a default that is too long to lie in the string itself";
};
WEIR_FIELDS(Labelled, label)

struct Viewed {
  std::string_view whole;
  std::string_view head;
  std::string_view tail;
};
WEIR_FIELDS(Viewed, whole, head, tail)

struct Place {
  string town;
  int unlisted = 0;
};
WEIR_FIELDS(Place, town)

/// Every member has a default, which no record may leave behind.
struct Visit {
  string guest = "nobody";
  std::optional<string> note = "none";
  std::optional<int> nights = 1;
  Place home{"nowhere", 7};
  std::optional<Place> next = Place{"somewhere"};
  std::uint8_t floor = 1;
  double paid = 1;
};
WEIR_FIELDS(Visit, guest, note, nights, home, next, floor, paid)

struct Latest {
  std::optional<std::string_view> shop;
};
WEIR_FIELDS(Latest, shop)

static_assert(weir::detail::holds_view<Latest> && weir::detail::holds_view<std::variant<int, Viewed>> &&
              weir::detail::holds_view<std::map<string, std::vector<Viewed>>>);
static_assert(!weir::detail::holds_view<Everything> && !weir::detail::holds_view<Visit>);

TEST(Mapping, ReadsAndWritesEveryType) {
  weir::App app("app");
  Everything seen;
  app.stream<Everything>("in").map_values([&](const Everything& all) { return seen = all; }).to("out");
  weir::TestDriver driver(app);
  const string json =
      R"({"flag":true,"small":-3,"large":9007199254740993,"real":1.5,"price":-12.50,"bytes":"/w==",)"
      R"("time":1500,"day":2,"list":[1,null],"sales":{"é":{"shop":"s","cents":4,"note":null}}})";
  driver.push({.topic = "in", .key = "k", .value = json});
  EXPECT_EQ(bytes_on(driver, "out"), Lines{"k=" + json});
  EXPECT_TRUE(seen == (Everything{true,
                                  -3,
                                  9007199254740993,
                                  1.5,
                                  {-1250},
                                  {"\xff"},
                                  at(1500),
                                  weir::Date(std::chrono::days(2)),
                                  {1, std::nullopt},
                                  {{"é", {"s", 4}}}}));

  const auto with = [&](const string& from, const string& to) {
    driver.push({.topic = "in", .value = string(json).replace(json.find(from), from.size(), to)});
    return errors_of(driver);
  };
  EXPECT_EQ(with("-3", "40000"), Lines{"expression: map_values failed: 40000 does not fit in its C++ type"});
  EXPECT_EQ(
      with(R"("cents":4,)", ""),
      Lines{"type: /sales/é/cents of the value is null or missing, and map_values takes it as a type that "
            "is not a std::optional"});
  EXPECT_TRUE(with(R"("flag":true,)", "").at(0).starts_with("validate: "));
}

TEST(Mapping, RoundTripsAStructInEachFormat) {
  for (const weir::Format& format :
       {weir::json(), weir::csv(), weir::avro("com.acme.Sale"), weir::bare_avro(), weir::protobuf(),
        weir::bare_protobuf(), weir::thrift("tests/unit/library/sale.thrift"), weir::json_with_registry()}) {
    SCOPED_TRACE(format.name);
    weir::App app("app");
    app.stream<string, Sale>("in").to("wire", {.value = format});
    app.stream<string, Sale>("wire", {.value = format}).to("out");
    weir::TestDriver driver(app);
    driver.push("in", "k", Sale{"north", 250, "paid"});
    EXPECT_EQ(bytes_on(driver, "out"), Lines{R"(k={"shop":"north","cents":250,"note":"paid"})"});
  }
}

TEST(Mapping, RefusesToMakeWhatItsTypeCannotHold) {
  weir::App app("app");
  app.stream<string>("text").map_values([](const string& text) { return text.substr(0, 1); }).to("first");
  app.stream<string>("size").map_values([](const string&) { return weir::Decimal<3, 1>{1000}; }).to("number");
  weir::TestDriver driver(app);
  driver.push("text", "é");
  driver.push("size", "x");
  const Lines errors = errors_of(driver);
  ASSERT_EQ(errors.size(), 2U);
  EXPECT_NE(errors[0].find("is not UTF-8"), string::npos);
  EXPECT_EQ(errors[1], "expression: map_values failed: 100.0 does not fit in a Decimal<3, 1>");
}

TEST(Mapping, KeepsAndChecksEachByteOfTextOfAnySize) {
  weir::App app("app");
  app.stream<weir::Bytes>("in")
      .map_values([](const weir::Bytes& bytes) { return Labelled{bytes.data}; })
      .map_values(
          [](const Labelled& it) { return weir::Bytes{fmt::format("{}|{}", it.label.c_str(), it.label)}; })
      .to("out");
  weir::TestDriver driver(app);
  for (string text; text.size() < 20; text += static_cast<char>('a' + text.size())) {
    driver.push({.topic = "in", .value = text});
    EXPECT_EQ(bytes_on(driver, "out"), Lines{fmt::format("NULL={0}|{0}", text)});
    for (std::size_t place = 0; place < text.size(); ++place)
      driver.push({.topic = "in", .value = string(text).replace(place, 1, "\xc3")});
    EXPECT_EQ(driver.dead_letters().size(), text.size());
  }
}

TEST(Mapping, PassesOnAViewAndChecksAPartOfOne) {
  weir::App app("app");
  app.stream<std::string_view>("in")
      .map_values([](std::string_view text) { return Viewed{text, text.substr(0, 2), text.substr(2)}; })
      .to("out");
  weir::TestDriver driver(app);
  for (const char* text : {"éa", "ab", "aé"}) driver.push("in", text);
  EXPECT_EQ(bytes_on(driver, "out"), (Lines{R"(NULL={"whole":"éa","head":"é","tail":"a"})",
                                            R"(NULL={"whole":"ab","head":"ab","tail":""})"}));
  EXPECT_EQ(driver.dead_letters().size(), 1U);
}

TEST(Mapping, WritesAStructBesideAKeyOfAnyKind) {
  weir::App app("app");
  const auto sales = app.stream<string, Sale>("in");
  const auto tripled = [](const Sale& sale) { return Sale{sale.shop, 3 * sale.cents}; };
  sales.map_values(tripled).to("same");
  sales.map([&](const Sale& sale) { return std::pair(sale.shop, tripled(sale)); }).to("text");
  sales.map([&](const Sale& sale) { return std::pair(Place{sale.shop}, tripled(sale)); })
      .to("struct", {.key = weir::json()});
  sales.key_by([](const Sale& sale) { return Place{sale.shop}; }).to("rekeyed", {.key = weir::json()});
  weir::TestDriver driver(app);
  driver.push("in", "k", Sale{"north", 2});
  const string value = R"(={"shop":"north","cents":6,"note":null})";
  EXPECT_EQ(bytes_on(driver, "same"), Lines{"k" + value});
  EXPECT_EQ(bytes_on(driver, "text"), Lines{"north" + value});
  EXPECT_EQ(bytes_on(driver, "struct"), Lines{R"({"town":"north"})" + value});
  EXPECT_EQ(bytes_on(driver, "rekeyed"), Lines{R"({"town":"north"}={"shop":"north","cents":2,"note":null})"});
}

/// A struct with only short text is read another way than one with some that is long.
class StructWithText : public testing::TestWithParam<string> {
 protected:
  StructWithText() {
    app.stream<Visit>("in")
        .map_values([](Visit visit) {
          visit.guest += std::to_string(visit.home.unlisted);
          return visit;
        })
        .to("out");
  }

  static string visit(const string& guest, const string& rest) {
    return fmt::format(R"({{"guest":"{}",{},"paid":2.5}})", guest, rest);
  }

  weir::App app{"app"};
};
INSTANTIATE_TEST_SUITE_P(Mapping, StructWithText,
                         testing::Values("", "Zoë", string(14, 'x'), string(15, 'x'), string(16, 'x')));

TEST_P(StructWithText, IsReadWhole) {
  weir::TestDriver driver(app);
  for (const char* rest :
       {R"("note":null,"nights":null,"home":{"town":""},"next":null,"floor":0)",
        R"("note":"late","nights":-3,"home":{"town":"Oslo"},"next":{"town":"Å"},"floor":255)"}) {
    driver.push({.topic = "in", .value = visit(GetParam(), rest)});
    EXPECT_EQ(bytes_on(driver, "out"), Lines{"NULL=" + visit(GetParam() + '7', rest)});
  }
}

TEST_P(StructWithText, IsRefusedForANullOrANumberOutOfRange) {
  weir::TestDriver driver(app);
  for (const char* rest : {R"("home":{},"floor":1)", R"("home":{"town":""},"next":{},"floor":1)",
                           R"("home":{"town":""},"floor":256)"}) {
    driver.push({.topic = "in", .value = visit(GetParam(), rest)});
  }
  const string is_null =
      " of the value is null or missing, and map_values takes it as a type that is not a std::optional";
  EXPECT_EQ(errors_of(driver), (Lines{"type: /home/town" + is_null, "type: /next/town" + is_null,
                                      "expression: map_values failed: 256 does not fit in its C++ type"}));
}

TEST_P(StructWithText, LastsUntilAViewOfItIsWritten) {
  const auto sales = app.stream<string, Sale>("sales");
  sales.map_values([](const Sale& sale) { return Latest{sale.shop}; }).to("mapped");
  sales.group_by_key()
      .aggregate(Latest(), [](Latest, const Sale& sale) { return Latest{sale.shop}; })
      .to("kept");
  weir::TestDriver driver(app);
  driver.push("sales", "k", Sale{GetParam(), 1});
  const Lines expected{fmt::format(R"(k={{"shop":"{}"}})", GetParam())};
  EXPECT_EQ(bytes_on(driver, "mapped"), expected);
  EXPECT_EQ(bytes_on(driver, "kept"), expected);
}

}  // namespace
}  // namespace fixtures
