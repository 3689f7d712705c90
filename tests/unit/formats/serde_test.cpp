#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <vector>

#include "base/base64.hpp"
#include "base/error.hpp"
#include "formats/serde/frame.hpp"
#include "formats/serde/serde.hpp"

namespace weir::formats {
namespace {

using namespace std::string_literals;
namespace fs = std::filesystem;

Type of(TypeKind kind) { return Type(kind); }
Field column(const std::string& name, TypeKind kind) { return {.name = name, .type = Type(kind)}; }
SchemaText json_text(const std::string& text) { return {.language = Language::json, .text = text}; }
std::string frame(int id) { return "\0\0\0\0"s + static_cast<char>(id); }
std::string describe(const Fault& fault) {
  return fmt::format("{}: {}", name_of(fault.stage), fault.message);
}

bool holds(std::string_view whole, std::string_view part) { return whole.contains(part); }
#define EXPECT_HAS(text, part) EXPECT_PRED2(holds, text, part)

class Serde : public testing::Test {
 protected:
  /// The bytes of a row that is given as JSON, or the fault.
  std::string write(const Layout& layout, std::string_view row) {
    const Layout as_json{.columns = layout.columns, .wrapped = layout.wrapped};
    return translate(*make_decoder(as_json), *make_encoder(layout, &store, "t"), layout, row, std::nullopt);
  }

  /// The row as JSON, or the fault.
  std::string read(const Layout& layout, std::string_view bytes, Bytes header = std::nullopt) {
    return read_with(*make_decoder(layout, {}, &store), layout, bytes, header);
  }

  static std::string read_with(Decoder& decoder, const Layout& layout, std::string_view bytes,
                               Bytes header = std::nullopt) {
    const Layout as_json{.columns = layout.columns, .wrapped = layout.wrapped};
    return translate(decoder, *make_encoder(as_json), layout, bytes, header);
  }

  std::shared_ptr<registry::MemoryRegistry> registry = registry::make_memory_registry();
  SchemaStore store{registry};
  Layout numbers{.format = Format::json_sr, .columns = {column("N", TypeKind::integer)}};

