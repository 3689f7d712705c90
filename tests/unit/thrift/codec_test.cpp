#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/utf8.hpp"
#include "formats/binary_support.hpp"
#include "formats/random_values.hpp"
#include "formats/thrift/thrift.hpp"

namespace weir::formats::support {
namespace {

SchemaPtr schema(const std::string& idl) {
  return thrift::parse({.language = Language::thrift, .text = idl});
}

Layout compact(Layout layout) {
  layout.thrift_protocol = ThriftProtocol::compact;
  return layout;
}

struct Sample {
  std::string idl;
  std::string json;
  std::string binary_hex;
  std::string compact_hex;
};

/// The bytes were written by Apache Thrift's Python package.
const std::vector<Sample> samples = {
    {R"(enum State { NEW, PAID = 5 }
        struct S { 1: bool yes, 2: bool no, 3: byte b, 4: i16 h, 5: i32 i, 6: i64 l, 7: double d, 8: string s,
                   9: optional string absent, 41: State state, 40: binary raw })",
     R"({"yes":true,"no":false,"b":-128,"h":-300,"i":2147483647,"l":-9007199254740993,"d":-2.5,"s":"é",)"
     R"("absent":null,"state":"PAID","raw":"/wA="})",
     "020001010200020003000380060004fed40800057fffffff0a0006ffdfffffffffffff040007c004000000000000"
     "0b000800000002c3a90b002800000002ff000800290000000500",
     "1112138014d70415feffffff0f1681808080808080201700000000000004c01802c3a9085002ff00150a00"},
    {R"(struct Line { 1: required string sku, 2: i32 n }
        union Pick { 1: i32 number, 2: bool flag }
        struct S { 1: list<bool> flags, 2: set<i8> ids, 3: map<i32, list<string>> names, 4: map<string, i32> none,
                   5: list<Line> lines, 6: map<Line, bool> by_line, 7: Pick pick })",
     R"({"flags":[true,false],"ids":[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14],"names":{"7":["x"]},"none":{},)"
     R"("lines":[{"sku":"a","n":2}],"by_line":[{"key":{"sku":"a","n":2},"value":false}],"pick":{"number":null,"flag":false}})",
     "0f0001020000000201000e0002030000000f000102030405060708090a0b0c0d0e0d0003080f00000001000000070b00000001"
     "00000001780d00040b08000000000f00050c000000010b0001000000016108000200000002000d00060c02000000010b000100"
     "000001610800020000000200000c0007020002000000",
     "192101021af30f000102030405060708090a0b0c0d0e1b01590e1801781b00191c1801611504001b01c1180161150400021c220"
     "000"},
    {"struct S { i32 a; bool b }", R"({"a":1,"b":false})", "02fffe0008ffff0000000100", "0203150200"},
    {"struct S { 1: uuid id }", R"({"id":"123e4567-e89b-12d3-a456-426614174000"})",
     "100001123e4567e89b12d3a45642661417400000", "1d123e4567e89b12d3a45642661417400000"},
};

TEST(ThriftCodec, ReadsAndWritesTheBytesOfApacheThrift) {
  for (const Sample& each : samples) {
    const SchemaPtr parsed = schema(each.idl);
    EXPECT_EQ(read(parsed, inferred(parsed), each.binary_hex), each.json);
    EXPECT_EQ(read(parsed, compact(inferred(parsed)), each.compact_hex), each.json);
    EXPECT_EQ(write(parsed, inferred(parsed), each.json), each.binary_hex);
    EXPECT_EQ(write(parsed, compact(inferred(parsed)), each.json), each.compact_hex);
  }
}

void expect_whole_value_is_needed(const SchemaPtr& parsed, const Layout& layout, const std::string& hex) {
  EXPECT_TRUE(read(parsed, layout, hex).starts_with('{')) << hex;
  EXPECT_TRUE(mentions(read(parsed, layout, hex + "00"), "1 byte left over"));
  for (std::size_t size = 0; size < hex.size(); size += 2) {
    EXPECT_TRUE(mentions(read(parsed, layout, hex.substr(0, size)), "cut short"));
  }
}

