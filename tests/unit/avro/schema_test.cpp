#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "formats/avro/avro.hpp"
#include "formats/binary_support.hpp"

namespace weir::formats::support {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

SchemaPtr schema(const std::string& json) { return avro::parse({.text = json}); }
std::string record(std::string_view name, std::string_view fields) {
  return fmt::format(R"({{"type":"record","name":"{}","fields":[{}]}})", name, fields);
}

TEST(AvroSchema, HasTheSqlTypeThatKsqlDbInfers) {
  const std::string entry = R"({"name":"key","type":"int"},{"name":"value","type":"long"})";
  for (
      const auto& [json, type] : Cases{
          {R"({"type":"long","name":"ignored"})", "BIGINT"},
          {R"({"type":{"type":"float"}})", "DOUBLE"},
          {R"(["null",{"type":"fixed","name":"F","size":4}])", "BYTES"},
          {R"({"type":"string","logicalType":"uuid"})", "STRING"},
          {R"({"type":"int","logicalType":"timestamp-millis"})", "INT"},
          {R"({"type":"bytes","logicalType":"decimal","precision":2,"scale":3})", "BYTES"},
          {R"({"type":"long","connect.name":"org.apache.kafka.connect.data.Timestamp"})", "TIMESTAMP"},
          {R"({"type":"bytes","connect.name":"org.apache.kafka.connect.data.Decimal","connect.parameters":{"scale":"2"}})",
           "DECIMAL(64, 2)"},
          {R"({"type":"array","items":)" + record("io.confluent.connect.avro.MapEntry", entry) + "}",
           "MAP<STRING, BIGINT>"},
          {R"({"type":"array","items":)" + record("Pair", entry) + "}",
           "ARRAY<STRUCT<`key` INT, `value` BIGINT>>"},
          {R"(["null","int",{"type":"array","items":"int"}])", "STRUCT<`int` INT, `array` ARRAY<INT>>"},
          {"[" + record("a.X", "") + "," + record("b.X", "") + "]", "STRUCT<`a.X` STRUCT<>, `b.X` STRUCT<>>"},
          {record("a.R",
                  R"({"name":"E","type":{"type":"enum","name":"E","symbols":["S"]}},{"name":"F","type":"a.E"},
               {"name":"G","type":"E"},{"name":"SELF","type":["null","R"]},{"name":"N","type":"null"})"),
           "STRUCT<E STRING, F STRING, G STRING>"},
      }) {
    EXPECT_EQ(schema(json)->type().to_string(), type) << json;
  }
  EXPECT_EQ(refusal_of([] { return schema(R"("null")")->type(); }), "the Avro schema's null has no SQL type");
}

TEST(AvroSchema, SaysWhatIsWrong) {
  for (const auto& [json, cause] : Cases{
           {"{\n\"type\"", "it is not JSON: line 2"},
           {"3", "expected a type, found the number 3"},
           {record("R", R"({"name":"a","type":"strng"})"),
            R"(at field "a" of "R": unknown type "strng" (did you mean "string"?))"},
           {record("R", R"({"name":"a","type":"int"},{"name":"a","type":"int"})"),
            R"(record "R" has "a" twice)"},
           {record("R", R"({"name":"a"})"), R"(a field needs "type")"},
           {record("R", "1"), R"(a field of record "R" needs a "name")"},
           {record("R", R"({"name":"a","type":)" + record("R", "") + "}"), R"("R" is defined twice)"},
           {record("1R", ""), R"("1R" is not a valid name)"},
           {record("int", ""), "is the name of a primitive type"},
           {record(repeated("n", 2000), ""), "longer than the limit"},
           {R"({"type":"record","name":"R","fields":{}})", R"("fields" must be an array)"},
           {R"({"type":"array"})", R"(an array needs "items")"},
           {R"({"type":"fixed","name":"F","size":-1})", R"(fixed "F" needs a "size")"},
           {R"({"type":"enum","name":"E","symbols":["A"],"default":"B"})",
            R"(the default "B" is not a symbol)"},
           {R"(["int","int"])", "a union holds int twice"},
           {R"(["int",["long"]])", "a union cannot hold a union"},
           {repeated(R"({"type":"array","items":)", 101) + R"("int")" + repeated("}", 101),
            "nested deeper than the limit"},
       }) {
    EXPECT_TRUE(mentions(refusal_of([&] { return schema(json); }), cause));
  }
  EXPECT_TRUE(
      mentions(refusal_of([] { return avro::load("no-such.avsc"); }), "cannot read the schema no-such.avsc"));
}

TEST(AvroSchema, CountsAWrongDefaultAsNone) {
  const SchemaPtr parsed =
      schema(record("R", R"({"name":"a","type":"string","default":null},{"name":"b","type":"int"})"));
  EXPECT_EQ(read(parsed, inferred(parsed), "00 02"), R"({"a":"","b":1})");
  EXPECT_TRUE(mentions(refusal_of([&] { return parsed->make_encoder(wrapped({{"B", integer}})); }),
                       "is not of the field's type"));
}

TEST(AvroSchema, TakesTypesFromItsReferences) {
  const auto refer = [](const std::string& json, std::vector<SchemaText::Reference> references) {
    return SchemaText::Reference{.schema = std::make_shared<SchemaText>(
                                     SchemaText{.text = json, .references = std::move(references)})};
  };
  const std::string money = record("c.Money", R"({"name":"CENTS","type":"long"})");
  const SchemaPtr both = avro::parse(SchemaText{
      .text = R"(["a.Sale","a.Refund"])",
      .references = {refer(record("a.Sale", R"({"name":"IN","type":"c.Money"})"), {refer(money, {})}),
                     refer(record("a.Refund", R"({"name":"OUT","type":"c.Money"})"), {refer(money, {})})}});
  EXPECT_EQ(both->find("a.Refund")->type().to_string(), "STRUCT<OUT STRUCT<CENTS BIGINT>>");
}

/// Each record holds the one before it twice.
std::string doubling(std::string_view first_fields, std::string_view more) {
  std::string json = record("T0", first_fields);
  for (int i = 1; i < 40; ++i) {
    json = record(
        fmt::format("T{}", i),
        fmt::format(R"({{"name":"a","type":{0}{2}}},{{"name":"b","type":"T{1}"{2}}})", json, i - 1, more));
  }
  return json;
}

TEST(AvroSchema, BoundsWhatReusedTypesExpandTo) {
  const SchemaPtr huge = schema(doubling(R"({"name":"n","type":"null"})", ""));
  EXPECT_TRUE(mentions(refusal_of([&] { return huge->type(); }), "more parts than the limit"));
  EXPECT_EQ(read(huge, wrapped({{"X", integer}}), ""), R"({"X":null})");
  EXPECT_TRUE(mentions(refusal_of([] { return schema(doubling("", R"(,"default":{})")); }),
                       "defaults of the Avro schema expand"));

  const SchemaPtr forks = schema(
      record("A", R"({"name":"x","type":["A",)" + record("B", R"({"name":"x","type":["A","B"]})") + "]}"));
  Type deep = integer;
  for (int i = 0; i < 40; ++i) deep = Type::structure({{"X", deep}});
  EXPECT_TRUE(mentions(read(forks, bare(deep), "00"), "more steps than the limit"));
}

TEST(AvroSchemaFor, IsWhatKsqlDbRegisters) {
  EXPECT_EQ(avro::schema_for(wrapped({{"ID", bigint, "id"}}))->text().text,
            R"({"type":"record","name":"KsqlDataSourceSchema","namespace":"io.confluent.ksql.avro_schemas",)"
            R"("fields":[{"name":"id","type":["null","long"],"default":null}],)"
            R"("connect.name":"io.confluent.ksql.avro_schemas.KsqlDataSourceSchema"})");
  EXPECT_EQ(avro::schema_for(bare(text))->text().text, R"("string")");
  EXPECT_EQ(avro::schema_for(bare(Type::array(integer)))->text().text,
            R"({"type":"array","items":["null","int"]})");

  const Type point = Type::structure({{"X", integer}});
  Layout layout = wrapped({{"M", Type::map(text, point)}, {"M_MapValue", point}, {"a.b", integer}});
  layout.full_name = "shop.Row";
  const SchemaPtr made = avro::schema_for(layout);
  EXPECT_EQ(made->full_name(), "shop.Row");
  for (const std::string_view name : {"Row_M", "Row_M_MapValue", "Row_M_MapValue_2", "a_b"}) {
    EXPECT_TRUE(mentions(made->text().text, fmt::format(R"("name":"{}")", name)));
  }
  const std::string row = R"({"M":{"k":null},"M_MapValue":null,"a.b":1})";
  EXPECT_EQ(write(made, layout, row), "020202026b0000000202");
  EXPECT_EQ(read(made, layout, "020202026b0000000202"), row);
  EXPECT_EQ(read(made, layout, "0202000000 0000"), "type: /M/0: the key of a map is null");
}

TEST(AvroSchemaFor, RefusesWhatAvroCannotHold) {
  EXPECT_TRUE(mentions(refusal_of([] { return avro::schema_for(wrapped({{"1st", text}})); }),
                       R"(does not allow "1st")"));
  EXPECT_TRUE(mentions(refusal_of([] { return avro::schema_for(bare(Type::map(integer, text))); }),
                       "keys are STRING"));
}

}  // namespace
}  // namespace weir::formats::support
