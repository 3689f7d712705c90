#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "formats/binary_support.hpp"
#include "formats/random_values.hpp"
#include "formats/thrift/thrift.hpp"

namespace weir::formats::support {
namespace {

SchemaPtr schema(const std::string& idl) {
  return thrift::parse({.language = Language::thrift, .text = idl});
}

const std::string everything = R"idl(
  # One kind of comment
  cpp_include "<deque>"
  namespace py shop_py  // another
  namespace java com.shop (note = "x")
  /** And a third, with a } in it. */
  typedef list<Id> cpp_type "std::deque" (a.b = 'c', flag) Ids;
  typedef i64 (js.type = "Long") Id
  enum State { NEW = -1, OPEN (old = "1"); PAID = 0x10, DONE, SETTLED = 16 } (kind = "x")
  const i32 LIMIT = +12;
  const map<State, double> RATES = {State.NEW: 1, PAID: -2.5e-1}
  exception Oops { 1: string why }
  service Shop extends base.Service { oneway void ping(1: map<i32, i32> m = {}) throws (1: Oops e) (a = "}") }
  struct Point { 1: required i16 x = 3, 2: i16 y }
  struct Order xsd_all {
    1: Ids ids = [LIMIT; 2 3]
    2: optional State state = State.DONE (go.tag = 'json:"state"'),
    3: map<State, double> rates = RATES;
    4: string note = "a\t\"b\""
    5: optional Order & parent
    6: Point at = {"y": 1}
    7: State first = 0
    8: uuid id = "{123E4567-e89b-12d3-a456-426614174000}"
    9: set<binary> none = {}
  } (final)
)idl";

TEST(ThriftIdl, ReadsTheWholeLanguage) {
  const SchemaPtr order = schema(everything);
  EXPECT_EQ(order->full_name(), "com.shop.Order");
  EXPECT_EQ(
      read(order, inferred(order), "00"),
      R"({"ids":[12,2,3],"state":"DONE","rates":{"NEW":1.0,"PAID":-0.25},"note":"a\t\"b\"","at":{"x":3,"y":1},)"
      R"("first":"OPEN","id":"123e4567-e89b-12d3-a456-426614174000","none":[]})");
  EXPECT_EQ(order->find("Oops")->type().to_string(), "STRUCT<`why` STRING>");
  EXPECT_EQ(order->find("com.shop.Point")->full_name(), "com.shop.Point");
  EXPECT_EQ(order->find("State"), nullptr);
}

TEST(ThriftIdl, SaysWhereAndWhatIsWrong) {
  for (const auto& [idl, cause] : std::vector<std::pair<std::string, std::string>>{
           {"struct S {\n  1: strng a\n}",
            R"(the Thrift IDL, line 2, column 6: unknown type "strng" (did you mean "string"?))"},
           {"/* é */ message M {}",
            R"(line 1, column 9: expected a definition, such as a struct or an enum, found "message")"},
           {"struct S { 1: i32 a", "expected a type, found the end of the file"},
           {"struct S { 1 i32 a }", R"(expected ":", found "i32")"},
           {"struct S { 1: i32 a, 1: i32 b }", "column 22: the id 1 is used twice"},
           {"struct S { 1: i32 a, 2: i32 a }", R"("a" is defined twice)"},
           {"struct S {} enum S {}", R"("S" is defined twice)"},
           {"struct S { 40000: i32 a }", "must fit 16 bits"},
           {"enum E { A = 2147483647, B }", "must fit 32 bits"},
           {"struct S { 1: i8 a = 300 }", R"(expected a value of i8, found "300")"},
           {"struct S { 1: list<i32> a = {1: 2} }", "expected a value of list"},
           {"struct S { 1: string a = MISSING }", R"(expected a value of string, found "MISSING")"},
           {"enum E { A } enum F { A } struct S { 1: E e = F.A }", R"(expected a value of enum "E")"},
           {"struct S { 1: i32 a } const S X = {'b': 1}", R"(struct "S" has no field "b")"},
           {"struct S { 1: required i32 a } const S X = {}", R"(the required field "a" is missing)"},
           {"const i32 A = B const i32 B = A", "the constant holds itself"},
           {"typedef A B typedef B A", "never comes to a type"},
           {"struct S { 1: other.T a }", R"(unknown type "other.T")"},
           {R"(include "x.thrift")", R"(the included file "x.thrift" is not at hand)"},
           {"/* open", "the comment is never closed"},
           {"const string S = 'a\n'", "the string is not closed"},
           {R"(const string S = "\q")", "unknown escape"},
           {"service S {", R"(expected "}")"},
           {"enum E {}", "the file defines no struct"},
           {"", "the file defines no struct"},
           {"struct " + repeated("n", 2000), "longer than the limit"},
           {"typedef " + repeated("list<", 5000), "nested deeper than the limit"},
           {"const i32 A = " + repeated("[", 5000), "nested deeper than the limit"},
       }) {
    EXPECT_TRUE(mentions(refusal_of([&] { return schema(idl); }), cause));
  }
}

