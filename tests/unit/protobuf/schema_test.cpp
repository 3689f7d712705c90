#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "protobuf/support.hpp"

namespace weir::formats::protobuf::support {
namespace {

namespace fs = std::filesystem;
using Path = std::vector<std::int32_t>;
using Cases = std::vector<std::pair<std::string_view, std::string_view>>;

std::string type_of(const SchemaPtr& schema) { return schema->type().to_string(); }

TEST(ProtobufSchema, InfersTypesFromAllThatRegistriesAcceptAndLogsNothing) {
  const Cases cases = {
      {"syntax = 'proto3'; message M { float A = 1; uint32 B = 2; sint32 C = 3; bytes d = 4; }",
       "STRUCT<A DOUBLE, B BIGINT, C INT, `d` BYTES>"},
      {"message M { optional int32 A = 1; }", "STRUCT<A INT>"},
      {"// no syntax\nmessage M { int32 A = 1; }", "STRUCT<A INT>"},
      {"edition = '2024'; message M { int32 A = 1; }", "STRUCT<A INT>"},
      {R"(syntax = "proto3"; option (mine) = 1; option nobodys = "x"; import "google/protobuf/descriptor.proto";
          extend google.protobuf.FieldOptions { bool secret = 5000; }
          message M { option (x.y) = { a: 1 }; E A = 1 [(secret) = true, (z).b = 2]; enum E { V = 0 [(v) = 1]; } })",
       "STRUCT<A STRING>"},
      {"syntax = 'proto3'; message M { int32 a_b = 1; int32 aB = 2; }", "STRUCT<`a_b` INT, `aB` INT>"},
      {R"(syntax = "proto3"; import "confluent/type/decimal.proto";
          message M { confluent.type.Decimal A = 1 [(confluent.field_meta) = {
            params: [{ value: "4", key: "precision" }, { value: "2", key: "scale" }] }];
            confluent.type.Decimal B = 2; })",
       "STRUCT<A DECIMAL(4, 2), B DECIMAL(64, 0)>"},
      {R"(syntax = "proto3"; message M { repeated XEntry A = 1; repeated YEntry B = 2;
          message XEntry { option map_entry = true; int32 key = 1; bool value = 2; }
          message YEntry { string key = 1; repeated bool value = 2; } })",
       "STRUCT<A MAP<STRING, BOOLEAN>, B MAP<STRING, ARRAY<BOOLEAN>>>"},
      {"syntax = 'proto3'; message M { optional bool A = 1; oneof PICK { int32 B = 2; string C = 3; } }",
       "STRUCT<PICK_0 STRUCT<B INT, C STRING>, A BOOLEAN>"},
      {"syntax = 'proto3'; message M { int32 A = 1; M B = 2; map<string, M> C = 3; repeated M D = 4; }",
       "STRUCT<A INT>"},
      {R"(syntax = "proto3"; import "google/protobuf/duration.proto"; import "google/protobuf/empty.proto";
          message M { google.protobuf.Duration A = 1; google.protobuf.Empty B = 2; })",
       "STRUCT<A STRUCT<`seconds` BIGINT, `nanos` INT>, B STRUCT<>>"},
  };
  ::testing::internal::CaptureStderr();
  for (const auto& [text, type] : cases) EXPECT_NO_THROW(EXPECT_EQ(type_of(parse_text(text)), type)) << text;
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST(ProtobufSchema, NamesWhatIsWrong) {
  const Cases cases = {
      {"", "it declares no message"},
      {"message M { optional int32 a; }", "line 1, column 29"},
      {"syntax = 'proto3';\nmessage M { Other a = 1; }", "\"Other\" is not defined"},
      {"syntax = 'proto3'; message M { int32 a = 1; int32 b = 1; }", "already been used"},
      {"syntax = 'proto3'; import 'gone.proto'; message M {}", "imports \"gone.proto\""},
      {"syntax = 'proto9'; message M {}", "proto9"},
      {R"({"type":"record"})", "line 1, column 1"},
  };
  ::testing::internal::CaptureStderr();
  for (const auto& [text, part] : cases) {
    const std::string message = refusal([&] { parse_text(text); });
    EXPECT_TRUE(message.contains(part)) << message;
  }
  std::string deep;
  for (int i = 0; i < 10'000; ++i) deep += "message M {";
  EXPECT_NE(refusal([&] { parse_text(deep); }), "accepted");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST(ProtobufSchema, BoundsTheTypeOfReusedMessages) {
  std::string text = "syntax = 'proto3';";
  for (int i = 0; i < 60; ++i) text += fmt::format("message M{0} {{ M{1} a = 1; M{1} b = 2; }}", i, i + 1);
  const SchemaPtr schema = parse_text(text + "message M60 {}");
  EXPECT_EQ(refusal([&] { type_of(schema); }),
            R"(the message "M0" has more than 100,000 fields at all depths)");
  EXPECT_EQ(decode(schema, layout_of({{.name = "A", .type = Type::structure({})}}), "0a00"), "(())");
}

TEST(ProtobufSchema, FindsMessagesByNameAndByIndexes) {
  const SchemaPtr first = parse_text(R"(syntax = "proto3"; package a.b;
    message One { message Same {} }
    message Two { map<string, int32> m = 1; enum E { V = 0; } message Same {} message Last {} })");
  EXPECT_EQ(first->full_name(), "a.b.One");
  EXPECT_EQ(first->at(Path{1, 1})->full_name(), "a.b.Two.Last");
  const SchemaPtr last = first->find("Last");
  EXPECT_EQ(Path(last->path().begin(), last->path().end()), (Path{1, 1}));
  EXPECT_EQ(first->find("Two.Same")->full_name(), "a.b.Two.Same");
  EXPECT_FALSE(first->find("Same"));
  for (const Path& path : {Path{2}, Path{-1}, Path{1, 2}}) EXPECT_FALSE(first->at(path));
}

TEST(ProtobufSchema, ReadsASerializedDescriptor) {
  // From Python's library: shop.Bill has a map, and then a nested Line with a DECIMAL(6, 2).
  const SchemaPtr bill = parse_text(
      "CgdiLnByb3RvEgRzaG9wGhxjb25mbHVlbnQvdHlwZS9kZWNpbWFsLnByb3RvGhRjb25mbHVlbnQvbWV0YS5wcm90byKdAQoEQmls"
      "bBIcCgFtGAEgAygLMhEuc2hvcC5CaWxsLk1FbnRyeRooCgZNRW50cnkSCwoDa2V5GAEgASgJEg0KBXZhbHVlGAIgASgFOgI4ARpN"
      "CgRMaW5lEkUKA3N1bRgBIAEoCzIXLmNvbmZsdWVudC50eXBlLkRlY2ltYWxCH4JEHBIOCglwcmVjaXNpb24SATYSCgoFc2NhbGUS"
      "ATJiBnByb3RvMw==");
  EXPECT_EQ(type_of(bill), "STRUCT<`m` MAP<STRING, INT>>");
  EXPECT_EQ(type_of(bill->at(Path{0, 1})), "STRUCT<`sum` DECIMAL(6, 2)>");
}

TEST(ProtobufSchema, LoadsImportsAsReferences) {
  const fs::path root = fs::temp_directory_path() / fmt::format("weir-protobuf-{}", getpid());
  fs::create_directories(root / "shop");
  const auto write = [&](const std::string& name, std::string_view text) {
    std::ofstream(root / name) << "syntax = 'proto3';" << text;
    return root / name;
  };
  write("shop/id.proto", "message Id { int32 N = 1; }");
  write("shop/item.proto", "import 'id.proto'; message Item { Id ID = 1; }");
  const fs::path order = write("shop/order.proto", R"(import "shop/item.proto"; import "shop/id.proto";
    import "google/protobuf/timestamp.proto"; message Order { Item ITEM = 1; Id ID = 2; })");

  std::vector<fs::path> read;
  const SchemaPtr schema = load(order, read);
  EXPECT_EQ(read.size(), 3U);
  EXPECT_EQ(schema->text().references.size(), 2U);
  EXPECT_EQ(type_of(schema), "STRUCT<ITEM STRUCT<ID STRUCT<N INT>>, ID STRUCT<N INT>>");
  EXPECT_EQ(type_of(parse(schema->text())), type_of(schema));

  write("shop/id.proto", "import 'order.proto';");
  EXPECT_TRUE(refusal([&] { load(order, read); }).ends_with("imports itself"));
  fs::remove(root / "shop/id.proto");
  EXPECT_TRUE(refusal([&] { load(order, read); }).contains("imports \"id.proto\""));
  fs::remove_all(root);
}

TEST(ProtobufSchema, IsMadeFromColumnsAsInKsqlDb) {
  Layout layout =
      layout_of({{.name = "ID", .type = bigint_type, .spelling = "id"},
                 {.name = "S", .type = Type::array(Type::structure({{.name = "N", .type = int_type}}))},
                 {.name = "M", .type = Type::map(string_type, Type(TypeKind::date))}});
  EXPECT_EQ(schema_for(layout)->text().text, R"(syntax = "proto3";

import "google/type/date.proto";

message ConnectDefault1 {
  int64 id = 1;
  repeated ConnectDefault2 S = 2;
  repeated ConnectDefault3Entry M = 3;

  message ConnectDefault2 {
    int32 N = 1;
  }
  message ConnectDefault3Entry {
    string key = 1;
    google.type.Date value = 2;
  }
}
)");
  layout.full_name = "com.acme.Order";
  EXPECT_EQ(schema_for(layout)->full_name(), "com.acme.Order");
  layout.full_name = "com..Order";
  EXPECT_EQ(refusal([&] { schema_for(layout); }), R"("com..Order" cannot be the name of a Protobuf message)");
  EXPECT_EQ(
      refusal([] { schema_for(layout_of({{.name = "A", .type = Type::array(Type::array(int_type))}})); }),
      R"(Protobuf cannot hold the column "A": an ARRAY cannot hold an ARRAY or a MAP)");
  EXPECT_TRUE(
      refusal([] { schema_for(layout_of({{.name = "a b", .type = int_type}})); }).contains("\"a b\""));
}

TEST(ProtobufSchema, NullAndZeroDifferOnlyWhenAsked) {
  Layout layout = layout_of({{.name = "A", .type = int_type},
                             {.name = "B", .type = int_type},
                             {.name = "C", .type = string_type},
                             {.name = "D", .type = string_type},
                             {.name = "E", .type = Type::map(string_type, int_type)}});
  const auto round_trip = [&](ProtobufNulls nulls) {
    layout.protobuf_nulls = nulls;
    const SchemaPtr schema = schema_for(layout);
    return decode(schema, layout, encode(schema, layout, R"({"B":0,"D":"","E":{"":null}})"));
  };
  EXPECT_EQ(round_trip(ProtobufNulls::as_defaults), "(0 0 '' '' {'' 0})");
  EXPECT_EQ(round_trip(ProtobufNulls::optional), "(null 0 null '' {'' null})");
  EXPECT_EQ(round_trip(ProtobufNulls::wrapper), "(null 0 null '' {'' null})");
}

}  // namespace
}  // namespace weir::formats::protobuf::support
