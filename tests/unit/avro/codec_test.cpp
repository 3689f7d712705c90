#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/utf8.hpp"
#include "formats/avro/avro.hpp"
#include "formats/binary_support.hpp"
#include "formats/random_values.hpp"

namespace weir::formats::support {
namespace {

SchemaPtr schema(const std::string& json) { return avro::parse({.text = json}); }
SchemaPtr record(const std::string& fields) {
  return schema(R"({"type":"record","name":"R","fields":[)" + fields + "]}");
}
std::string logical(std::string_view type, std::string_view name, std::string_view more = "") {
  return fmt::format(R"({{"type":"{}","logicalType":"{}"{}}})", type, name, more);
}

const std::string money = logical("bytes", "decimal", R"(,"precision":9,"scale":2)");
const std::string uuid = logical("fixed", "uuid", R"(,"name":"U","size":16)");
const std::string state = R"({"type":"enum","name":"State","symbols":["NEW","PAID"]})";
const std::string longs = R"({"type":"array","items":"long"})";
const std::string order = R"({"type":"record","name":"Order","namespace":"shop","fields":[
  {"name":"id","type":"long"}, {"name":"note","type":["null","string"],"default":null},
  {"name":"state","type":)" +
                          state + R"(},
  {"name":"lines","type":{"type":"array","items":{"type":"record","name":"Line","fields":[
    {"name":"sku","type":"string"},{"name":"price","type":"double"}]}}},
  {"name":"tags","type":{"type":"map","values":"boolean"}},
  {"name":"ref","type":["null","int","string","Line"]}, {"name":"next","type":["null","Order"]}]})";
const std::string events =
    R"([{"type":"record","name":"a.Sale","fields":[{"name":"id","type":"int"},{"name":"sum","type":"int"}]},
  {"type":"record","name":"a.Refund","fields":[{"name":"why","type":"string"},{"name":"id","type":"long"}]}])";

// These two, and the bytes of the first test, were written by fastavro.
const std::string plain_order = "0e0204686902020261000000000000f83f0002027801000404723100";
const std::string linked_order = "0e000000000602620000000000000040021000000000020a00";

struct Case {
  std::string schema;
  std::string hex;
  std::string text;
};

TEST(AvroCodec, ReadsAndWritesTheBytesOfAnotherLibrary) {
  for (const Case& each : std::vector<Case>{
           {R"("int")", "ffffffff0f", "-2147483648"},
           {R"("long")", "8280808080808020", "9007199254740993"},
           {R"("long")", "ffffffffffffffffff01", "-9223372036854775808"},
           {R"("float")", "cdcc8c3f", "1.100000023841858"},
           {R"("double")", "00000000000004c0", "-2.5"},
           {R"("string")", "0c68c3a96c6c6f", R"("héllo")"},
           {money, "04fb1e", "-12.50"},
           {money, "040080", "1.28"},
           {money, "0200", "0.00"},
           {logical("bytes", "decimal", R"(,"precision":76,"scale":4)"),
            "40e9e43358ee66ea4af89b4b54179ad686888a5a0e8e6af0000000000000000001",
            "-" + repeated("9", 72) + ".9999"},
           {logical("bytes", "decimal", R"(,"precision":30)"), "12010000000000000000",
            "18446744073709551616"},
           {logical("fixed", "decimal", R"(,"name":"M","size":12,"precision":20,"scale":3)"),
            "ffffffffffffffffffffffff", "-0.001"},
           {logical("int", "date"), "01", "-1"},
           {logical("int", "time-millis"), "b817", "1500"},
           {logical("long", "time-micros"), "b0f0badd8305", "86399999"},
           {logical("long", "timestamp-millis"), "f6a1d5edee66", "1767225600123"},
           {logical("long", "timestamp-micros"), "f08191e288d2a306", "1767225600123"},
           {logical("long", "local-timestamp-nanos"), "80d3f6d4be94b98631", "1767225600123"},
           {R"({"type":"array","items":["null","long"]})", "06020200020500", "[1,null,-3]"},
           {R"({"type":"map","values":"int"})", "0402610202620400", R"({"a":1,"b":2})"},
           {order, plain_order,
            R"({"id":7,"note":"hi","state":"PAID","lines":[{"sku":"a","price":1.5}],"tags":{"x":true},)"
            R"("ref":{"int":null,"string":"r1","Line":null}})"},
       }) {
    const SchemaPtr parsed = schema(each.schema);
    EXPECT_EQ(read(parsed, inferred(parsed), each.hex), each.text) << each.schema;
    EXPECT_EQ(write(parsed, inferred(parsed), each.text), each.hex) << each.schema;
  }
}