TEST(ThriftDecoder, PassesOverFieldsButNotOverTruncation) {
  const Layout none = wrapped({{"X", integer}});
  for (const Sample& each : samples) {
    for (const SchemaPtr& parsed : {schema(each.idl), schema("struct Other { 99: i32 x }")}) {
      expect_whole_value_is_needed(parsed, none, each.binary_hex);
      expect_whole_value_is_needed(parsed, compact(none), each.compact_hex);
    }
  }
}

TEST(ThriftDecoder, HintsAtWhatTheBytesAre) {
  for (const Sample& each : samples) {
    const SchemaPtr parsed = schema(each.idl);
    EXPECT_TRUE(
        mentions(read(parsed, inferred(parsed), each.compact_hex), "look like THRIFT_PROTOCOL='COMPACT'"));
    EXPECT_TRUE(mentions(read(parsed, compact(inferred(parsed)), each.binary_hex),
                         "look like THRIFT_PROTOCOL='BINARY'"));
    EXPECT_TRUE(mentions(read(parsed, inferred(parsed), to_hex(each.json)), "look like JSON"));
    for (const Layout& layout : {inferred(parsed), compact(inferred(parsed))})
      EXPECT_TRUE(mentions(read(parsed, layout, "00 00000007 0206"), "a Schema Registry frame"));
    EXPECT_TRUE(mentions(read(parsed, inferred(parsed), "80010001 00000001 66 00000000 00"),
                         "message of a Thrift service"));
  }
}

struct Case {
  std::string fields;
  std::string given;
  std::string expected;
};

SchemaPtr with_fields(const std::string& fields) {
  return schema(
      "enum E { A = 1 } union U { 1: i32 a, 2: i32 b = 3 } struct P { 1: required i32 x } struct S {" +
      fields + "}");
}

TEST(ThriftDecoder, ReadsEachFormOrSaysWhatIsWrong) {
  for (const Case& each : std::vector<Case>{
           {"1: i32 a, 2: i32 b", "2504 050202 050206 00", R"({"a":3,"b":2})"},
           {"1: list<bool> a", "19 32 010002 00", R"({"a":[true,false,false]})"},
           {"1: map<i32, i32> a", "1b 02 55 0202 0204 00", R"({"a":{"1":2}})"},
           {"1: U u", "1c 9502 00 00", R"({"u":{"a":null,"b":null}})"},
           {"1: bool a = true, 2: optional E e = E.A, 3: i32 n = 4, 4: P p = {'x': 9}", "3502 00",
            R"({"a":true,"e":"A","n":1,"p":{"x":9}})"},
           {"1: required i32 a = 1", "00", R"(decode: the required field "a" is missing)"},
           {"1: list<P> a", "19 2c 150200 00 00", R"(decode: /a/1: the required field "x" is missing)"},
           {"1: U u", "1c 1502 1502 00 00", R"(decode: /u: the union "U" holds 2 values)"},
           {"1: i32 a", "1800 00", "decode: /a: the IDL has i32 here, but the data has string"},
           {"1: list<E> a", "19 16 02 00", R"(decode: /a: the IDL has enum "E" here, but the data has i64)"},
           {"1: E e", "1504 00", R"(type: /e: the enum "E" has no symbol number 2)"},
           {"1: i16 a", "14 808004 00", "decode: /a: the number 32768 does not fit the 16 bits of its type"},
           {"1: string a", "18 01ff 00", R"(decode: /a: the string "\xff" is not UTF-8)"},
           {"1: list<bool> a", "19 11 03 00", "decode: /a/0: a bool is the byte 3"},
           {"1: list<i32> a", "19 f5 ffffffff07 00",
            "decode: /a: the data is cut short: 2,147,483,647 items cannot lie in 1 byte"},
           {"1: i32 a", "1e", "decode: Thrift has no type number 14"},
           {"1: i32 a", "29 10 00", "decode: Thrift has no type number 0"},
           {"1: i32 a", "2c" + repeated("1c", 5000),
            "decode: the data is nested deeper than the limit of 100 levels"},
           {"1: i32 a", "29" + repeated("19", 5000),
            "decode: the data is nested deeper than the limit of 100 levels"},
       }) {
    const SchemaPtr parsed = with_fields(each.fields);
    EXPECT_EQ(read(parsed, compact(inferred(parsed)), each.given), each.expected) << each.fields;
  }
  const SchemaPtr parsed = with_fields("1: string a, 2: list<i32> b, 3: S next");
  EXPECT_EQ(read(parsed, inferred(parsed), "0b0001 ffffffff 00"), "decode: /a: a length is negative: -1");
  EXPECT_EQ(read(parsed, inferred(parsed), "0f0002 08 ffffffff 00"), "decode: /b: a count is negative: -1");
  EXPECT_TRUE(mentions(read(parsed, inferred(parsed), repeated("0c0003", 5000)), "deeper than the limit"));
}

