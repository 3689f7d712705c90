#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "formats/registry/registry.hpp"
#include "formats/serde/frame.hpp"
#include "infer/limits.hpp"
#include "infer/query_files.hpp"
#include "infer/rows.hpp"
#include "infer/topic_sample.hpp"
#include "runtime/pipeline.hpp"

namespace weir::infer {
namespace {

using namespace std::string_literals;
using Texts = std::vector<std::string>;

std::unique_ptr<Rows> fed(std::unique_ptr<Rows> rows, const Texts& texts) {
  std::int64_t line = 0;
  for (const std::string& text : texts) rows->add(text, ++line);
  rows->settle();
  return rows;
}

/// Without its layout. It must compile.
std::string flat(const std::vector<Declaration>& streams) {
  std::string sql;
  for (const Declaration& stream : streams) sql += stream.to_sql();
  EXPECT_NO_THROW(runtime::Pipeline::compile(
      {.text = sql}, {.group = "g", .registry = formats::registry::make_memory_registry()}))
      << sql;
  std::string text;
  for (const char c : sql) {
    if (c != '\n' && (c != ' ' || !text.ends_with(' '))) text += c;
  }
  return text;
}

std::string columns_of(const Rows& rows, Times times = Times::as_text) {
  Declaration stream{.name = "s", .topic = "t"};
  rows.declare(times, stream);
  for (Column& column : stream.columns) column.doubt.clear();
  const std::string text = flat({stream});
  const std::size_t start = text.find("STREAM s ( ") + 11;
  return text.substr(start, text.find(") WITH") - start);
}

std::string type_of(const Texts& values, Times times = Times::as_text) {
  Texts rows;
  for (const std::string& value : values) rows.push_back(R"({"a":)" + value + "}");
  return columns_of(*fed(make_json_rows(), rows), times).substr(2);
}

Texts numbered(std::size_t count, const char* pattern) {
  Texts texts;
  for (std::size_t i = 0; i < count; ++i) texts.push_back(fmt::format(fmt::runtime(pattern), i));
  return texts;
}

TEST(Infer, GivesValuesThePlainestTypeThatKeepsThem) {
  const std::vector<std::pair<Texts, std::string>> cases = {
      {{"true", "null"}, "BOOLEAN"},
      {{"1", "-9223372036854775808"}, "BIGINT"},
      {{"1", "2.5", "1e300", "0.30000000000000004", "-0.0"}, "DOUBLE"},
      {{"9223372036854775808"}, "DECIMAL(19, 0)"},
      {{"100000000000000000000", "0.5"}, "DECIMAL(22, 1)"},
      {{"9007199254740993", "0.25"}, "DECIMAL(18, 2)"},
      {{"0.1234567890123456789"}, "DECIMAL(19, 19)"},
      {{"1e999"}, "STRING"},
      {{"1e-999"}, "STRING"},
      {{std::string(77, '9')}, "STRING"},
      {{"1", R"("1")"}, "STRING"},
      {{"[1]", "{}"}, "STRING"},
      {{"null"}, "STRING"},
      {{"[]"}, "ARRAY<STRING>"},
      {{"[]", "[[1],null,[2.5]]"}, "ARRAY<ARRAY<DOUBLE>>"},
      {{"{}"}, "MAP<STRING, STRING>"},
      {{R"({"x":1})", R"({"y z":true})"}, "STRUCT<x BIGINT, `y z` BOOLEAN>"},
      {{R"({"":1,"x":2})"}, "MAP<STRING, BIGINT>"},
      {{R"("2026-01-31")"}, "STRING"},
      {numbered(200, R"({{"u{0}":{{"n":{0}}}}})"), "MAP<STRING, STRUCT<n BIGINT>>"},
      {numbered(2 * max_struct_fields, R"({{"u{0}":{0}}})"), "MAP<STRING, BIGINT>"},
      {numbered(10, R"({{"202{0}":1.5}})"), "MAP<STRING, DOUBLE>"},
  };
  for (const auto& [values, type] : cases) EXPECT_EQ(type_of(values), type) << values.front();
}

TEST(Infer, ProposesTimesOnlyIfEveryValueIsOne) {
  const std::vector<std::pair<Texts, std::string>> cases = {
      {{R"("2026-01-31")", "null"}, "DATE"},
      {{R"("2026-01-31T10:00:00+02:00")"}, "TIMESTAMP"},
      {{R"("2026-01-31")", R"("2026-02-30")"}, "STRING"},
      {{R"("2026-01-31T10:00:00Z")", R"("")"}, "STRING"},
      {{R"("2026")"}, "STRING"},
  };
  for (const auto& [values, type] : cases) EXPECT_EQ(type_of(values, Times::typed), type) << values.back();
}

TEST(Infer, NamesColumnsSoThatTheyCompile) {
  const std::vector<std::pair<Texts, std::string>> cases = {
      {{R"({"unitId":1,"unitID":2,"Zone":"w"})"}, "`unitId` BIGINT, `unitID` BIGINT, Zone STRING"},
      {{R"({"ID":1})", R"({"id":"x"})"}, "`ID` STRING, `id` STRING"},
      {{R"({"select":1,"a`b":1,"rowtime":1,"ROWOFFSET":1,"":1})"},
       "`select` BIGINT, `a``b` BIGINT, `rowtime` BIGINT"},
      {{"1", "2"}, "value BIGINT"},
      {{"[1]"}, "value ARRAY<BIGINT>"},
      {{R"({"a":1})", "7", "{broken", R"({"a":2})"}, "a BIGINT"},
      {numbered(max_json_columns + 1, R"({{"k{0}":true}})"), "value MAP<STRING, BOOLEAN>"},
  };
  for (const auto& [rows, columns] : cases) EXPECT_EQ(columns_of(*fed(make_json_rows(), rows)), columns);
}

TEST(Infer, IsBoundedInDepthAndFields) {
  const std::string type = type_of({std::string(400, '[') + std::string(400, ']')});
  EXPECT_EQ(type.find("STRING"), (max_depth - 1) * std::string_view("ARRAY<").size());

  std::string inner = R"({"x":0)";
  for (const std::string& member : numbered(900, R"(,"f{0}":0)")) inner += member;
  Texts rows;
  for (const std::string& start : numbered(230, R"({{"o{0}":)")) rows.push_back(start + inner + "}}");
  EXPECT_THROW(fed(make_json_rows(), rows), RunError);
}

TEST(Infer, TypesCells) {
  struct Case {
    char delimiter;
    Texts cells;
    std::string type;
  };
  const std::vector<Case> cases = {
      {',', {"1", " 2 ", "", "0"}, "BIGINT"}, {',', {"0.5", "-3", "1.234"}, "DOUBLE"},
      {',', {"10115", "01067"}, "STRING"},    {',', {"+4930123"}, "STRING"},
      {',', {"TRUE", "false"}, "BOOLEAN"},    {',', {"1", "n/a"}, "STRING"},
      {',', {R"("1,234.50")"}, "DOUBLE"},     {',', {R"("1,234")"}, "STRING"},
      {',', {R"("1,2")"}, "STRING"},          {',', {"10.100.200.123"}, "STRING"},
      {';', {"1,5", "1.234,5"}, "DOUBLE"},    {';', {"1.234"}, "STRING"},
  };
  for (const auto& [delimiter, cells, type] : cases) {
    const RowForm form{.delimiter = delimiter, .header = {"a"}};
    EXPECT_EQ(columns_of(*fed(make_csv_rows(form, CsvOrigin::file), cells)), "a " + type) << cells.back();
  }
  EXPECT_EQ(columns_of(*fed(make_csv_rows({}, CsvOrigin::file), {"1,x", "2", "3,y"})),
            "COL1 BIGINT, COL2 STRING");
}

TEST(Infer, FindsWhatLaterRowsWouldLose) {
  const std::unique_ptr<Rows> rows = fed(make_json_rows(), {R"({"n":1,"d":0.5,"o":[{"x":1}]})"});
  Texts fields;
  const auto fits = [&](std::string_view row) {
    return !rows->check(row, [&](const std::string& path) { fields.push_back(path); });
  };
  EXPECT_TRUE(fits(R"({"N":2.0,"d":7,"new":1,"none":null,"o":[{"y":1}]})"));
  EXPECT_EQ(fields, (Texts{"new", "o->y"}));
  EXPECT_FALSE(fits(R"({"n":2.5})"));
  EXPECT_FALSE(fits(R"({"o":[{"x":1e-1}]})"));
  EXPECT_FALSE(fits(R"({"d":9007199254740993})"));
}

TEST(Infer, RequiresWhatEveryRowHas) {
  EXPECT_EQ(fed(make_json_rows(), {R"({"a":1,"b":1,"b":2})", R"({"a":null})"})->json_schema(), R"({
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "type": "object",
  "properties": {
    "a": {"type": ["integer", "null"]},
    "b": {"type": "integer"}
  },
  "required": ["a"]
}
)");
}

TEST(Infer, FindsTheFilesOfAQuery) {
  Texts files;
  const QueryFiles found = find_files(
      "WITH w AS (SELECT * FROM 'a') SELECT * FROM w UNION ALL "
      "SELECT * FROM (SELECT * FROM '${f}') UNION ALL SELECT * FROM 'a'",
      {{"f", "b"}});
  for (const sql::Name& name : found.files) {
    files.push_back(name.text);
  }
  EXPECT_EQ(files, (Texts{"a", "b"}));
  for (const char* text : {"", "SELECT * FROM events", "CREATE STREAM s AS SELECT * FROM 'a'"})
    EXPECT_THROW(find_files(text, {}), ScriptError) << text;
}

std::string topic_of(const Texts& values, Bytes key = std::nullopt, formats::SchemaStore* schemas = nullptr) {
  std::vector<Record> records = {{.key = key}};
  for (const std::string& value : values) records.push_back({.key = key, .value = value});
  return flat(declare_topic("t", records, schemas));
}

TEST(InferTopic, TellsFormatsApart) {
  const auto statement = [](std::string_view columns, std::string_view rest) {
    return fmt::format("CREATE STREAM t ( {}) WITH (KAFKA_TOPIC='t', VALUE_FORMAT={});", columns, rest);
  };
  EXPECT_EQ(topic_of({R"({"a":1})", "junk"}, "17"),
            statement("rowkey STRING KEY, a BIGINT", "'JSON', KEY_FORMAT='KAFKA'"));
  EXPECT_EQ(topic_of({"51"}, R"({"id":1})"), statement("rowkey STRUCT<id BIGINT> KEY, value BIGINT",
                                                       "'JSON', KEY_FORMAT='JSON', WRAP_SINGLE_VALUE=false"));
  EXPECT_EQ(topic_of({"1|a,b", "2|c"}),
            statement("COL1 BIGINT, COL2 STRING", "'DELIMITED', VALUE_DELIMITER='|'"));
  EXPECT_EQ(topic_of({"up, at last", "down"}), statement("value STRING", "'KAFKA'"));
  EXPECT_EQ(topic_of({"\0\0\0\x33"s}), statement("value INT", "'KAFKA'"));
  EXPECT_EQ(topic_of({"\0\0\0\0\0\0\0\x33"s}), statement("value BIGINT", "'KAFKA'"));
  EXPECT_EQ(topic_of({"\x3F\xF8\0\0\0\0\0\0"s}), statement("value DOUBLE", "'KAFKA'"));
  EXPECT_EQ(topic_of({"\xFF\xFE\x01"}), statement("value BYTES", "'KAFKA'"));
  EXPECT_THROW(topic_of({}), RunError);
  EXPECT_THROW(topic_of({"\0\0\0\0\x01\x02"s}), UsageError);
}

TEST(InferTopic, GivesEachWriterTypeAStream) {
  formats::SchemaStore schemas(formats::registry::make_memory_registry());
  const auto framed = [&](const std::string& subject, formats::Language language, std::string text,
                          const std::vector<std::int32_t>& path = {}) {
    const std::int32_t id =
        schemas.registry().id_for(subject, {.language = language, .text = std::move(text)});
    return formats::write_frame(id, path) + "\x08\x02";
  };
  const auto avro = [&](std::string_view name, std::string_view field) {
    return framed(std::string(field), formats::Language::avro,
                  fmt::format(R"({{"type":"record","name":"{}","fields":[{{"name":"{}","type":"long"}}]}})",
                              name, field));
  };
  const Texts values = {avro("shop.Sale", "old"), avro("shop.Sale", "total"), avro("shop.Refund", "due")};
  const std::string with = "WITH (KAFKA_TOPIC='t', VALUE_FORMAT=";
  EXPECT_EQ(topic_of(values, std::nullopt, &schemas), "CREATE STREAM Refund ( due BIGINT) " + with +
                                                          "'AVRO', EVENT_TYPE='shop.Refund');" +
                                                          "CREATE STREAM Sale ( total BIGINT, old BIGINT) " +
                                                          with + "'AVRO', EVENT_TYPE='shop.Sale');");

  const std::string key = framed("k", formats::Language::avro, R"("long")");
  const std::string proto = framed("p", formats::Language::protobuf,
                                   R"(syntax = "proto3"; message A {} message B { int32 n = 1; })", {1});
  EXPECT_EQ(topic_of({proto}, key, &schemas),
            "CREATE STREAM t ( rowkey BIGINT KEY, n INT) " + with + "'PROTOBUF', KEY_FORMAT='AVRO');");
}

}  // namespace
}  // namespace weir::infer