TEST(AvroDecoder, ReadsEachFormOrSaysWhatIsWrong) {
  for (const Case& each : std::vector<Case>{
           {logical("long", "timestamp-micros"), "808991e288d2a306", "1767225600123"},
           {logical("long", "local-timestamp-micros"), "01", "-1"},
           {uuid, "123e4567e89b12d3a456426614174000", R"("123e4567-e89b-12d3-a456-426614174000")"},
           {money, "18 ffffffffffffffffffff fb1e", "-12.50"},
           {longs, "03 04 0204  02 06  01 02 08  00", "[1,2,3,4]"},
           {R"({"type":"map","values":"int"})", "04 026102 026204 02 026106 00", R"({"b":2,"a":3})"},
           {R"(["string","null"])", "02", "null"},
           {R"(["null","int"])", "8200 02", "1"},
           {R"("int")", "", "decode: the data is cut short"},
           {R"("int")", "0202", "decode: the value ends with 1 byte left over"},
           {R"("int")", "8080808010", "decode: the number 2147483648 does not fit the 32 bits of its type"},
           {R"("long")", "ffffffffffffffffff02", "decode: a number has more than 64 bits"},
           {R"("boolean")", "02", "decode: a boolean is the byte 2, not 0 or 1"},
           {R"("string")", "01", "decode: a length is negative: -1"},
           {R"("bytes")", "feffffff0f 61",
            "decode: the data is cut short: a value of 2,147,483,647 bytes has only 1"},
           {R"(["null","int"])", "04", "decode: the union has no branch number 2"},
           {state, "01", R"(decode: the enum "State" has no symbol number -1)"},
           {longs, "80897a 00", "decode: the data is cut short: 1,000,000 items cannot lie in 1 byte"},
           {longs, "ffffffffffffffffff01", "decode: a count is negative: -9223372036854775808"},
           {longs, "01 7e 02 00", "decode: the data is cut short: a value of 63 bytes has only 2"},
           {money, "00", "decode: a decimal has no bytes"},
           {money, "08 7fffffff", "type: a decimal has more digits than its precision of 9"},
           {money, "42" + repeated("7f", 33), "type: a decimal has more digits than its precision of 9"},
           {logical("int", "time-millis"), "01", "type: -1 is not a time of day"},
           {order, "0e000002 0261 00", "decode: /lines/0/price: the data is cut short"},
           {R"("int")", to_hex(R"({"n":2})"),
            "decode: the value ends with 6 bytes left over; the bytes look like JSON, not Avro"},
           {R"("int")", "0000000015 02",
            "decode: the value ends with 5 bytes left over; if the bytes start with the id of a schema, "
            "their format is AVRO"},
       }) {
    const SchemaPtr parsed = schema(each.schema);
    EXPECT_EQ(read(parsed, inferred(parsed), each.hex), each.text) << each.schema << each.hex;
  }
}

TEST(AvroDecoder, FindsAByteThatIsNotUtf8Anywhere) {
  const SchemaPtr string = schema(R"("string")");
  for (const std::size_t size : {1, 2, 3, 4, 7, 8, 9, 16, 17, 63}) {
    for (std::size_t at = 0; at < size; ++at) {
      std::string bytes = static_cast<char>(2 * size) + std::string(size, 'a');
      bytes[1 + at] = '\xFF';
      EXPECT_TRUE(mentions(read(string, bare(text), to_hex(bytes)), "is not UTF-8"));
    }
  }
}

TEST(AvroDecoder, CoercesToTheColumn) {
  EXPECT_EQ(read(schema(R"("int")"), bare(text), "14"), R"("10")");
  EXPECT_EQ(read(schema(R"("float")"), bare(text), "cdcc8c3f"), R"("1.1")");
  EXPECT_EQ(read(schema(money), bare(Type::decimal(12, 3)), "04fb1e"), "-12.500");
  EXPECT_EQ(read(schema(money), bare(binary), "04fb1e"), R"("+x4=")");
  EXPECT_EQ(read(schema(logical("long", "timestamp-micros")), bare(bigint), "808991e288d2a306"),
            "1767225600123456");
  EXPECT_EQ(read(schema(R"("long")"), bare(timestamp), "14"), "10");
  EXPECT_EQ(read(schema(R"("long")"), bare(integer), "8080808010"),
            "type: expected INT, found the BIGINT 2147483648");
  EXPECT_EQ(read(schema(R"(["int","string","boolean"])"), bare(bigint), "02 0237"), "7");
  EXPECT_EQ(read(schema(R"(["int","string","boolean"])"), bare(bigint), "04 01"),
            "type: expected BIGINT, found an Avro boolean");
  EXPECT_EQ(read(schema(R"(["null","boolean"])"), bare(bigint), "00"), "null");
}