 private:
  static std::string translate(Decoder& decoder, Encoder& encoder, const Layout& layout,
                               std::string_view bytes, Bytes header) {
    Payload payload;
    payload.reset(bytes, header);
    Arena arena;
    std::vector<Value> columns(layout.columns.size());
    if (const Verdict fault = decoder.decode(payload, columns, arena)) return describe(*fault);
    Bytes out;
    if (const Verdict fault = encoder.encode(columns, out)) return describe(*fault);
    return std::string(out.value_or("NULL"));
  }
};

TEST_F(Serde, RefusesWhatAFormatCannotHold) {
  const Field by_number{.name = "M", .type = Type::map(of(TypeKind::integer), of(TypeKind::integer))};
  const Field n = column("N", TypeKind::integer);
  for (const auto& [layout, expected] : std::vector<std::pair<Layout, std::string>>{
           {{.format = Format::kafka, .columns = {n, n}}, "one column, not 2"},
           {{.format = Format::kafka, .columns = {column("B", TypeKind::boolean)}}, "B is BOOLEAN"},
           {{.format = Format::delimited, .columns = {n, by_number}}, "no ARRAY, MAP or STRUCT, and M is"},
           {{.format = Format::none, .columns = {n}}, "holds no columns"},
           {{.format = Format::json_sr, .columns = {by_number}}, "STRING keys"},
           {{.format = Format::avro, .columns = {by_number}}, "STRING keys"},
           {{.format = Format::protobuf, .columns = {by_number}}, "STRING keys"},
           {{.format = Format::thrift, .columns = {n}}, "give VALUE_SCHEMA_FILE"},
           {{.format = Format::json_sr, .columns = {n}, .subject_strategy = SubjectStrategy::record},
            "no name"},
           {{.format = Format::none}, "fine"},
       }) {
    EXPECT_HAS(find_unsupported(layout, Direction::write).value_or("fine"), expected);
  }
}

TEST_F(Serde, RegistersOnFirstUseUnderEachStrategy) {
  const auto encoder = make_encoder(numbers, &store, "t");
  EXPECT_FALSE(registry->latest("t-value"));
  EXPECT_EQ(write(numbers, R"({"n":1})"), frame(1) + R"({"N":1})");
  EXPECT_EQ(registry->latest("t-value")->schema->text,
            R"({"type":"object","properties":{"N":{"connect.index":0,"oneOf":[{"type":"null"},)"
            R"({"type":"integer","connect.type":"int32"}]}}})");

  numbers.full_name = "shop.Count";
  numbers.is_key = true;
  for (const auto& [strategy, subject] :
       {std::pair(SubjectStrategy::topic, "t-key"), std::pair(SubjectStrategy::record, "shop.Count"),
        std::pair(SubjectStrategy::topic_record, "t-shop.Count")}) {
    numbers.subject_strategy = strategy;
    EXPECT_EQ(write(numbers, "{}"), frame(2) + R"({"N":null})");
    EXPECT_TRUE(registry->latest(subject)) << subject;
  }
  numbers.schema_id = 40;
  EXPECT_EQ(write(numbers, "{}"), frame(40) + R"({"N":null})");
  numbers.wrapped = false;
  EXPECT_EQ(write(numbers, "null"), "NULL");
}

TEST_F(Serde, SaysWhatIsWrongWithAFrameAndGoesOn) {
  registry->put("a", json_text("{}"), 1);
  registry->put("b", json_text(R"({"type":7})"), 2);
  const auto decoder = make_decoder(numbers, {}, &store);
  for (const auto& [bytes, expected] : std::vector<std::pair<std::string, std::string>>{
           {R"({"n":2})", "it looks like JSON"},
           {"\0\0"s, "decode: the data is too short"},
           {"", "too short"},
           {"\1short", "frame has 17"},
           {"\1"
            "0123456789abcdef{}",
            "unknown schema GUID 30313233-"},
           {frame(9) + "{}", "decode: unknown schema id 9"},
           {frame(2) + "{}", "decode: the registry's schema 2 cannot be used: the JSON Schema, at /type"},
           {frame(1) + "{", "invalid JSON"},
       }) {
    EXPECT_HAS(read_with(*decoder, numbers, bytes), expected);
    EXPECT_EQ(read_with(*decoder, numbers, frame(1) + R"({"n":3})"), R"({"N":3})");
  }
  registry->put("c", json_text("true"), 9);
  EXPECT_EQ(read_with(*decoder, numbers, frame(9) + R"({"n":4})"), R"({"N":4})");
  EXPECT_EQ(read_with(*decoder, numbers, R"({"n":5})", frame(1)), R"({"N":5})");
  EXPECT_HAS(read_with(*decoder, numbers, frame(1) + "{}", "x"),
             "the schema id header starts with byte 0x78");
  EXPECT_HAS(read({.columns = numbers.columns}, frame(1) + "{}"), "JSON_SR");
  EXPECT_HAS(read({.format = Format::avro, .columns = numbers.columns}, frame(1)),
             "schema 1 is JSON Schema, and the format is AVRO");
}

TEST_F(Serde, FindsTheWriterOfARecord) {
  registry->put("a", json_text(R"({"title":"shop.Refund"})"), 6);
  const auto finder = make_writer_finder(Format::json_sr, store);
  const std::string bytes = frame(6) + "{}";
  Payload payload;
  payload.reset(bytes);
  WriterFinder::Writer writer;
  ASSERT_FALSE(finder->find(payload, writer));
  EXPECT_EQ(fmt::format("{} {} {}", writer.id, writer.schema->full_name(), writer.body), "6 shop.Refund {}");
}

TEST_F(Serde, SaysOnceThatBytesLookLikeJson) {
  for (const Format format : {Format::avro_nosr, Format::protobuf_nosr, Format::thrift}) {
    Layout layout{.format = format, .columns = numbers.columns};
    if (format == Format::thrift)
      layout.schema = parse_schema({.language = Language::thrift, .text = "struct S { 1: i32 n }"});
    const std::string message = read(layout, R"({"n":2})");
    EXPECT_HAS(message, "like JSON");
    EXPECT_EQ(message.find("like JSON"), message.rfind("like JSON")) << message;
  }
}

TEST_F(Serde, FramesAvro) {
  const Layout framed{.format = Format::avro, .columns = numbers.columns};
  EXPECT_EQ(write(framed, R"({"n":3})"), frame(1) + "\2\6");
  EXPECT_EQ(read(framed, frame(1) + "\2\6"), R"({"N":3})");
  EXPECT_HAS(read(framed, R"({"n":2})"), "looks like JSON");
  EXPECT_HAS(read({.format = Format::avro_nosr, .columns = numbers.columns}, frame(1) + "\2\6"),
             "if the bytes start with the id of a schema, their format is AVRO");
  EXPECT_HAS(read(framed, "{}"),
             "AVRO needs a Schema Registry frame, whose first byte is 0 or 1, but the data "
             "starts with byte 0x7B");

  const Layout nullable{.format = Format::avro,
                        .columns = {column("TIER", TypeKind::string)},
                        .schema = parse_schema({.text = R"({"type":"record","name":"R","fields":[
                            {"name":"tier","type":["string","null"],"default":"basic"}]})"}),
                        .schema_id = 21};
  EXPECT_EQ(write(nullable, "{}"), frame(21) + "\2");
}

TEST_F(Serde, LeavesTheLengthOutOfFramedAvroBytes) {
  Layout layout{.format = Format::avro,
                .columns = {column("V", TypeKind::bytes)},
                .wrapped = false,
                .schema = parse_schema({.text = R"("bytes")"})};
  EXPECT_EQ(write(layout, R"("Zm9v")"), frame(1) + "foo");
  EXPECT_EQ(read(layout, frame(1) + "foo"), R"("Zm9v")");
  EXPECT_EQ(read(layout, frame(1)), R"("")");
  layout.format = Format::avro_nosr;
  EXPECT_EQ(write(layout, R"("Zm9v")"), "\6foo");
}

TEST_F(Serde, PicksAProtobufMessageByItsIndexes) {
  const SchemaPtr file = parse_schema({.language = Language::protobuf, .text = R"(syntax = "proto3";
      message A { int32 n = 1; }
      message B { message C { int32 n = 2; } })"});
  const Layout source{.format = Format::protobuf, .columns = numbers.columns};
  Layout sink = source;
  sink.schema = file;
  EXPECT_EQ(write(sink, R"({"n":3})"), frame(1) + "\0\x08\3"s);
  sink.schema = file->find("B.C");
  EXPECT_EQ(write(sink, R"({"n":3})"), frame(1) + "\4\2\0\x10\3"s);

  const auto decoder = make_decoder(source, {}, &store);
  EXPECT_EQ(read_with(*decoder, source, frame(1) + "\4\2\0\x10\3"s), R"({"N":3})");
  EXPECT_EQ(read_with(*decoder, source, frame(1) + "\0\x08\4"s), R"({"N":4})");
  EXPECT_EQ(read_with(*decoder, source, "\x10\5", frame(1) + "\4\2\0"s), R"({"N":5})");
  EXPECT_EQ(read_with(*decoder, source, frame(1) + "\2\x0A"),
            "decode: schema 1 has no message at the indexes [5]");
  EXPECT_HAS(read({.format = Format::protobuf_nosr, .columns = numbers.columns}, frame(1) + "\0\x08\3"s),
             "which the PROTOBUF format reads");
}

TEST(Frame, CarriesProtobufsMessageIndexes) {
  using Path = std::vector<std::int32_t>;
  Payload payload;
  Frame read;
  for (const auto& [path, indexes] :
       std::vector<std::pair<Path, std::string>>{{{0}, "\0"s}, {{1}, "\2\2"}, {{0, 64}, "\4\0\x80\1"s}}) {
    EXPECT_EQ(write_frame(21, path), frame(21) + indexes);
    const std::string bytes = frame(21) + indexes + "body";
    payload.reset(bytes);
    ASSERT_FALSE(read.read(payload, Format::protobuf));
    EXPECT_EQ(read.path, path);
    EXPECT_EQ(read.bytes, frame(21) + indexes);
  }
  for (const std::string& indexes : {""s, "\1"s, "\4\2"s, "\2\1"s, "\x80\0"s, "\xFE\xFF\xFF\xFF\x0F"s}) {
    const std::string bytes = frame(21) + indexes;
    payload.reset(bytes);
    EXPECT_TRUE(read.read(payload, Format::protobuf));
  }
}

TEST_F(Serde, InfersTypesFromJsonSchemas) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {R"({"type":"integer"})", "BIGINT"},
           {R"({"type":["null","number"]})", "DOUBLE"},
           {R"({"anyOf":[{"type":"null"},{"type":"integer","connect.type":"int16"}]})", "INT"},
           {R"({"enum":["a","b",null]})", "STRING"},
           {R"({"oneOf":[{"const":1},{"const":2}]})", "BIGINT"},
           {R"({"type":"number","title":"org.apache.kafka.connect.data.Decimal",
                "connect.parameters":{"scale":"2"}})",
            "DECIMAL(64, 2)"},
           {R"({"type":"object","additionalProperties":{"type":"boolean"}})", "MAP<STRING, BOOLEAN>"},
           {R"({"properties":{"B":{"connect.index":1},"A":{"connect.index":0,"type":"boolean"}}})",
            "STRUCT<A BOOLEAN, B STRING>"},
           {R"({"allOf":[{"$ref":"#/definitions/a"},{"properties":{"B":{"type":"number"}}}],
                "definitions":{"a":{"properties":{"A":{"type":"string"}}}}})",
            "STRUCT<A STRING, B DOUBLE>"},
           {R"({"properties":{"N":{"type":"integer"},"KIDS":{"type":"array","items":{"$ref":"#"}}}})",
            "STRUCT<N BIGINT>"},
       }) {
    EXPECT_EQ(parse_schema(json_text(text))->type().to_string(), expected) << text;
  }
}

