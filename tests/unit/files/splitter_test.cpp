#include "transport/files/splitter.hpp"

#include <gtest/gtest.h>

#include <random>

#include "base/error.hpp"
#include "files/piece_source.hpp"
#include "transport/files/file_name.hpp"
#include "transport/files/layout.hpp"
#include "transport/files/row_reader.hpp"

namespace weir::files {
namespace {

using Rows = std::vector<std::string>;

constexpr std::size_t row_limit = 2000;

std::string describe(const Row& row) {
  const std::string place = std::to_string(row.line) + ":";
  switch (row.flaw) {
    case Flaw::none: return place + std::string(row.text);
    case Flaw::too_large: return place + "large " + std::to_string(row.skipped_bytes);
    case Flaw::stray_comma: return place + "comma";
    case Flaw::unclosed_array: return place + "unclosed " + std::string(row.text);
    case Flaw::unclosed_quote:
    case Flaw::before_header:
    case Flaw::repeated_header:
    case Flaw::damaged_block: return place + "not of JSON";
    case Flaw::interrupted: return place + "stopped " + std::string(row.text);
  }
  return {};
}

/// Each row as "line:text", and "failed" if the splitter gave up.
Rows split(Layout layout, const std::string& text, std::size_t piece, bool interrupted = false) {
  RowReader reader(std::make_unique<PieceSource>(text, piece, interrupted),
                   layout == Layout::lines ? make_line_splitter(row_limit)
                                           : make_json_splitter(layout, row_limit, "test"));
  Rows rows;
  try {
    for (RowChunk chunk; reader.read(chunk);) {
      for (const Row& row : chunk.rows) rows.push_back(describe(row));
    }
  } catch (const RunError&) {
    rows.emplace_back("failed");
  }
  return rows;
}

struct Case {
  std::string text;
  Rows rows;
};

void expect_at_every_boundary(Layout layout, const std::vector<Case>& cases) {
  for (const Case& test : cases) {
    for (std::size_t piece = 1; piece <= test.text.size() + 1; piece += 1 + piece / 100 * 97) {
      ASSERT_EQ(split(layout, test.text, piece), test.rows) << test.text << "\nin pieces of " << piece;
    }
  }
}

std::string quoted(std::size_t size) { return '"' + std::string(size - 2, 'x') + '"'; }

TEST(LineSplitter, FindsRowsAndTheirLines) {
  const std::string mark = "\xEF\xBB\xBF";
  expect_at_every_boundary(
      Layout::lines,
      {
          {"", {}},
          {"a\nb", {"1:a", "2:b"}},
          {"a\r\n\r\n \t\n\nb\r\n  ", {"1:a", "5:b"}},
          {" a \na\rb\n\xE9\n", {"1: a ", "2:a\rb", "3:\xE9"}},
          {"a\n" + mark + "b\n" + mark + "\n" + mark + mark + "c" + mark, {"1:a", "2:b", "4:c" + mark}},
          {mark + quoted(row_limit) + "\r\nb", {"1:" + quoted(row_limit), "2:b"}},
          {"a\n" + quoted(row_limit + 1) + "\r\nb", {"1:a", "2:large 2001", "3:b"}},
          {mark + quoted(5000) + "\r\n" + quoted(4000), {"1:large 5000", "2:large 4000"}},
          {std::string(5000, ' ') + "\nb", {"2:b"}},
          {"a" + std::string(5000, ' ') + "\nb", {"1:large 5001", "2:b"}},
      });
}

TEST(JsonSplitter, FindsTheElementsOfAnArray) {
  expect_at_every_boundary(
      Layout::array,
      {
          {"[]", {}},
          {" [\n ] \n", {}},
          {R"([1, "a,]\"\\" ,{"b":["}"]},[[]],null])",
           {"1:1", R"(1:"a,]\"\\")", R"(1:{"b":["}"]})", "1:[[]]", "1:null"}},
          {"[\r\n  {\r\n    \"a\": 1\r\n  },\r\n  2\r\n]\r\n", {"2:{\r\n    \"a\": 1\r\n  }", "5:2"}},
          {"[{\n  \"a\": 1\n}, {\n  \"a\": 2\n}]", {"1:{\n  \"a\": 1\n}", "3:{\n  \"a\": 2\n}"}},
          {"[{\"a\":[\n{\"b\":1},\n{\"b\":2}\n]}\n,3]", {"1:{\"a\":[\n{\"b\":1},\n{\"b\":2}\n]}", "5:3"}},
          {"[\n1\n]\n\xEF\xBB\xBF[\n2\n]", {"2:1", "5:2"}},
          {"[1," + quoted(row_limit) + ",2]", {"1:1", "1:" + quoted(row_limit), "1:2"}},
          {"[1,\n[\n" + quoted(9000) + "],2]", {"1:1", "2:large 9003", "3:2"}},
      });
}