TEST(ThriftDecoder, FitsFieldsToColumns) {
  const SchemaPtr parsed = with_fields("1: bool ok, 2: E e, 3: string s, 4: i64 at, 5: S next, 6: P p");
  const Layout layout = compact(wrapped({{"OK", text},
                                         {"ok", boolean},
                                         {"E", integer},
                                         {"S", binary},
                                         {"AT", timestamp},
                                         {"NEXT", Type::structure({{"AT", integer}})},
                                         {"GONE", text}}));
  EXPECT_EQ(read(parsed, layout, "11 1504 1801ff 1614 1c 4602 00 00"),
            R"({"OK":"true","ok":true,"E":2,"S":"/w==","AT":10,"NEXT":{"AT":1},"GONE":null})");
  EXPECT_EQ(read(parsed, layout, "11 3614 00", {.skipped = {true, true, true, true, false, true, true}}),
            R"({"OK":null,"ok":null,"E":null,"S":null,"AT":10,"NEXT":null,"GONE":null})");
  EXPECT_EQ(read(parsed, layout, "6c 00 00"), R"(decode: /p: the required field "x" is missing)");
  EXPECT_EQ(read(parsed, compact(wrapped({{"P", text}})), "6c 1502 00 00"),
            R"(type: /p: expected STRING, found a Thrift struct "P")");
}

TEST(ThriftDecoder, TracksTheFieldsOfAWideStruct) {
  std::string fields;
  for (int id = 1; id < 130; ++id) fields += fmt::format("{0}: i32 f{0} = {0} ", id);
  const SchemaPtr parsed = with_fields(fields + "130: required i32 last");
  const Layout layout = compact(wrapped({{"F2", integer}, {"F66", integer}}));
  EXPECT_EQ(read(parsed, layout, "05 8402 00 00"), R"({"F2":2,"F66":66})");
  EXPECT_EQ(read(parsed, layout, "2500 00"), R"(decode: the required field "last" is missing)");
}

TEST(ThriftEncoder, WritesEachFormOrSaysWhatIsWrong) {
  for (const Case& each : std::vector<Case>{
           {"1: i32 a = 7, 2: bool b", R"({"b":true})", "2100"},
           {"1: i32 a, 2: required list<S> kids", R"({"a":1})", "1502190c00"},
           {"1: required i32 a = 7", "{}", R"(encode: the required field "a" is NULL)"},
           {"1: i8 a", R"({"a":128})", "encode: /a: 128 is not a value of i8"},
           {"1: E e", R"({"e":"B"})", R"(encode: /e: "B" is not a symbol of enum "E")"},
           {"1: list<i32> a", R"({"a":[1,null]})",
            "encode: /a/1: the value is NULL, which a Thrift list, set or map cannot hold"},
           {"1: map<P, i32> a", R"({"a":[null]})",
            "encode: /a/0: the value is NULL, which a Thrift list, set or map cannot hold"},
           {"1: map<i32, i32> a", R"({"a":{"x":1}})", R"(encode: /a/0: expected INT, found the STRING "x")"},
           {"1: U u", R"({"u":{"a":1,"b":2}})",
            R"(encode: /u: the union "U" holds one value, but 2 are set)"},
           {"1: uuid id", R"({"id":"1"})", R"(encode: /id: "1" is not a UUID)"},
       }) {
    const SchemaPtr parsed = with_fields(each.fields);
    EXPECT_EQ(write(parsed, compact(inferred(parsed)), each.given), each.expected) << each.fields;
  }
}