TEST_F(Serde, EveryTypeSurvivesItsOwnJsonSchema) {
  const Type inner = Type::structure({column("D", TypeKind::date), column("T", TypeKind::time)});
  Layout layout{
      .format = Format::json_sr,
      .columns = {column("B", TypeKind::boolean), column("L", TypeKind::bigint),
                  column("F", TypeKind::double_precision), column("Y", TypeKind::bytes),
                  column("S", TypeKind::timestamp), Field{.name = "C", .type = Type::decimal(30, 2)},
                  Field{.name = "M", .type = Type::map(of(TypeKind::string), Type::array(inner))}},
      .validates = true};
  const std::string row = R"({"B":true,"L":9007199254740993,"F":0.5,"Y":"/wA=","S":1,)"
                          R"("C":1234567890123456789012345678.10,"M":{"k":[{"D":2,"T":null},null]}})";
  const std::string bytes = write(layout, row);
  EXPECT_HAS(bytes, R"("M":[{"key":"k","value":[{"D":2,"T":null},null]}])");
  EXPECT_EQ(read(layout, bytes), row);
  layout.schema = store.by_id(1).schema;
  EXPECT_EQ(layout.schema->type(), layout.root_type());
  EXPECT_EQ(write(layout, row), bytes);
}

TEST_F(Serde, AChoiceIsAStructOfItsBranches) {
  const SchemaPtr schema = parse_schema(json_text(
      R"({"oneOf":[{"type":"string"},{"type":"integer"},{"type":"object","properties":{"a":{}},"required":["a"]},
                   {"type":"object","properties":{"b":{}},"required":["b"]}]})"));
  const Layout layout{.columns = {{.name = "V", .type = schema->type()}}, .wrapped = false, .schema = schema};
  EXPECT_EQ(schema->type().fields()[1].name, "io.confluent.connect.json.OneOf.field.1");
  for (const std::string text : {R"("7")", "7", R"({"b":"x"})"}) EXPECT_EQ(write(layout, text), text);
  EXPECT_EQ(write(layout, "true"), "type: no branch of the union holds true");
}

