#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/random_values.hpp"
#include "protobuf/support.hpp"

namespace weir::formats::protobuf::support {
namespace {

constexpr std::string_view proto3 = R"(
syntax = "proto3";
import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";
import "google/type/date.proto"; import "google/type/timeofday.proto";
import "confluent/type/decimal.proto"; import "confluent/meta.proto";
message Scalars {
  int32 a = 1; sint32 b = 2; sfixed32 c = 3; uint32 d = 4; fixed32 e = 5;
  int64 f = 6; sint64 g = 7; sfixed64 h = 8; uint64 i = 9; fixed64 j = 10;
  float k = 11; double l = 12; bool m = 13; string n = 14; Mode p = 536870911; bytes o = 200;
}
enum Mode { IDLE = 0; BUSY = 1; BROKEN = -2; }
message Point { int32 x = 1; int32 y = 2; repeated int32 tags = 3; }
message Lists {
  repeated sint32 packed = 1; repeated fixed32 loose = 2 [packed = false]; repeated string words = 3;
  repeated Point points = 4; map<string, int32> counts = 5; map<int64, Point> places = 6;
  repeated Mode modes = 7; repeated double reals = 8;
}
message Known {
  google.protobuf.Timestamp at = 1; google.type.Date day = 2; google.type.TimeOfDay clock = 3;
  confluent.type.Decimal price = 4 [(confluent.field_meta) = {
    params: [{ value: "30", key: "precision" }, { value: "2", key: "scale" }] }];
  google.protobuf.Int32Value count = 5; google.protobuf.StringValue note = 6; optional int32 level = 7;
}
message Action {
  message Up { string by = 1; }
  message Down { int32 secs = 1; }
  oneof act { Up up = 1; Down down = 2; int32 wait = 3; }
  Point where = 4;
}
message Node { int32 id = 1; Node next = 2; map<string, Node> children = 3; }
)";

constexpr std::string_view proto2 = R"(
syntax = "proto2";
message Old {
  enum Size { SMALL = 1; LARGE = 2; }
  required int32 id = 1; optional string name = 2 [default = "none"]; repeated int32 list = 3;
  optional group Extra = 4 { optional int32 n = 5; }
  required sint32 rank = 6 [default = -3]; optional Size size = 7;
}
)";

constexpr std::string_view editions = R"(
edition = "2023";
message Modern {
  int32 kept = 1; int32 plain = 2 [features.field_presence = IMPLICIT]; repeated int32 packed = 3;
  repeated int32 loose = 4 [features.repeated_field_encoding = EXPANDED];
  Inner inner = 5 [features.message_encoding = DELIMITED];
  message Inner { int32 n = 1; }
}
)";

SchemaPtr named(std::string_view name) {
  static const std::vector<SchemaPtr> files = {parse_text(proto3), parse_text(proto2), parse_text(editions)};
  for (const SchemaPtr& file : files) {
    if (SchemaPtr found = file->find(name)) return found;
  }
  return nullptr;
}

struct Case {
  std::string_view message;
  std::string_view given;
  std::string_view expected;
};