TEST(JsonSplitter, DropsNothingAroundAnArray) {
  expect_at_every_boundary(Layout::array, {
                                              {"[1,\n]", {"1:1", "1:comma"}},
                                              {"[,1,,2]", {"1:comma", "1:1", "1:comma", "1:2"}},
                                              {"[1],", {"1:1", "1:comma"}},
                                              {"[1]\nthe end, really\n", {"1:1", "2:the end, really"}},
                                              {"[1]]", {"1:1", "1:]"}},
                                              {"[{},\n{}\n", {"1:{}", "2:{}", "2:unclosed "}},
                                              {"[{},", {"1:{}", "1:unclosed "}},
                                              {"[12,34", {"1:12", "1:unclosed 34"}},
                                              {"[{},{\"a\":\"b\n", {"1:{}", "1:unclosed {\"a\":\"b"}},
                                          });
}

TEST(JsonSplitter, ResumesAfterADamagedElement) {
  std::vector<Case> cases;
  for (const std::string bad : {R"({"a":oops})", R"({"a":1)", R"({"a":"x})", R"({"a":)", R"({"a":[)",
                                R"({"a":[1})", R"({"a":1}})", R"({"a":"x\)", R"("a":1})", "oops", "{"}) {
    cases.push_back({"[\n{\"n\":1},\n" + bad + ",\n{\"n\":2},\n{\"n\":3}\n]\n",
                     {"2:{\"n\":1}", "3:" + bad, "4:{\"n\":2}", "5:{\"n\":3}"}});
    cases.push_back({"[\n  {\"n\":1},\n  " + bad + "\n]\n", {"2:{\"n\":1}", "3:" + bad}});
  }
  for (const std::string bad :
       {"{\n    \"a\": \"x,\n    \"b\": {\n    }\n  }", "{\n    \"a\": [\n      {}\n  }",
        "{\n    \"a\": 1},\n    \"b\": [\n      {}\n    ]\n  }",
        "\"a\": 1,\n    \"b\": [\n      {}\n    ]\n  }", "{\n    \"a\": {\n    \n    \n  }"}) {
    const auto next = 4 + std::ranges::count(bad, '\n');
    cases.push_back(
        {"[\n  {},\n  " + bad + ",\n  {\n  }\n]", {"2:{}", "3:" + bad, std::to_string(next) + ":{\n  }"}});
  }
  cases.push_back({R"([{},{"a":oops},{}])", {"1:{}", R"(1:{"a":oops})", "1:{}"}});
  cases.push_back({"[{\n  \"a\": \"x\n}, {\n}]", {"1:{\n  \"a\": \"x\n}", "3:{\n}"}});
  expect_at_every_boundary(Layout::array, cases);
}

TEST(JsonSplitter, ResumesWhenADamagedElementWouldSwallowMoreThanTheLimit) {
  std::string text = "[\n{\"a\":[\n";
  for (int i = 0; i < 2000; ++i) text += "{},\n";
  const Rows rows = split(Layout::array, text + "{}\n]", 100);
  ASSERT_EQ(rows.size(), 2002);
  EXPECT_EQ(rows.front(), "2:{\"a\":[");
  EXPECT_EQ(rows.back(), "2003:{}");
}

TEST(JsonSplitter, FailsWhereTheLayoutHidesTheNextRecord) {
  expect_at_every_boundary(Layout::array, {
                                              {R"([{},{"a":"x},{"a":"y"},{}])", {"1:{}", "failed"}},
                                              {"[{\"a\":\"x},{\"a\":\"y\"},{}]\n", {"failed"}},
                                              {R"([{},{"a":1,{"a":2}])", {"1:{}", "failed"}},
                                              {"[\n{\n\"a\":\"x,\n\"b\":[\n{\n}\n]\n},\n{}\n]", {"failed"}},
                                          });
}