TEST_F(Serde, WritesToAGivenJsonSchema) {
  const SchemaPtr schema = parse_schema(json_text(R"({"required":["orderId","kind"],"properties":{
      "orderId":{"type":"integer","minimum":1}, "kind":{"type":"string","default":"sale"},
      "at":{"type":"string","format":"date-time"}, "note":{"type":"string"}, "tag":{"type":["string","null"]}}})"));
  const Layout layout{.columns = {column("TAG", TypeKind::integer), column("NOTE", TypeKind::string),
                                  column("AT", TypeKind::timestamp), column("ORDERID", TypeKind::string)},
                      .schema = schema};
  EXPECT_EQ(write(layout, R"({"orderid":"5","at":1500})"),
            R"({"orderId":5,"kind":"sale","at":"1970-01-01T00:00:01.500Z","tag":null})");
  EXPECT_EQ(write(layout, R"({"orderid":"5","tag":3})"), R"({"orderId":5,"kind":"sale","tag":"3"})");
  EXPECT_HAS(write(layout, R"({"orderid":"x"})"),
             R"(encode: /orderId: expected BIGINT, found the STRING "x")");
  for (const char* row : {R"({"orderid":"0"})", "{}"}) {
    EXPECT_HAS(write(layout, row), "encode: ");
    EXPECT_HAS(write(layout, row), "orderId");
  }

  for (const auto& [field, expected] : std::vector<std::pair<Field, std::string>>{
           {column("NOTE", TypeKind::string), R"(requires "orderId")"},
           {column("COLOUR", TypeKind::string), "no property for COLOUR"},
           {column("ORDERID", TypeKind::boolean), "ORDERID is BOOLEAN, and the JSON Schema has BIGINT"},
       }) {
    EXPECT_HAS(find_unsupported({.columns = {field}, .schema = schema}, Direction::write).value_or(""),
               expected);
  }
}