TEST(ThriftIdl, BoundsWhatReusedNamesExpandTo) {
  std::string types = "struct T0 { 1: i32 n }";
  std::string constants = "const T0 C0 = {}";
  for (int i = 1; i < 40; ++i) {
    types += fmt::format(" struct T{0} {{ 1: T{1} a, 2: T{1} b }}", i, i - 1);
    constants += fmt::format(" const T{0} C{0} = {{'a': C{1}, 'b': C{1}}}", i, i - 1);
  }
  EXPECT_TRUE(mentions(refusal_of([&] { return schema(types)->type(); }), "more parts than the limit"));
  EXPECT_TRUE(
      mentions(refusal_of([&] { return schema(types + constants); }), "constants expand beyond the limit"));
  EXPECT_TRUE(mentions(refusal_of([] { return schema("typedef list<L> L struct S { 1: L a }")->type(); }),
                       "nested deeper than the limit"));
}

TEST(ThriftIdl, IsReadOrRefusedWhateverTheDamage) {
  RandomValues random(1);
  for (int i = 0; i < 500; ++i) {
    const std::string outcome = refusal_of([&] { return schema(random.mutated(everything))->type(); });
    EXPECT_TRUE(outcome == "not refused" || outcome.starts_with("the Thrift IDL, line ")) << outcome;
  }
}

class ThriftFiles : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path put(const std::string& name, const std::string& idl) {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << idl;
    return folder_ / name;
  }

  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / fmt::format("weir-thrift-{}", getpid());
  std::vector<std::filesystem::path> files_read_;
};

TEST_F(ThriftFiles, IncludeOneAnother) {
  put("base/money.thrift",
      "namespace * fin  enum Unit { EUR, USD }  const Unit HOME = Unit.USD  typedef i64 Cents  struct Money "
      "{ 1: Cents n }");
  put("base/line.thrift", R"(include "money.thrift"  struct Line { 1: money.Money price })");
  const SchemaPtr order =
      thrift::load(put("order.thrift", R"(include "base/line.thrift"  include 'base/money.thrift'
      struct Order { 1: line.Line l = {"price": {"n": 5}}, 2: money.Unit a = money.HOME, 3: money.Unit b = money.Unit.EUR, 4: money.Cents c })"),
                   files_read_);
  EXPECT_EQ(files_read_.size(), 3U);
  EXPECT_EQ(read(order, inferred(order), "00"), R"({"l":{"price":{"n":5}},"a":"USD","b":"EUR","c":null})");
  for (const char* name : {"Money", "money.Money", "fin.Money"})
    EXPECT_EQ(order->find(name)->full_name(), "fin.Money");
  EXPECT_EQ(thrift::parse(order->text())->type().to_string(), order->type().to_string());
}

TEST_F(ThriftFiles, AreNamedInErrors) {
  const auto refusal = [&](const std::string& idl) {
    return refusal_of([&] { return thrift::load(put("main.thrift", idl), files_read_); });
  };
  put("loop.thrift", R"(include "./main.thrift")");
  put("bad.thrift", "\nstruct {");
  EXPECT_TRUE(mentions(refusal(R"(include "loop.thrift")"),
                       R"(loop.thrift, line 1, column 9: "./main.thrift" includes itself)"));
  EXPECT_TRUE(mentions(refusal(R"(include "bad.thrift")"), "bad.thrift, line 2, column 8: expected a name"));
  EXPECT_TRUE(
      mentions(refusal(R"(include "gone.thrift")"), "main.thrift, line 1, column 9: there is no file"));
}

}  // namespace
}  // namespace weir::formats::support