TEST(JsonSplitter, FindsValuesThatSpanLines) {
  expect_at_every_boundary(Layout::values,
                           {
                               {"{\n \"a\": 1\n}\n\n{\n}{}\n[\n1\n]\n2",
                                {"1:{\n \"a\": 1\n}", "5:{\n}", "6:{}", "7:[\n1\n]", "10:2"}},
                               {"{\n \"a\": 1\n{\n \"a\": 2\n}", {"1:{\n \"a\": 1", "3:{\n \"a\": 2\n}"}},
                               {"{\n\"a\": 1\n{\n\"a\": 2\n}", {"1:{\n\"a\": 1", "3:{\n\"a\": 2\n}"}},
                               {"{\n \"a\":\n{\n \"a\": 2\n}", {"1:{\n \"a\":", "3:{\n \"a\": 2\n}"}},
                               {"{\n} oops\n{\n \"a\": [", {"1:{\n} oops", "3:{\n \"a\": ["}},
                           });
}

TEST(Splitters, PassOnWhatHadArrivedAtAStop) {
  EXPECT_EQ(split(Layout::lines, "a\nb", 1, true), (Rows{"1:a", "2:stopped b"}));
  EXPECT_EQ(split(Layout::array, "[1,{\"a", 1, true), (Rows{"1:1", "1:stopped {\"a"}));
  EXPECT_EQ(split(Layout::array, "[1,", 1, true), (Rows{"1:1"}));
}

/// Well-formed JSON with white space in any place that allows it.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t count) { return random_() % count; }
  std::string pick(const Rows& choices) { return choices[below(choices.size())]; }
  std::string space() { return pick({"", "", "", " ", "\n", "\n  ", "\r\n\t"}); }

  std::string value(int depth) {
    const std::size_t kind = below(depth == 0 ? 1 : 3);
    if (kind == 0) return pick({"1", "null", R"("")", R"("}],{[:")", R"("\"\\")"});
    std::string text = kind == 1 ? "[" : "{";
    for (std::size_t left = below(4); left > 0; --left) {
      if (kind == 2) text += space() + "\"k\"" + space() + ":";
      text += space() + value(depth - 1) + space() + (left > 1 ? "," : "");
    }
    return text + space() + (kind == 1 ? "]" : "}");
  }

 private:
  std::mt19937 random_;
};

TEST(JsonSplitter, NeverMisreadsAWellFormedArray) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    Generator generator(seed);
    std::string text = generator.space() + "[";
    Rows rows;
    for (std::size_t left = generator.below(5); left > 0; --left) {
      text += generator.space();
      const std::string value = generator.value(3);
      rows.push_back(std::to_string(1 + std::ranges::count(text, '\n')) + ":" + value);
      text += value + generator.space() + (left > 1 ? "," : "");
    }
    text += "]" + generator.space();
    ASSERT_EQ(split(Layout::array, text, 1 + generator.below(40)), rows) << "seed " << seed;
    Lookahead source(std::make_unique<PieceSource>(text, 7));
    ASSERT_EQ(detect_layout(source, true, Sampling::keep), Layout::array) << "seed " << seed << '\n' << text;
  }
}

