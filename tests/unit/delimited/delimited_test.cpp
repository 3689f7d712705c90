#include "formats/delimited/delimited.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "base/limits.hpp"

namespace weir::formats::delimited {
namespace {

const Type text(TypeKind::string);
const Type whole(TypeKind::integer);
const Type real(TypeKind::double_precision);

/// Columns A, B, C and so on.
Layout layout_of(const std::vector<Type>& types, char delimiter = ',') {
  Layout layout{.format = Format::delimited, .wrapped = false, .delimiter = delimiter};
  char name = 'A';
  for (const Type& type : types) layout.columns.push_back({.name = std::string(1, name++), .type = type});
  return layout;
}

std::string written(const Layout& layout, std::span<const Value> values) {
  const auto encoder = make_encoder(layout);
  Bytes out;
  const Verdict fault = encoder->encode(values, out);
  return fault ? fault->message : std::string(*out);
}

/// The row read and written again, or the stage and message of its fault.
std::string copied(const Layout& layout, std::string_view row, const RowForm* form = nullptr,
                   const DecoderOptions& options = {}) {
  const auto decoder =
      form != nullptr ? make_row_decoder(*form, layout, options) : make_decoder(layout, options);
  Arena arena;
  Payload payload;
  payload.reset(row);
  std::vector<Value> values(layout.columns.size(), Value::of_integer(1));
  const Verdict fault = decoder->decode(payload, values, arena);
  return fault ? std::string(name_of(fault->stage)) + ": " + fault->message : written(layout, values);
}

using Cases = std::vector<std::pair<std::string, std::string>>;

/// An expected fault need only be the start of the message.
void expect(const Layout& layout, const Cases& cases, const RowForm* form = nullptr) {
  for (const auto& [row, result] : cases) {
    const std::string found = copied(layout, row, form);
    EXPECT_EQ(result.contains(": ") ? found.substr(0, result.size()) : found, result) << row;
  }
}

TEST(Delimited, QuotesAsKsqlDbDoes) {
  expect(layout_of({text, text}), {{"a,b", "a,b"},
                                   {R"("a","b")", "a,b"},
                                   {",", ","},
                                   {R"("","")", ","},
                                   {"-1,-1", R"("-1",-1)"},
                                   {"é,é", R"("é",é)"},
                                   {"_a,#b", R"("_a","#b")"},
                                   {"a , b", R"("a "," b")"},
                                   {R"("a,b" ,"c""d")", R"("a,b","c""d")"},
                                   {R"(5" nail,x)", R"("5"" nail",x)"},
                                   {"\"a\r\nb\",c\r\n", "\"a\r\nb\",c"},
                                   {"", "decode: the record is empty"},
                                   {"a", R"(decode: expected 2 fields separated by ",", found 1)"},
                                   {"a,b,", R"(decode: expected 2 fields separated by ",", found 3)"},
                                   {"a,\"b", "decode: the quote that opens field 2 is never closed"},
                                   {R"("a"b,c)", "decode: field 1 goes on after its closing quote"},
                                   {"a,b\nc,d", "decode: field 2 has a line break outside quotes"},
                                   {"a,caf\xE9", R"(decode: /B: "caf\xe9" is not UTF-8)"}});
  expect(layout_of({text, whole}, ' '), {{R"("a b" 1)", R"("a b" 1)"}});
  expect(layout_of({whole, whole}, '-'), {{R"(1-"-2")", R"(1-"-2")"}});
  const std::vector<Value> empty(2, Value::of_text(""));
  EXPECT_EQ(written(layout_of({text, text}), empty), R"("",)");
}

TEST(Delimited, ReadsAndWritesEveryType) {
  expect(layout_of({Type(TypeKind::boolean), Type(TypeKind::bigint), real, Type::decimal(6, 2),
                    Type(TypeKind::bytes)}),
         {{"TRUE,9007199254740993,1e7,1.5,/w==", "true,9007199254740993,1.0E7,1.50,/w=="},
          {"yes,,,,", R"(type: /A: expected BOOLEAN, found "yes")"},
          {", 1,,,", "type: /B: expected BIGINT"},
          {R"(,,"1,5",,)", "type: /C: expected DOUBLE"},
          {",,,1.555,", "type: /D: expected DECIMAL(6, 2)"},
          {",,,,?", "type: /E: expected BYTES"}});
  expect(layout_of({Type(TypeKind::date), Type(TypeKind::time), Type(TypeKind::timestamp)}),
         {{"-3,1000,5", R"("-3",1000,5)"},
          {"1970-01-03,00:00:02,1970-01-01T01:00:01+01:00", "2,2000,1000"},
          {",86400000,", "type: /B: expected TIME"}});
  expect(layout_of({whole}), {{"2147483648", "type: /A: expected INT"}});
  EXPECT_EQ(copied(layout_of({whole, whole}), "x,2", nullptr, {.skipped = {true, false}}), ",2");
  EXPECT_TRUE(copied(layout_of({whole}), R"({"a":1})").ends_with("it looks like JSON"));
}

TEST(Delimited, WritesALoneNullSoThatItCanBeRead) {
  for (const Type& type : {text, whole}) {
    EXPECT_EQ(written(layout_of({type}), std::vector<Value>(1)), "");
    EXPECT_EQ(copied(layout_of({type}), ""), "");
    EXPECT_EQ(copied(layout_of({type}), R"("")"), "");
  }
}

TEST(Delimited, RefusesAResultBeyondTheLimit) {
  const std::string half((limits::record_bytes / 2) + 1, 'a');
  const std::vector<Value> values(2, Value::of_text(half));
  EXPECT_TRUE(written(layout_of({text, text}), values) == "the result is larger than the limit of 16 MiB");
}

TEST(Delimited, AnyTextSurvivesARoundTrip) {
  std::mt19937 random(1);
  constexpr std::string_view alphabet = "a,;\" \t\r\n#";
  for (int i = 0; i < 500; ++i) {
    std::vector<std::string> texts(3);
    std::vector<Value> values;
    for (std::string& field : texts) {
      do field += alphabet[random() % alphabet.size()];
      while (random() % 3 != 0);
      values.push_back(Value::of_text(field));
    }
    const Layout layout = layout_of({text, text, text}, ",; \t"[i % 4]);
    const std::string row = written(layout, values);
    ASSERT_EQ(copied(layout, row), row);
  }
}

TEST(CsvRow, MatchesTheHeaderByName) {
  const RowForm form{.header = {"extra", " c\xC2\xA0", "A"}};
  expect(layout_of({whole, whole, whole}),
         {{"caf\xE9,3, 1 ", "1,,3"},
          {"x, ,1", "1,,"},
          {"x,y,1", R"(type: /c: expected INT, found "y")"},
          {"x,3", R"(decode: expected 3 fields separated by ",", as in the header, found 2)"},
          {"x,3,1,", "decode: expected 3 fields"}},
         &form);

  Layout quoted = layout_of({whole, whole, whole});
  quoted.columns[0].name = "unitId";
  quoted.columns[1].name = "unitID";
  quoted.columns[2].name = "zone";
  const RowForm cased{.header = {"Zone", "unitID"}};
  EXPECT_EQ(copied(quoted, "1,2", &cased), ",2,1");
}

TEST(CsvRow, RefusesASpreadsheetsSerialDate) {
  const Layout layout = layout_of({Type(TypeKind::date)});
  const RowForm form{.header = {"a"}};
  EXPECT_EQ(copied(layout, "20484", &form), "20484");
  EXPECT_EQ(copied(layout, "2100-01-01", &form), "47482");
  EXPECT_TRUE(copied(layout, "46053", &form).contains("serial date"));
}

TEST(CsvRow, ReadsANumberAsADateOfTheYears1To9999OrNotAtAll) {
  const Layout date = layout_of({Type(TypeKind::date)});
  const Layout timestamp = layout_of({Type(TypeKind::timestamp)});
  for (const RowForm& form : {RowForm{.header = {"a"}}, RowForm{}}) {
    EXPECT_EQ(copied(date, "20260101", &form), "20454");
    EXPECT_EQ(copied(date, "2932896", &form), "2932896");
    EXPECT_EQ(copied(date, "-719162", &form), R"("-719162")");
    for (const char* days : {"2932897", "-719163", "1767225600", "1767225600000"})
      EXPECT_TRUE(copied(date, days, &form).contains("outside the years 1 to 9999")) << days;
    for (const char* digits : {"20260230", "20261301", "31012026", "01022026", "00000000"})
      EXPECT_TRUE(copied(date, digits, &form).contains("neither a date as yyyymmdd")) << digits;
    EXPECT_EQ(copied(timestamp, "1767225600000", &form), "1767225600000");
    EXPECT_TRUE(copied(timestamp, "1767225600000000", &form).contains("outside the years 1 to 9999"));
  }
  EXPECT_EQ(copied(date, "20260101"), "20260101");  // a Kafka record is read as ksqlDB reads it
}

TEST(CsvRow, ReadsLocalNumbersRightOrNotAtAll) {
  const std::string doubt = "type: /B: cannot tell whether";
  const std::string wrong = "type: /B: expected";
  const Cases anywhere = {{"1,5", "1.5"},
                          {"1.5", "1.5"},
                          {"-1.234,5", "-1234.5"},
                          {"1,234.5", "1234.5"},
                          {"1.234.567", "1234567.0"},
                          {"1,23,456", "123456.0"},
                          {"1 234,5", "1234.5"},
                          {"1'234.5", "1234.5"},
                          {"1\xC2\xA0"
                           "234",
                           "1234.0"},
                          {"0,125", "0.125"},
                          {"0.125", "0.125"},
                          {"1234,567", "1234.567"},
                          {"1,5E+3", "1500.0"},
                          {"1.2.3", wrong},
                          {"12.05.26", wrong},
                          {"1,2,3", wrong},
                          {"1 2", wrong},
                          {"1,234.567,8", wrong},
                          {"5%", wrong},
                          {"$5", wrong},
                          {"-", wrong},
                          {",", wrong},
                          {"1,23,45", wrong}};
  const auto check = [](char delimiter, const Layout& layout, const Cases& numbers) {
    const RowForm form{.delimiter = delimiter};
    for (const auto& [number, result] : numbers) {
      const std::string prefix = result.contains(": ") ? "" : std::string(1, layout.delimiter);
      expect(layout, {{delimiter + ('"' + number) + '"', prefix + result}}, &form);
    }
  };
  for (const char delimiter : {',', ';', '\t'}) {
    check(delimiter, layout_of({real, real}), anywhere);
    check(delimiter, layout_of({real, whole}),
          {{"1,000", doubt}, {"1.000", doubt}, {"1,000,000", "1000000"}, {"12.0", "12"}, {"1,5", wrong}});
  }
  check(',', layout_of({real, real}), {{"1.234", "1.234"}, {"1,234", doubt}});
  check(';', layout_of({real, real}), {{"1.234", doubt}, {"1,234", "1.234"}});
  check(',', layout_of({real, Type::decimal(9, 2)}), {{"1.000", doubt}, {"1.000,5", "1000.50"}});
  const RowForm tabs{.delimiter = '\t'};
  expect(layout_of({real, real}), {{"2,5\t1.234", doubt}, {"2.5\t1.234", "2.5,1.234"}}, &tabs);
}

TEST(CsvRow, NamesWhatASpreadsheetDid) {
  const RowForm form;
  const Layout layout = layout_of({text, Type(TypeKind::bigint), Type(TypeKind::timestamp)});
  EXPECT_EQ(copied(layout, "a,1,1970-01-01 00:00:01", &form), "a,1,1000");
  EXPECT_TRUE(copied(layout, "caf\xE9,,", &form).contains("Windows-1252"));
  EXPECT_TRUE(copied(layout, "a,1.23457E+15,", &form).contains("rounded a long number"));
  EXPECT_TRUE(copied(layout, "a,1,01/02/2026", &form).contains("write it as 2026-01-31"));
  EXPECT_TRUE(copied(layout_of({Type::array(whole)}), "1", &form).contains("no nested values"));
}

}  // namespace
}  // namespace weir::formats::delimited
