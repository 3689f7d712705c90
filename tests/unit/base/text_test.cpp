#include "base/text.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "base/arena.hpp"
#include "base/encoding.hpp"
#include "base/script.hpp"
#include "base/utf8.hpp"

namespace weir {
namespace {

using namespace std::string_literals;

TEST(Text, PrintableEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\x1b[2Jb\n"), R"(a\u001b[2Jb\n)");
  EXPECT_EQ(printable("\xC2\x9B and \xE2\x80\xAE and \xFF"), R"(\u009b and \u202e and \xff)");
  EXPECT_EQ(printable("Björk 東京"), "Björk 東京");
  EXPECT_EQ(printable("東京商事", 2), "東京...");
}

TEST(Text, SuggestsOnlyNearWords) {
  const std::vector<std::string> names = {"AMOUNT", "CURRENCY", "ID"};
  EXPECT_EQ(suggest("amuont", names), R"(did you mean "AMOUNT"?)");
  EXPECT_EQ(suggest("curency", names), R"(did you mean "CURRENCY"?)");
  EXPECT_EQ(suggest("customer", names), "");
  const std::vector<std::string> letters = {"A"};
  for (const char* word : {"J", "", "JK"}) EXPECT_EQ(suggest(word, letters), "");
  for (const char* word : {"a", "AA"}) EXPECT_EQ(suggest(word, letters), R"(did you mean "A"?)");
}

TEST(Text, Quantities) {
  EXPECT_EQ(with_commas(999), "999");
  EXPECT_EQ(with_commas(1234567), "1,234,567");
  EXPECT_EQ(count_of(1, "record"), "1 record");
  EXPECT_EQ(describe_bytes(16U << 20U), "16 MiB");
  EXPECT_EQ(describe_bytes(1536), "1.5 KiB");
}

TEST(Utf8, EveryCodePointRoundTrips) {
  for (char32_t code_point = 0; code_point <= 0x10FFFF; code_point += code_point < 0x1000 ? 1 : 61) {
    std::string text;
    utf8::append(text, code_point);
    const utf8::Decoded decoded = utf8::decode(text);
    ASSERT_EQ(decoded.valid, code_point < 0xD800 || code_point > 0xDFFF);
    if (decoded.valid) {
      ASSERT_TRUE(decoded.code_point == code_point && decoded.size == text.size());
    }
  }
}

TEST(Utf8, TheScalarDecoderAgreesWithSimdjson) {
  const std::string bytes = "a\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xED\xEF\xF0\xF4\xF5\xFF";
  std::mt19937 random(1);
  for (int round = 0; round < 50'000; ++round) {
    std::string text(1 + (random() % 4), ' ');
    for (char& byte : text) byte = bytes[random() % bytes.size()];
    ASSERT_EQ(utf8::valid_prefix(text) == text.size(), utf8::is_valid(text)) << printable(text);
  }
}

std::string converted(const std::string& bytes, std::size_t chunk) {
  const DetectedEncoding detected = detect_encoding(bytes);
  std::string out;
  std::string pending;
  for (std::size_t at = detected.mark_bytes; at < bytes.size(); at += chunk) {
    pending += bytes.substr(at, chunk);
    pending.erase(0, convert_to_utf8(detected.encoding, pending, at + chunk >= bytes.size(), out));
  }
  return out;
}

TEST(Encoding, WideTextReadsTheSameInAnyChunks) {
  for (const std::string& bytes : {
           "\xFF\xFE[\0\"\0\x3D\xD8\x00\xDE\"\0"s,
           "\0[\0\"\xD8\x3D\xDE\x00\0\""s,
           "\xFF\xFE\0\0[\0\0\0\"\0\0\0\x00\xF6\x01\0\"\0\0\0"s,
           "\0\0\0[\0\0\0\"\0\x01\xF6\x00\0\0\0\""s,
       }) {
    for (std::size_t chunk = 1; chunk <= bytes.size(); ++chunk) EXPECT_EQ(converted(bytes, chunk), "[\"😀\"");
  }
}

TEST(Encoding, StrayBytesAtTheStartDoNotMakeTextWide) {
  for (const std::string& start : {"\0\1\0\2"s, "\0a\0b"s, "\xFF\xFE bad"s, "\0\0\0\1\0\0\0\2"s}) {
    EXPECT_EQ(detect_encoding(start + "\n{\"a\":1}\n{\"a\":2}\n").encoding, Encoding::utf8);
  }
}

TEST(Encoding, BrokenUnitsNeverBecomeGoodText) {
  EXPECT_FALSE(utf8::is_valid(converted("\xFF\xFE\x3D\xD8x\0"s, 8)));
  EXPECT_FALSE(utf8::is_valid(converted("\xFF\xFEx\0y"s, 8)));
}

TEST(Arena, ReusesItsBlocksAndKeepsWhatItGaveOut) {
  Arena arena;
  const std::string_view first = arena.copy("first");
  const std::string large(200'000, 'x');
  for (int i = 0; i < 100; ++i) arena.bytes(5000);
  EXPECT_EQ(arena.copy(large), large);
  EXPECT_EQ(first, "first");
  arena.reset();
  EXPECT_EQ(arena.copy("again").data(), first.data());
}

TEST(Script, ErrorsShowLineColumnCaretAndHint) {
  const Script script{.name = "totals.sql", .text = "-- ü\r\n\tSELECT 'é', amuont FROM t;\r\n"};
  const auto begin = static_cast<std::uint32_t>(script.text.find("amuont"));
  EXPECT_EQ(render(script, ScriptError({.begin = begin, .end = begin + 6}, "no such column", "try another")),
            "error: no such column\n"
            "  totals.sql:2:14\n"
            "  2 |  SELECT 'é', amuont FROM t;\n"
            "    |              ^^^^^^\n"
            "  hint: try another\n");
}

TEST(Script, ALongLineIsShownAroundThePlace) {
  const Script script{.name = "s", .text = std::string(5000, 'a') + "!" + std::string(5000, 'b')};
  const std::string text = render(script, ScriptError({.begin = 5000, .end = 5001}, "here"));
  EXPECT_LT(text.size(), 500U);
  EXPECT_TRUE(text.contains("s:1:5001") && text.contains("a!b")) << text;
}

}  // namespace
}  // namespace weir