TEST_F(Serde, ValidatesWithReferencesFromTheRegistryAndNeverFromFiles) {
  const fs::path folder = fs::temp_directory_path() / fmt::format("weir-serde-{}", getpid());
  fs::create_directories(folder / "parts");
  std::ofstream(folder / "count.json") << R"({"properties":{"n":{"$ref":"parts/small.json#/$defs/n"}}})";
  std::ofstream(folder / "parts/small.json") << R"({"$defs":{"n":{"$ref":"../limit.json"}}})";
  std::ofstream(folder / "limit.json") << R"({"type":"integer","maximum":9})";
  std::vector<fs::path> files;
  Layout sink = numbers;
  sink.schema = load_schema(Language::json, folder / "count.json", files);
  EXPECT_EQ(files.size(), 3U);
  EXPECT_THROW(parse_schema(json_text(fmt::format(R"({{"$ref":"file://{}/limit.json"}})", folder.native()))),
               UsageError);
  fs::remove_all(folder);

  EXPECT_EQ(write(sink, R"({"N":4})"), frame(3) + R"({"n":4})");
  EXPECT_EQ(store.by_id(3).schema->type().to_string(), "STRUCT<`n` BIGINT>");
  EXPECT_EQ(read(numbers, frame(3) + R"({"n":10})"), R"({"N":10})");
  numbers.validates = true;
  EXPECT_EQ(read(numbers, frame(3) + R"({"n":9})"), R"({"N":9})");
  EXPECT_HAS(read(numbers, frame(3) + R"({"n":10})"), "validate: ");
}

TEST_F(Serde, ReadsOtherJsonAsStringAsKsqlDbDoes) {
  const Layout text{.columns = {column("V", TypeKind::string)}, .wrapped = false};
  for (const auto& [json, expected] : std::vector<std::pair<std::string, std::string>>{
           {R"(["a",1,null,[true]])", "[a, 1, null, [true]]"},
           {"100", "100"},
           {"-0.050", "-0.050"},
           {"-0", "0"},
           {"0.00", "0.00"},
           {"15e-1", "1.5"},
           {"-1.5e3", "-1.5E+3"},
           {"0.0000001", "1E-7"},
       }) {
    EXPECT_EQ(read(text, json), '"' + expected + '"');
  }
}

TEST(Base64, WritesIntoGivenMemory) {
  Arena arena;
  for (const auto& [bytes, text] : std::vector<std::pair<std::string, std::string>>{
           {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foo", "Zm9v"}, {"\xFF\xFE\0b"s, "//4AYg=="}}) {
    Buffer out;
    base64::append(out, bytes);
    EXPECT_EQ(out.view(), text);
    EXPECT_EQ(base64::decode(text, arena), bytes);
    EXPECT_EQ(base64::decode(text.substr(0, text.find('=')) + "\r\n"), bytes);
  }
  for (const char* text : {"Z", "Zg=", "Zm8==", "Zm9v=", "Zg==Zg==", "Z-8="})
    EXPECT_FALSE(base64::decode(text, arena)) << text;
}

}  // namespace
}  // namespace weir::formats