/// These bytes were written by Python's protobuf library.
const std::vector<Case> samples = {
    {"Scalars",
     "08ffffffffffffffffff0110ffffffff0f1dfdffffff20ffffffff0f2d00286bee3080808080808080808001380d41f8ff"
     "ffffffffffff48ffffffffffffffff7f510a000000000000005d0000c03f6100000000000002c0680172045a6fc3abc20c"
     "0200fff8ffffff0ffeffffffffffffffff01",
     "(-1 -2147483648 -3 4294967295 4000000000 -9223372036854775808 -7 -8 9223372036854775807 10 1.5 -2.25 "
     "1 'Zoë' 'BROKEN' x00ff)"},
    {"Scalars", "", "(0 0 0 0 0 0 0 0 0 0 0 0 0 '' 'IDLE' x)"},
    {"Scalars", "f8ffffff0f09", "(0 0 0 0 0 0 0 0 0 0 0 0 0 '' 'UNKNOWN_ENUM_VALUE_Mode_9' x)"},
    {"Lists",
     "0a040001d804150100000015000000001a001a01612200220508011a01022a040a001000320f08fbffffffffffffffff01"
     "120210023a0201004208000000000000e03f",
     "([0 -1 300] [1 0] ['' 'a'] [(0 0 []) (1 0 [2])] {'' 0} {'-5' (0 2 [])} ['BUSY' 'IDLE'] [0.5])"},
    {"Lists", "", "([] [] [] [] {} {} [] [])"},
    {"Known",
     "0a1108feffffffffffffffff011080cab5ee01120708e80f1002181d1a0b0817103b183a20c09fab0322110a0bfefa91f0"
     "c959bbc21d2087101918022a0032003800",
     "(-1500 19782 86398007 -12345678901234567890123.45 0 '' 0)"},
    {"Known", "", "(null null null null null null null)"},
    {"Action", "1200", "((null (0) null) null)"},
    {"Action", "1800", "((null null 0) null)"},
    {"Action", "", "(null null)"},
    {"Old", "0800180118022328072430053802", "(0 null [1 2] (7) -3 'LARGE')"},
    {"Modern", "08001a020102200320042b08052c", "(0 0 [1 2] [3 4] (5))"},
};

void expect_decoded(const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    const SchemaPtr schema = named(c.message);
    EXPECT_EQ(decode(schema, layout_of(schema), c.given), c.expected) << c.message << " " << c.given;
  }
}

TEST(ProtobufCodec, ReadsAnotherLibrarysBytesAndWritesTheSame) {
  for (const Case& c : samples) {
    const SchemaPtr schema = named(c.message);
    const Layout layout = layout_of(schema);
    const std::unique_ptr<Decoder> decoder = schema->make_decoder(layout, {});
    const Decoded decoded(*decoder, layout, from_hex(c.given));
    ASSERT_EQ(decoded.shown, c.expected);
    EXPECT_EQ(encode_row(schema, layout, decoded.row), c.given);
  }
}

TEST(ProtobufCodec, ReadsEveryLegalFormOfAMessage) {
  expect_decoded({
      {"Point", "100208010805", "(5 2 [])"},
      {"Point", "180108071a02020318041a00", "(7 0 [1 2 3 4])"},
      {"Point", "48015100000000000000005a01ff6d00000000636b08096c640803", "(3 0 [])"},
      {"Action", "220408011801220410021802", "(null (1 2 [1 2]))"},
      {"Action", "0a030a01611803", "((null null 3) null)"},
      {"Action", "0a030a016118030a00", "((('') null null) null)"},
      {"Lists", "2a050a016110012a0510020a01612a003200", "([] [] [] [] {'a' 2 '' 0} {'0' (0 0 [])} [] [])"},
      {"Known", "0a0b0880f2d6ca0610959aef3a", "(1767225600123 null null null null null null)"},
      {"Known", "220e0a010718fdffffffffffffffff01", "(null null null 7000.00 null null null)"},
      {"Known", "2200", "(null null null 0.00 null null null)"},
      {"Old", "08013000380b", "(1 null [] null 0 'UNKNOWN_ENUM_VALUE_Size_11')"},
  });
}