TEST(AvroDecoder, MatchesColumnsByNameAndPassesOverTheRest) {
  const Layout layout = wrapped({{"REF", Type::structure({{"LINE", Type::structure({{"SKU", text}})}})},
                                 {"ID", text},
                                 {"id", bigint},
                                 {"GONE", integer},
                                 {"NEXT", Type::structure({{"REF", integer}})}});
  EXPECT_EQ(read(schema(order), layout, linked_order),
            R"({"REF":{"LINE":{"SKU":"b"}},"ID":"7","id":7,"GONE":null,"NEXT":{"REF":5}})");
  const DecoderOptions only_id{.skipped = {true, true, false, true, true}};
  EXPECT_EQ(read(schema(order), layout, linked_order, only_id),
            R"({"REF":null,"ID":null,"id":7,"GONE":null,"NEXT":null})");
  for (const std::string& hex : {plain_order, linked_order}) {
    const auto scanner = avro::make_scanner(schema(order));
    EXPECT_EQ(scanner->measure(from_hex(hex + "0102")), hex.size() / 2);
    for (std::size_t size = 0; size < hex.size(); size += 2) {
      EXPECT_TRUE(mentions(read(schema(order), layout, hex.substr(0, size), only_id), "cut short"));
      EXPECT_EQ(scanner->measure(from_hex(hex.substr(0, size))), std::nullopt);
    }
  }
}

TEST(AvroDecoder, BoundsWhatShortDataCanStandFor) {
  const Layout none = wrapped({{"X", integer}});
  const SchemaPtr nulls = record(R"({"name":"a","type":{"type":"array","items":"null"}})");
  EXPECT_EQ(read(nulls, wrapped({{"A", Type::array(integer)}}), "04 00"), R"({"A":[null,null]})");
  EXPECT_TRUE(mentions(read(nulls, none, "feffffffffffffff7f 00"), "take no bytes than the limit"));
  EXPECT_TRUE(mentions(read(nulls, wrapped({{"A", Type::array(integer)}}), "80897a 00"),
                       "take no bytes than the limit"));
  const SchemaPtr list = record(R"({"name":"next","type":["null","R"]})");
  EXPECT_EQ(read(list, none, repeated("02", 100) + "00"), R"({"X":null})");
  EXPECT_TRUE(mentions(read(list, none, repeated("02", 5000) + "00"), "deeper than the limit"));
  EXPECT_TRUE(mentions(read(record(R"({"name":"self","type":"R"})"), none, ""), "deeper than the limit"));
}

std::string resolve(const SchemaPtr& writer, const SchemaPtr& reader, const std::string& hex) {
  Layout layout = inferred(reader);
  layout.schema = reader;
  return read(writer, layout, hex);
}

TEST(AvroResolution, FollowsAliasesDefaultsAndPromotions) {
  const SchemaPtr writer =
      record(R"({"name":"old","type":"int"},{"name":"gone","type":"string"},{"name":"raw","type":"bytes"})");
  EXPECT_EQ(
      resolve(
          writer,
          record(R"({"name":"raw","type":["null","string"]},{"name":"n","aliases":["old"],"type":"double"},
      {"name":"tier","type":["string","null"],"default":"basic"}, {"name":"maybe","type":["null","int"]},
      {"name":"at","type":{"type":"record","name":"P","fields":[{"name":"x","type":"float","default":1.5},
        {"name":"m","type":{"type":"map","values":"bytes"}}]},"default":{"m":{"k":"\u00ff"}}})"),
          "06 0261 0262"),
      R"({"raw":"b","n":3.0,"tier":"basic","maybe":null,"at":{"x":1.5,"m":{"k":"/w=="}}})");
  EXPECT_EQ(resolve(writer, record(R"({"name":"must","type":"int"})"), "06 0261 0262"),
            "type: /must: the data lacks this field, and the schema gives it no default");
  EXPECT_EQ(resolve(writer, record(R"({"name":"gone","type":"int"})"), "06 0261 0262"),
            "type: /gone: the data holds an Avro string, which does not resolve to the schema's int");
  EXPECT_EQ(resolve(schema(R"("int")"), schema(R"(["string","long"])"), "06"), R"({"string":null,"long":3})");
  EXPECT_EQ(resolve(schema(R"(["null","int"])"), schema(R"("long")"), "0206"), "3");
  EXPECT_TRUE(mentions(resolve(schema(R"(["null","int"])"), schema(R"("long")"), "00"), "does not resolve"));
  EXPECT_EQ(resolve(schema(logical("long", "timestamp-millis")), schema(logical("long", "timestamp-micros")),
                    "b817"),
            "1500");
}

