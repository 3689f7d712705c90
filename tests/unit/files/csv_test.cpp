#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "files/piece_source.hpp"
#include "transport/files/csv_dialect.hpp"
#include "transport/files/row_reader.hpp"

namespace weir::files {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t row_limit = 30;

std::string describe(const Row& row) {
  const std::string place = std::to_string(row.line) + ":";
  switch (row.flaw) {
    case Flaw::too_large: return place + "large " + std::to_string(row.skipped_bytes);
    case Flaw::unclosed_quote: return place + "unclosed " + std::string(row.text);
    case Flaw::before_header: return place + "before " + std::string(row.text);
    case Flaw::repeated_header: return place + "repeated";
    case Flaw::interrupted: return place + "stopped " + std::string(row.text);
    default: return place + std::string(row.text);
  }
}

Texts split(const std::string& text, CsvShape shape, std::size_t piece, bool interrupted = false) {
  RowReader reader(std::make_unique<PieceSource>(text, piece, interrupted),
                   make_csv_splitter(shape, row_limit));
  Texts rows;
  for (RowChunk chunk; reader.read(chunk);) {
    for (const Row& row : chunk.rows) rows.push_back(describe(row));
  }
  return rows;
}

TEST(CsvSplitter, FindsTheRowsAtEveryBoundary) {
  struct Case {
    std::string text;
    Texts rows;
    CsvShape shape{.fields = 2};
  };
  const std::string wide(row_limit, 'x');
  const std::vector<Case> cases = {
      {"", {}},
      {"a,b\r\n\r\n  \n,\nc,d", {"1:a,b", "4:,", "5:c,d"}},
      {"a,\"b\r\n\n\"\"c\"\r\nd,e\n", {"1:a,\"b\r\n\n\"\"c\"", "4:d,e"}},
      {"\"a\nb\" ,\"c\nd\"", {"1:\"a\nb\" ,\"c\nd\""}},
      {"5\" nail,a\n6\" nail,b\n", {"1:5\" nail,a", "2:6\" nail,b"}},
      {"a,\"b\nc,d\ne,f\n", {"1:unclosed a,\"b", "2:c,d", "3:e,f"}},
      {"a,\"b\nc,d\ne,\"f\"\n", {"1:unclosed a,\"b", "2:c,d", "3:e,\"f\""}},
      {"a,\"b\nc\",d\n", {"1:unclosed a,\"b", "2:c\",d"}},
      {"a,\"b", {"1:unclosed a,\"b"}},
      {"\"a\"b,\"c\nd,e\n", {"1:\"a\"b,\"c", "2:d,e"}},
      {wide + "\r\n" + wide + "yyy\r\na,b", {"1:" + wide, "2:large 33", "3:a,b"}},
      {"a,\"b\n" + wide + "\nc\"\n", {"1:unclosed a,\"b", "2:" + wide, "3:c\""}},
      {"\t\n \n", {"1:\t"}, {.delimiter = '\t', .fields = 2}},
      {"sep=;\nTitle;\n;\na;b\n1;2\n\xEF\xBB\xBF"
       "a;b\n",
       {"2:before Title;", "5:1;2", "6:repeated"},
       {.delimiter = ';', .has_delimiter_line = true, .header_line = 4, .fields = 2}},
  };
  for (const Case& test : cases) {
    for (std::size_t piece = 1; piece <= test.text.size() + 1; ++piece)
      ASSERT_EQ(split(test.text, test.shape, piece), test.rows) << test.text << " in pieces of " << piece;
  }
  EXPECT_EQ(split("a,b\nc,\"d\ne", {.fields = 2}, 3, true), (Texts{"1:a,b", "2:stopped c,\"d\ne"}));
}

TEST(CsvSplitter, LosesNoByteOfAnyText) {
  std::mt19937 random(7);
  constexpr std::string_view alphabet = "a,,\"\"\n";
  for (int i = 0; i < 300; ++i) {
    std::string text;
    while (text.size() < row_limit) text += alphabet[random() % alphabet.size()];
    const Texts rows = split(text, {.fields = 3}, text.size());
    ASSERT_EQ(split(text, {.fields = 3}, 1), rows) << text;
    const std::string joined = fmt::to_string(fmt::join(rows, ""));
    for (const char c : {'a', ',', '"'})
      ASSERT_EQ(std::ranges::count(joined, c), std::ranges::count(text, c)) << text;
  }
}

CsvDialect detect(const std::string& text, const Texts& columns, char usual = ',') {
  Lookahead source(std::make_unique<PieceSource>(text, 5));
  CsvDialect dialect = detect_csv(source, usual, columns);
  EXPECT_EQ(read_all(source), text);
  return dialect;
}

TEST(CsvDialect, FindsTheDelimiterAndTheHeader) {
  struct Case {
    std::string text;
    Texts columns;
    std::string found;  // the delimiter, the header's line and its names
    char usual = ',';
  };
  const Texts two = {"ID", "NAME"};
  const std::vector<Case> cases = {
      {"", two, ",0"},
      {"id,name\n1,a\n", two, ",1id+name"},
      {"\"name\"; Id ;note\r\na;1,5;x,y,z\r\n", two, ";1name+Id+note"},
      {"id\tname\n", two, "\t1id+name"},
      {"id|name\n", two, "|1id+name"},
      {"id,name\n", two, ",1id+name", ';'},
      {"sep=$\nid$name\n", two, "$2id+name"},
      {"\"sep=;\"\r\n1,a\n", two, ";0"},
      {"Report, March\n\nname;id\n", two, ";3name+id"},
      {"id,other\n", two, ",1id+other"},
      {"name,Bob\nAl,Paris\n", two, ",0"},
      {"name;Bob\n", two, ";0"},
      {"name,x,y\n", two, ",1name+x+y"},
      {"name,id\n", two, ",1name+id"},
      {"7,name\n", two, ",0"},
      {"1,a\n2,b;c\n", two, ",0"},
      {"Ann;2,5\nBo;3,5\n", two, ";0"},
      {"a;b\nc;d\n", {"V"}, ",0"},
      {"v\na;b\nc;d\n", {"V"}, ",1v"},
      {"city;price\nOslo;1,5\n", {}, ";1city+price"},
      {"id,2025\n1,1\n", {}, ",1id+2025"},
      {"Oslo,2026-01-01\nRome,2026-01-02\n", {}, ",0"},
  };
  for (const Case& test : cases) {
    const CsvDialect dialect = detect(test.text, test.columns, test.usual);
    EXPECT_EQ(fmt::format("{}{}{}", dialect.shape.delimiter, dialect.shape.header_line,
                          fmt::join(dialect.header, "+")),
              test.found)
        << test.text;
  }
}

TEST(CsvDialect, RefusesAFileThatFitsNeitherByNameNorByCount) {
  const Texts columns = {"ID", "NAME"};
  EXPECT_THROW(check_header(detect("a,b,c\n1,2,3\n", columns), columns, "f"), RunError);
  EXPECT_THROW(check_header(detect("id,name" + std::string(max_header_fields, ','), columns), columns, "f"),
               RunError);
  EXPECT_EQ(detect("a,b\n1,2\n", columns).suspected_header, (Texts{"a", "b"}));
}

}  // namespace
}  // namespace weir::files
