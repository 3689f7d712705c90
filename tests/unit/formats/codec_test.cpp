#include "formats/serde/serde.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace weir::formats {
namespace {

using namespace std::string_literals;

Type of(TypeKind kind) { return Type(kind); }

Layout bare(Format format, Type type) {
  return {.format = format, .columns = {{.name = "V", .type = std::move(type)}}, .wrapped = false};
}

/// Decodes with one layout and encodes with another; or gives the fault.
std::string translate(const Layout& from, const Layout& to, std::string_view bytes) {
  Payload payload;
  payload.reset(bytes);
  Arena arena;
  std::vector<Value> columns(from.columns.size());
  if (const Verdict fault = make_decoder(from)->decode(payload, columns, arena)) {
    return std::string(name_of(fault->stage)) + ": " + fault->message;
  }
  const std::unique_ptr<Encoder> encoder = make_encoder(to);
  Bytes out;
  if (const Verdict fault = encoder->encode(columns, out)) return "encode: " + fault->message;
  return std::string(out.value_or("NULL"));
}

struct Case {
  Type type;
  std::string text;
  std::string expected;
};

TEST(JsonCodec, ReadsEachTypeAsKsqlDbDoes) {
  const Type point = Type::structure({{.name = "X", .type = of(TypeKind::integer)}});
  for (const auto& [type, text, expected] : std::vector<Case>{
           {of(TypeKind::boolean), "true", "true"},
           {of(TypeKind::integer), "null", "NULL"},
           {of(TypeKind::integer), R"("-12")", "-12"},
           {of(TypeKind::integer), "-7.9", "-7"},
           {of(TypeKind::integer), "1.5e2", "150"},
           {of(TypeKind::integer), "1e-999", "0"},
           {of(TypeKind::bigint), "9007199254740993", "9007199254740993"},
           {of(TypeKind::bigint), "9007199254740993.5", "9007199254740993"},
           {of(TypeKind::double_precision), "3", "3.0"},
           {of(TypeKind::double_precision), R"("NaN")", R"("NaN")"},
           {Type::decimal(30, 2), "1234567890123456789012345678.1", "1234567890123456789012345678.10"},
           {Type::decimal(4, 2), R"("0.10")", "0.10"},
           {of(TypeKind::string), "12.50", R"("12.50")"},
           {of(TypeKind::string), R"({"a": [1, "\n"]})", R"("{\"a\":[1,\"\\n\"]}")"},
           {of(TypeKind::bytes), R"("/wA=")", R"("/wA=")"},
           {of(TypeKind::date), R"("1970-01-11")", "10"},
           {of(TypeKind::date), R"("2026")", "2026"},
           {of(TypeKind::time), R"("00:00:01.5")", "1500"},
           {of(TypeKind::timestamp), R"("2026-01-01T01:00:00.123456+01:00")", "1767225600123"},
           {of(TypeKind::timestamp), "1767225600123", "1767225600123"},
           {Type::array(point), R"([{"x":1,"y":2},null,{}])", R"([{"X":1},null,{"X":null}])"},
           {Type::map(of(TypeKind::string), of(TypeKind::integer)), R"({"b":1,"a":2,"b":3})",
            R"({"a":2,"b":3})"},
       }) {
    EXPECT_EQ(translate(bare(Format::json, type), bare(Format::json, type), text), expected) << text;
  }
}

TEST(JsonCodec, RefusesWhatDoesNotFitInsteadOfBendingIt) {
  const Type lists = Type::map(of(TypeKind::string), Type::array(of(TypeKind::boolean)));
  for (const auto& [type, text, expected] : std::vector<Case>{
           {of(TypeKind::integer), "2147483648",
            "type: expected INT, a number from -2147483648 to 2147483647, found the number 2147483648"},
           {of(TypeKind::bigint), "1e30", "type: expected BIGINT"},
           {of(TypeKind::bigint), "true", "type: expected BIGINT"},
           {of(TypeKind::double_precision), "1e999", "type: expected DOUBLE"},
           {Type::decimal(4, 2), "1.005",
            "type: expected DECIMAL(4, 2), a number with at most 2 digits before the point and 2 after it"},
           {Type::decimal(4, 2), "100", "type: expected DECIMAL(4, 2)"},
           {of(TypeKind::bytes), R"("not base64!")", "type: expected BYTES"},
           {of(TypeKind::time), "86400000", "type: expected TIME"},
           {lists, R"({"a/b":[true,"yes"]})",
            R"(type: /a~1b/1: expected BOOLEAN, true or false, found the string "yes")"},
           {lists, "[]", "type: expected an object, found an array"},
           {lists, "{", "decode: invalid JSON at byte 1"},
       }) {
    const std::string result = translate(bare(Format::json, type), bare(Format::json, type), text);
    EXPECT_TRUE(result.starts_with(expected)) << text << " gave " << result;
  }
}

TEST(JsonCodec, AShortRecordCannotGrowWithoutBound) {
  std::vector<Field> fields(1000, {.type = of(TypeKind::integer)});
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i].name = std::string(200, 'F') + std::to_string(i);
  const Layout layout = bare(Format::json, Type::array(Type::structure(fields)));
  const auto of_empty_objects = [&](std::size_t count) {
    std::string text = "[{}";
    while (--count > 0) text += ",{}";
    return translate(layout, layout, text + "]");
  };
  EXPECT_EQ(of_empty_objects(100), "encode: the result is larger than the limit of 16 MiB");
  EXPECT_EQ(of_empty_objects(100'000),
            "decode: /8288: the record has more elements and fields than the limit of 8,388,608");
}

TEST(JsonCodec, MatchesNamesExactlyOrInUpperCase) {
  const Layout layout{.columns = {{.name = "unitId", .type = of(TypeKind::integer)},
                                  {.name = "unitID", .type = of(TypeKind::integer)},
                                  {.name = "ZONE", .type = of(TypeKind::string)}}};
  const auto read = [&](std::string_view text) { return translate(layout, layout, text); };
  EXPECT_EQ(read(R"({"unitId":5,"unitID":6,"Zone":"west"})"), R"({"unitId":5,"unitID":6,"ZONE":"west"})");
  EXPECT_EQ(read(R"({"unitId":7})"), R"({"unitId":7,"unitID":null,"ZONE":null})");
  EXPECT_EQ(read(R"({"UNITID":1,"ZONE":"exact","zone":"later"})"),
            R"({"unitId":null,"unitID":null,"ZONE":"exact"})");
  EXPECT_EQ(read(R"({"zone":"first","Z\u006fne":"last"})"), R"({"unitId":null,"unitID":null,"ZONE":"last"})");
}

TEST(JsonCodec, TellsNamesOfAnyLengthApartByAnyByte) {
  for (std::size_t length = 1; length < 24; ++length) {
    const Layout layout{.columns = {{.name = std::string(length, 'A'), .type = of(TypeKind::integer)}}};
    const auto is_read = [&](const std::string& name) {
      return translate(layout, layout, "{\"" + name + "\":1}").ends_with(":1}");
    };
    EXPECT_FALSE(is_read(std::string(length + 1, 'A')));
    for (std::size_t at = 0; at < length; ++at) {
      EXPECT_TRUE(is_read(std::string(length, 'A').replace(at, 1, "a")));
      EXPECT_FALSE(is_read(std::string(length, 'A').replace(at, 1, "B")));
    }
  }
}

TEST(KafkaCodec, UsesTheBytesOfKafkasSerializers) {
  for (const auto& [type, bytes, json] : std::vector<Case>{
           {of(TypeKind::integer), "\xFF\xFF\xFF\xFE", "-2"},
           {of(TypeKind::bigint), "\0\0\0\1\0\0\0\2"s, "4294967298"},
           {of(TypeKind::double_precision), "\x3F\xF8\0\0\0\0\0\0"s, "1.5"},
           {of(TypeKind::string), "ü", "\"ü\""},
           {of(TypeKind::string), "", "\"\""},
           {of(TypeKind::bytes), "\xFF\0"s, "\"/wA=\""},
       }) {
    EXPECT_EQ(translate(bare(Format::kafka, type), bare(Format::json, type), bytes), json);
    EXPECT_EQ(translate(bare(Format::json, type), bare(Format::kafka, type), json), bytes);
  }
}

TEST(KafkaCodec, NamesWhatItFoundInstead) {
  const Layout number = bare(Format::kafka, of(TypeKind::integer));
  const Layout text = bare(Format::kafka, of(TypeKind::string));
  EXPECT_EQ(translate(number, number, "42"), R"(decode: a KAFKA INT is 4 binary bytes, found 2 bytes: "42")");
  EXPECT_EQ(translate(text, text, "a\xFF"),
            R"(decode: a KAFKA STRING is UTF-8, and byte 1 of "a\xff" is not)");
}

}  // namespace
}  // namespace weir::formats