TEST(AvroResolution, MapsSymbolsByName) {
  const std::string start = R"({"type":"enum","name":"State","symbols":["PAID","OTHER"])";
  EXPECT_EQ(resolve(schema(state), schema(start + "}"), "02"), R"("PAID")");
  EXPECT_EQ(resolve(schema(state), schema(start + R"(,"default":"OTHER"})"), "00"), R"("OTHER")");
  EXPECT_EQ(resolve(schema(state), schema(start + "}"), "00"),
            R"(type: the schema's enum has no symbol "NEW" and no default)");
}

TEST(AvroUnions, HoldSeveralTypesOfEvent) {
  const SchemaPtr all = schema(events);
  const Layout columns = wrapped({{"ID", bigint}, {"WHY", text}});
  EXPECT_EQ(read(all, columns, "00 02 04"), R"({"ID":1,"WHY":null})");
  EXPECT_EQ(read(all, columns, "02 0278 06"), R"({"ID":3,"WHY":"x"})");
  EXPECT_EQ(read(all, inferred(all), "00 02 04"), R"({"Sale":{"id":1,"sum":2},"Refund":null})");
  EXPECT_EQ(all->name_of(from_hex("02 0278 06")), "a.Refund");
  EXPECT_EQ(all->name_of(from_hex("04")), "");
  EXPECT_EQ(all->name_of(""), "");
  EXPECT_EQ(all->find("Loan"), nullptr);

  const SchemaPtr refund = all->find("Refund");
  ASSERT_NE(refund, nullptr);
  EXPECT_EQ(refund->full_name(), "a.Refund");
  EXPECT_EQ(resolve(all, refund, "02 0278 06"), R"({"why":"x","id":3})");
  EXPECT_TRUE(mentions(resolve(all, refund, "00 02 04"), R"(record "a.Sale", which does not resolve)"));
  EXPECT_EQ(write(refund, columns, R"({"ID":3,"WHY":"x"})"), "02027806");
  EXPECT_EQ(write(all, columns, R"({"ID":3,"WHY":"x"})"), "02027806");
}

TEST(AvroEncoder, WritesExactlyTheSchema) {
  const SchemaPtr account = record(
      R"({"name":"tier","type":["string","null"],"default":"basic"},{"name":"n","type":"int","default":1})");
  EXPECT_EQ(write(account, wrapped({{"TIER", text}}), R"({"tier":null})"), "0202");
  EXPECT_EQ(write(account, wrapped({{"N", bigint}}), R"({"n":2})"), "000a626173696304");
  EXPECT_EQ(write(account, wrapped({{"N", bigint}}), R"({"n":null})"), "000a626173696302");
  EXPECT_EQ(write(record(R"({"name":"n","type":"int"})"), wrapped({{"N", bigint}}), R"({"n":null})"),
            "encode: /n: the value is NULL, which the schema does not allow here");
  EXPECT_EQ(write(account, wrapped({{"N", bigint}}), R"({"n":3000000000})"),
            "encode: /n: expected INT, found the BIGINT 3000000000");
  EXPECT_EQ(write(account, wrapped({{"M", bigint}}), "{}"),
            R"(refused: column "M" has no place in the schema's Avro record "R")");
  EXPECT_EQ(write(account, wrapped({{"N", boolean}}), "{}"),
            R"(refused: column "N" is BOOLEAN, which cannot be written as the schema's Avro int)");
  EXPECT_TRUE(
      mentions(write(account, wrapped({{"N", bigint}, {"n", bigint}}), "{}"), "stand for the same field"));
  EXPECT_EQ(write(schema(order), wrapped({{"NOTE", text}}), "{}"),
            R"(refused: field "id" of the schema's Avro record "shop.Order" has no column and no default)");
  EXPECT_EQ(write(schema(state), bare(text), R"("LOST")"),
            R"(encode: "LOST" is not a symbol of enum "State")");
  EXPECT_EQ(write(schema(state), bare(text), "null"), "NULL");
  EXPECT_EQ(write(schema(uuid), bare(text), R"("123E4567-e89b-12d3-a456-426614174000")"),
            "123e4567e89b12d3a456426614174000");
  EXPECT_EQ(write(schema(uuid), bare(text), R"("123")"), R"(encode: "123" is not a UUID)");
  EXPECT_EQ(write(schema(uuid), bare(binary), R"("/w==")"), R"(encode: fixed "U" takes 16 bytes, not 1)");
  EXPECT_EQ(write(schema(money), bare(Type::decimal(9, 3)), "0.125"),
            "encode: expected DECIMAL(9, 2), found the DECIMAL(9, 3) 0.125");
  EXPECT_EQ(write(schema(R"("float")"), bare(real), "1e300"),
            "encode: 1.0E300 is too large for an Avro float");
  EXPECT_TRUE(mentions(write(schema(logical("long", "timestamp-nanos")), bare(timestamp), "99999999999999"),
                       "too far"));
}