TEST(JsonSplitter, KeepsEveryByteOfDataInAnyTextWhereverItIsCut) {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    Generator generator(seed);
    std::string text = "[";
    for (std::size_t left = generator.below(40); left > 0; --left) {
      text +=
          generator.pick({"{", "}", "[", "]", "\"", "\\", ",", ":", "\n", "\n", " ", "x", "\"x\":", "{\n "});
    }
    const Layout layout = seed % 2 == 0 ? Layout::array : Layout::values;
    const Rows rows = split(layout, text, text.size());
    ASSERT_EQ(split(layout, text, 1 + generator.below(3)), rows) << "seed " << seed << '\n' << text;
    if (!rows.empty() && rows.back() == "failed") continue;
    std::string kept;
    for (const std::string& row : rows) kept += row;
    for (const char data : {'x', '{', '}', '"', '\\'}) {
      ASSERT_EQ(std::ranges::count(kept, data), std::ranges::count(text, data)) << "seed " << seed << '\n'
                                                                                << text;
    }
  }
}

TEST(Layout, IsToldByContentAndName) {
  struct LayoutCase {
    std::string text;
    Layout named_json;
    Layout otherwise;
  };
  using enum Layout;
  const std::vector<LayoutCase> cases = {
      {"", lines, lines},
      {"{\"a\":1}\n{\"a\":2}\n", lines, lines},
      {"{\"a\":\n{\"a\":2}\n", lines, lines},
      {"{\n{\"a\":2}\n", lines, lines},
      {"[\n{\"a\":1}\n{\"a\":2}\n", lines, lines},
      {"[{\"a\":1},\n{\"a\":2}\n{\"a\":3}\n", lines, lines},
      {"{\"a\":1\n{\"a\nnot json\n{\"a\":2}", lines, lines},
      {"[1,2]\n{\"a\":1}\n", lines, lines},
      {"[1,2]\n[3]", lines, lines},
      {"[1,2]\nnull", lines, lines},
      {"[1,2]\n", array, lines},
      {"[1,2]\ntrailing text\n", array, lines},
      {"[{\"a\":1},{\"a", array, lines},
      {"\n[\n]", array, array},
      {"[\n{\"a\":1}\n]", array, array},
      {"[{\"a\":1},\n{\"a\":2}]", array, array},
      {"[\n  {\n    \"a\": oops\n  },\n", array, array},
      {"[\n{}\n,\n{}\n,\n{}", array, array},
      {"// export\n[\n  {},\n  {}\n]", array, lines},
      {"{\n  \"a\": 1\n}\n", values, values},
      {"{\n  \"a\": 1\n}\n{}\n{}\n{}\n{}\n", values, values},
      {"{}\n{\n  \"a\": 1\n}\n", values, lines},
      {"{\"a\":\n{\"b\":1}\n}", values, lines},
  };
  for (const LayoutCase& test : cases) {
    for (const std::size_t piece : {1, 5, 1000}) {
      Lookahead kept(std::make_unique<PieceSource>(test.text, piece));
      EXPECT_EQ(detect_layout(kept, false, Sampling::keep), test.otherwise) << test.text;
      EXPECT_EQ(read_all(kept), test.text);
      Lookahead consumed(std::make_unique<PieceSource>(test.text, piece));
      EXPECT_EQ(detect_layout(consumed, true, Sampling::consume), test.named_json) << test.text;
    }
  }
}

TEST(Layout, KnowsJsonNames) {
  for (const char* name : {"a.json", "A.JSON", "d/a.json.gz", "a.json.zst"})
    EXPECT_EQ(extension_of(name), ".json") << name;
  for (const char* name : {"a.jsonl", "-", "json", "a.gz", "a.json/b"})
    EXPECT_NE(extension_of(name), ".json") << name;
}

}  // namespace
}  // namespace weir::files