TEST(ThriftEncoder, FitsColumnsToFields) {
  const SchemaPtr parsed =
      with_fields("1: required bool on = false, 2: required E e, 3: optional string s, 4: list<i16> l = [1]");
  EXPECT_EQ(write(parsed, compact(wrapped({{"E", bigint}})), R"({"e":1})"), "12150229140200");
  EXPECT_EQ(write(parsed, wrapped({{"E", bigint}}), R"({"e":2})"),
            R"(encode: /e: 2 is not a value of enum "E")");
  EXPECT_TRUE(mentions(write(parsed, wrapped({{"E", bigint}, {"S", binary}}), R"({"e":1,"s":"/w=="})"),
                       "encode: /s: expected STRING"));
  EXPECT_EQ(
      write(parsed, wrapped({{"S", text}}), "{}"),
      R"(refused: the required field "e" of the schema's Thrift struct "S" has no column and no default)");
  EXPECT_EQ(write(parsed, wrapped({{"Q", text}}), "{}"),
            R"(refused: column "Q" has no place in the schema's Thrift struct "S")");
  EXPECT_EQ(write(parsed, wrapped({{"E", text}, {"L", text}}), "{}"),
            R"(refused: column "L" is STRING, which cannot be written as the schema's Thrift list)");
}

/// Appends the structs that it needs to `idl`.
std::string spell(const Type& type, std::string& idl) {
  switch (type.kind()) {
    case TypeKind::boolean: return "bool";
    case TypeKind::double_precision: return "double";
    case TypeKind::bytes: return "binary";
    case TypeKind::string:
    case TypeKind::decimal: return "string";
    case TypeKind::bigint:
    case TypeKind::timestamp: return "i64";
    case TypeKind::array: return fmt::format("list<{}>", spell(type.element(), idl));
    case TypeKind::map: return fmt::format("map<string, {}>", spell(type.element(), idl));
    case TypeKind::structure: break;
    default: return "i32";
  }
  std::string fields;
  int id = 1;
  for (const Field& field : type.fields())
    fields += fmt::format("{}: {} {}\n", id *= 3, spell(field.type, idl), field.name);
  std::string name = fmt::format("S{}", idl.size());
  idl += fmt::format("struct {} {{ {} }}\n", name, fields);
  return name;
}

TEST(ThriftProperties, AnyRowComesBackAndDamageIsNeverFatal) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    RandomValues random(seed);
    const Layout plain = wrapped(random.fields(3));
    const Layout layout = seed % 2 == 0 ? plain : compact(plain);
    std::string idl;
    spell(layout.root_type(), idl);
    const SchemaPtr parsed = schema(idl);
    const auto encoder = parsed->make_encoder(layout);
    const auto decoder = parsed->make_decoder(layout, {});
    Arena arena;
    const Value row = random.value(layout.root_type(), arena, /*null_items=*/false);
    Bytes bytes;
    const Verdict fault = encoder->encode(row.as_items(), bytes);
    ASSERT_FALSE(fault) << fault->message;
    Payload payload;
    payload.reset(*bytes);
    std::vector<Value> columns(layout.columns.size());
    const Verdict unread = decoder->decode(payload, columns, arena);
    ASSERT_FALSE(unread) << unread->message;
    EXPECT_TRUE(are_identical(row, Value::of_items(columns), layout.root_type()));
    for (int i = 0; i < 20; ++i)
      EXPECT_TRUE(utf8::is_valid(decode(*decoder, layout, random.mutated(*bytes))));
  }
}

}  // namespace
}  // namespace weir::formats::support