TEST(AvroEncoder, WritesADefaultOfEachType) {
  for (const Case& each : std::vector<Case>{
           {R"("boolean")", "01", "true"},
           {R"("long")", "8280808080808020", "9007199254740993"},
           {R"("double")", "000000000000f07f", R"("Infinity")"},
           {money, "04fb1e", R"("\u00fb\u001e")"},
           {state, "02", R"("PAID")"},
           {longs, "04020400", "[1,2]"},
           {R"(["null","int"])", "0202", "1"},
       }) {
    const SchemaPtr parsed =
        record(fmt::format(R"({{"name":"f","type":{},"default":{}}})", each.schema, each.text));
    EXPECT_EQ(write(parsed, wrapped({}), "{}"), each.hex) << each.schema;
  }
}

TEST(AvroEncoder, PicksTheBranchOfAUnion) {
  const SchemaPtr any = schema(R"(["null","float",)" + state + R"(,"string","int","double"])");
  EXPECT_EQ(write(any, bare(integer), "1"), "0802");
  EXPECT_EQ(write(any, bare(bigint), "1"), "0802");
  EXPECT_EQ(write(any, bare(real), "-2.5"), "0a00000000000004c0");
  EXPECT_EQ(write(any, bare(text), R"("PAID")"), "0402");
  EXPECT_EQ(write(any, bare(text), R"("x")"), "060278");
  EXPECT_TRUE(mentions(write(any, bare(Type::array(text)), "[]"), "no branch of the schema's union fits"));
  EXPECT_TRUE(
      mentions(write(schema(R"(["int","string"])"), bare(bigint), "3000000000"), "encode: expected INT"));
  EXPECT_EQ(write(any, inferred(any), R"({"int":1})"), "0802");
  EXPECT_EQ(write(any, inferred(any), "{}"), "00");
  EXPECT_EQ(write(any, inferred(any), R"({"int":1,"string":""})"),
            R"(encode: a union holds one value, but both "string" and "int" are set)");
}

TEST(AvroEncoder, FillsInTheFieldsThatHaveNoSqlType) {
  const SchemaPtr tree = record(R"({"name":"n","type":"int"},{"name":"void","type":"null"},
      {"name":"kids","type":{"type":"array","items":"R"}},{"name":"up","type":["R","null"]})");
  EXPECT_EQ(write(tree, inferred(tree), R"({"n":1})"), "020002");
}

TEST(AvroProperties, AnyRowComesBackAndDamageIsNeverFatal) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    RandomValues random(seed);
    const Layout layout = wrapped(random.fields(3));
    const SchemaPtr made = avro::schema_for(layout);
    ASSERT_EQ(made->type().to_string(), layout.root_type().to_string());
    const auto encoder = made->make_encoder(layout);
    const auto decoder = made->make_decoder(layout, {});
    const auto scanner = avro::make_scanner(made);
    Arena arena;
    const Value row = random.value(layout.root_type(), arena);
    Bytes bytes;
    ASSERT_FALSE(encoder->encode(row.as_items(), bytes));
    Payload payload;
    payload.reset(*bytes);
    std::vector<Value> columns(layout.columns.size());
    ASSERT_FALSE(decoder->decode(payload, columns, arena));
    EXPECT_TRUE(are_identical(row, Value::of_items(columns), layout.root_type()));

    for (int i = 0; i < 20; ++i) {
      const std::string damaged = random.mutated(*bytes);
      const std::string result = decode(*decoder, layout, damaged);
      EXPECT_TRUE(utf8::is_valid(result));
      EXPECT_TRUE(!result.starts_with('{') || scanner->measure(damaged) == damaged.size());
    }
  }
}

}  // namespace
}  // namespace weir::formats::support