TEST(ProtobufCodec, NamesWhatIsWrongWithBytes) {
  expect_decoded({
      {"Point", "08", "decode: not valid Protobuf: a varint in field 1 is cut short or too long"},
      {"Point", "1a0180", "decode: /tags: not valid Protobuf: a varint in field 3 is cut short or too long"},
      {"Point", "1affffffff0f01",
       "decode: not valid Protobuf: field 3 is cut short: it needs 4,294,967,295 bytes and has 1"},
      {"Point", "0a0161",
       "decode: /x: not Protobuf of this schema: field 1 is declared as int32, but holds bytes with a "
       "length"},
      {"Point", "0f", "decode: not valid Protobuf: a field has no valid number and wire type"},
      {"Point", "64", "decode: not valid Protobuf: group 12 ends but never began"},
      {"Point", "63", "decode: not valid Protobuf: group 12 never ends"},
      {"Point", "000000000100",
       "decode: not valid Protobuf: a field has no valid number and wire type; it starts with a zero byte, "
       "as "
       "a registry's framing does"},
      {"Lists", "388080808010", "decode: /modes/0: 4294967296 is out of range for a Protobuf repeated enum"},
      {"Point", "088080808010", "decode: /x: 4294967296 is out of range for a Protobuf int32"},
      {"Scalars", "48ffffffffffffffffff01",
       "type: /i: expected BIGINT, found the uint64 18446744073709551615, which needs a DECIMAL(20, 0) or a "
       "STRING"},
      {"Known", "120708e90f1002181d", "type: /day: the google.type.Date is not a day of the years 1 to 9999"},
      {"Known", "22050a01011803", "type: /price: expected DECIMAL(30, 2), found the DECIMAL(76, 0) 0.001"},
      {"Old", "3000", "decode: the required field \"id\" is missing"},
  });
  const SchemaPtr lists = named("Lists");
  const Layout layout = layout_of(lists);
  EXPECT_TRUE(decode(lists, layout, to_hex(R"({"n":2})")).ends_with("it looks like JSON"));
  const std::string not_utf8 = decode(lists, layout, "1a001a01ff");
  EXPECT_TRUE(not_utf8.starts_with("decode: /words/1: ") && not_utf8.ends_with("is not UTF-8")) << not_utf8;
  EXPECT_EQ(decode(lists, layout, to_hex(std::string(100'000, '\x63'))),
            "decode: groups are nested deeper than the limit of 100");
}

TEST(ProtobufCodec, ReadsIntoDeclaredColumns) {
  const Layout wide = layout_of({{.name = "I", .type = Type::decimal(20, 0)},
                                 {.name = "P", .type = int_type},
                                 {.name = "A", .type = string_type}});
  EXPECT_EQ(decode(named("Scalars"), wide, "48ffffffffffffffffff01f8ffffff0f09"),
            "(18446744073709551615 9 '0')");
  EXPECT_EQ(encode(named("Scalars"), wide, R"({"I":18446744073709551615,"P":9})"),
            "48ffffffffffffffffff01f8ffffff0f09");

  const Layout other =
      layout_of({{.name = "X", .type = Type::array(int_type)}, {.name = "LACKING", .type = int_type}});
  EXPECT_EQ(decode(named("Point"), other, "1001"), "(null null)");
  EXPECT_EQ(decode(named("Point"), other, "0801"), "type: /x: expected ARRAY<INT>, found a Protobuf int32");

  const Type last = Type::structure({{.name = "ID", .type = int_type}});
  const Layout chain =
      layout_of({{.name = "NEXT", .type = Type::structure({{.name = "NEXT", .type = last}})}});
  EXPECT_EQ(decode(named("Node"), chain, "08011206080212020803"), "(((3)))");

  const Layout point = layout_of(named("Point"));
  const auto skipping = named("Point")->make_decoder(point, {.skipped = {true, false, true}});
  EXPECT_EQ(Decoded(*skipping, point, from_hex("080110021803")).shown, "(null 2 null)");
}

TEST(ProtobufCodec, ABareStructIsTheMessage) {
  Layout layout = layout_of({{.name = "P", .type = named("Point")->type()}});
  layout.wrapped = false;
  EXPECT_EQ(decode(named("Point"), layout, "0801"), "((1 0 []))");
  EXPECT_EQ(encode(named("Point"), layout, R"({"x":1})"), "0801");
  EXPECT_EQ(encode_row(named("Point"), layout, {Value()}), "null");
}

TEST(ProtobufCodec, MembersOfAOneofAreColumnsOfTheirOwnNames) {
  const Layout layout =
      layout_of({{.name = "UP", .type = Type::structure({{.name = "BY", .type = string_type}})},
                 {.name = "DOWN", .type = Type::structure({{.name = "SECS", .type = int_type}})}});
  const SchemaPtr action = named("Action");
  EXPECT_EQ(decode(action, layout, "1200"), "(null (0))");
  EXPECT_EQ(decode(action, layout, "12001801"), "(null null)");
  EXPECT_EQ(encode(action, layout, R"({"down":{"secs":0}})"), "1200");
  EXPECT_EQ(encode(action, layout, R"({"up":{},"down":{}})"),
            R"(encode: "up" and "down" are both set, but a oneof holds one value)");
}

TEST(ProtobufCodec, MatchesAReadersFieldsByNumber) {
  const SchemaPtr writer = parse_text(R"(syntax = "proto3";
    message A { sint32 old = 1; string dropped = 2; B inner = 4; } message B { int32 before = 1; })");
  const SchemaPtr reader = parse_text(R"(syntax = "proto3";
    message A { int64 renamed = 1; int32 old = 3; B part = 4; } message B { int32 after = 1; })");
  Layout layout = layout_of(reader);
  layout.schema = reader;
  EXPECT_EQ(decode(writer, layout, "080512016122020809"), "(-3 0 (9))");
}

TEST(ProtobufCodec, WritesOnlyWhatAFieldCanHold) {
  const std::vector<Case> cases = {
      {"Scalars", R"({"d":-1})", "encode: /d: -1 is out of range for a Protobuf uint32"},
      {"Scalars", R"({"e":4294967296})", "encode: /e: 4294967296 is out of range for a Protobuf fixed32"},
      {"Scalars", R"({"i":-1})", "encode: /i: -1 is out of range for a Protobuf uint64"},
      {"Scalars", R"({"k":1e300})", "encode: /k: 1e+300 is out of range for a Protobuf float"},
      {"Scalars", R"({"p":"ASLEEP"})", R"(encode: /p: "ASLEEP" is not a value of the enum Mode)"},
      {"Point", R"({"tags":[1,null]})", "encode: /tags/1: a repeated Protobuf field cannot hold NULL"},
      {"Known", R"({"day":2932897})",
       "encode: /day: a google.type.Date must be a day of the years 1 to 9999"},
      {"Old", "{}", "encode: /id: a required field cannot be NULL"},
      {"Old", R"({"id":1})", "08013005"},
  };
  for (const Case& c : cases)
    EXPECT_EQ(encode(named(c.message), layout_of(named(c.message)), c.given), c.expected);
  const Layout counts = layout_of({{.name = "COUNTS", .type = Type::map(string_type, int_type)}});
  EXPECT_EQ(encode(named("Lists"), counts, R"({"counts":{"a":null}})"),
            "encode: /counts/0/value: a Protobuf map cannot hold NULL");
}

TEST(ProtobufCodec, RefusesColumnsThatDoNotFitTheMessage) {
  const auto refusal_of = [](std::string_view message, const Field& column) {
    return refusal([&] { static_cast<void>(named(message)->make_encoder(layout_of({column}))); });
  };
  EXPECT_EQ(refusal_of("Point", {.name = "Z", .type = int_type}),
            R"(the column "Z" has no field in the message "Point")");
  EXPECT_EQ(refusal_of("Point", {.name = "TAGS", .type = int_type}),
            R"(the column "TAGS" is INT, which the Protobuf field "tags" (repeated int32) cannot hold)");
  EXPECT_EQ(refusal_of("Old", {.name = "NAME", .type = string_type}),
            R"(the required field "id" of the message "Old" has no column and no default)");
}

TEST(ProtobufCodec, LongContentGetsALongerLength) {
  const SchemaPtr action = named("Action");
  EXPECT_EQ(
      encode(action, layout_of(action), R"({"act_0":{"up":{"by":")" + std::string(20'000, 'a') + "\"}}}"),
      "0aa49c010aa09c01" + to_hex(std::string(20'000, 'a')));
}

TEST(ProtobufCodec, DamagedBytesAreAFaultOrARowThatSurvivesARoundTrip) {
  RandomValues random(1);
  int faults = 0;
  int rows = 0;
  for (const Case& c : samples) {
    const SchemaPtr schema = named(c.message);
    const Layout layout = layout_of(schema);
    const std::unique_ptr<Decoder> decoder = schema->make_decoder(layout, {});
    const std::unique_ptr<Encoder> encoder = schema->make_encoder(layout);
    for (int round = 0; round < 400 && !c.given.empty(); ++round) {
      const std::string whole = from_hex(c.given);
      const std::string bytes = random.mutated(round % 3 == 0 ? whole + whole : whole);
      const Decoded decoded(*decoder, layout, bytes);
      ++(decoded.fault ? faults : rows);
      // A closed enum's unknown number can be read, but not written.
      if (decoded.fault || decoded.shown.contains("UNKNOWN_ENUM_VALUE_Size")) continue;
      Bytes again;
      ASSERT_FALSE(encoder->encode(decoded.row, again)) << to_hex(bytes);
      ASSERT_EQ(Decoded(*decoder, layout, *again).shown, decoded.shown) << to_hex(bytes);
    }
  }
  EXPECT_GT(faults, 500);
  EXPECT_GT(rows, 300);
}

/// What a value is after Protobuf, which has no NULL for some types.
Value as_read(Value value, const Type& type, ProtobufNulls nulls, Arena& arena) {
  if (value.is_null()) {
    if (type.is(TypeKind::array) || type.is(TypeKind::map)) return Value::of_items({});
    if (nulls != ProtobufNulls::as_defaults) return value;
    if (type.is(TypeKind::string) || type.is(TypeKind::bytes)) return Value::of_text("");
    if (type.is(TypeKind::double_precision)) return Value::of_double(0);
    return type.kind() <= TypeKind::bigint ? Value::of_integer(0) : value;
  }
  if (!type.is_nested()) return value;
  const std::span<Value> items = arena.array<Value>(value.as_items().size());
  for (std::size_t i = 0; i < items.size(); ++i)
    items[i] = as_read(value.as_items()[i], type.fields()[i % type.fields().size()].type, nulls, arena);
  return Value::of_items(items);
}

TEST(ProtobufCodec, RandomRowsSurviveARoundTrip) {
  int rows = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    RandomValues random(seed);
    Layout layout = layout_of(random.fields(3));
    layout.protobuf_nulls = static_cast<ProtobufNulls>(seed % 3);
    SchemaPtr schema;
    const std::string refused = refusal([&] { schema = schema_for(layout); });
    if (refused.ends_with("an ARRAY cannot hold an ARRAY or a MAP")) continue;
    ASSERT_EQ(refused, "accepted");
    const Type type = layout.root_type();
    ASSERT_EQ(schema->type().to_string(), type.to_string());
    const std::unique_ptr<Encoder> encoder = schema->make_encoder(layout);
    const std::unique_ptr<Decoder> decoder = schema->make_decoder(layout, {});
    for (int round = 0; round < 10; ++round) {
      Arena arena;
      const Value row = random.value(type, arena, /*null_items=*/false);
      Bytes bytes;
      if (const Verdict fault = encoder->encode(row.as_items(), bytes)) {
        ASSERT_TRUE(fault->message.ends_with("of the years 1 to 9999")) << fault->message;
        continue;
      }
      const Decoded decoded(*decoder, layout, *bytes);
      ASSERT_TRUE(
          are_identical(Value::of_items(decoded.row), as_read(row, type, layout.protobuf_nulls, arena), type))
          << "seed " << seed << ": " << decoded.shown;
      ++rows;
    }
  }
  EXPECT_GT(rows, 500);
}

}  // namespace
}  // namespace weir::formats::protobuf::support
