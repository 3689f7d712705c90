#include <gtest/gtest.h>

#include "base/error.hpp"
#include "files/piece_source.hpp"
#include "transport/files/compression.hpp"
#include "transport/files/record_line.hpp"
#include "transport/files/text_source.hpp"

namespace weir::files {
namespace {

using namespace std::string_literals;

/// The text, or "error: " and the message.
std::string text_of(const std::string& bytes, std::size_t piece, bool interrupted = false) {
  try {
    return read_all(*open_text(std::make_unique<PieceSource>(bytes, piece, interrupted), "f"));
  } catch (const RunError& error) {
    return "error: "s + error.what();
  }
}

std::string pack(Compression compression, std::string_view text, Flush flush = Flush::end) {
  std::string packed;
  Compressor::create(compression)->compress(text, flush, packed);
  return packed;
}

TEST(TextSource, GivesUtf8WithLineFeedsAtEveryBoundary) {
  const std::string utf16 =
      "\xFF\xFE"
      "a\0\r\0\x3D\xD8\x00\xDE\r\0"s;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", ""},
      {"\xEF\xBB\xBF"
       "a\r\nb",
       "a\r\nb"},
      {"a\rb\r\rc\r\nd\r", "a\nb\n\nc\nd\n"},
      {"a\rb\nc\n", "a\rb\nc\n"},
      {"a\nb\rc\rd\re", "a\nb\rc\rd\re"},
      {"a\r\r\nb\r\r\n", "a\r\r\nb\r\r\n"},
      {"caf\xE9\n", "caf\xE9\n"},
      {utf16, "a\n\xF0\x9F\x98\x80\n"},
      {"\0{\0}\0\n\0"s, "{}\n\xFF"},
      {"1\0\0\0\n\0\0\0"s, "1\n"},
      {"PAR1 is a word\nBZh9", "PAR1 is a word\nBZh9"},
      {pack(Compression::gzip, "a\n") + pack(Compression::gzip, "") + pack(Compression::gzip, "b") + "\0\0"s,
       "a\nb"},
      {pack(Compression::zstd, "a\n") + pack(Compression::zstd, "b"), "a\nb"},
      {pack(Compression::gzip, pack(Compression::zstd, utf16)), "a\n\xF0\x9F\x98\x80\n"},
      {pack(Compression::gzip, "a") + "more",
       "error: cannot read f: its gzip data is followed by something that is not gzip"},
      {pack(Compression::gzip, "PAR1\x15\x04"), "error: cannot read f: it is a Parquet file, not text"},
  };
  for (const auto& [bytes, text] : cases) {
    for (std::size_t piece = 1; piece <= bytes.size() + 1; ++piece) {
      ASSERT_EQ(text_of(bytes, piece), text) << "in pieces of " << piece;
    }
  }
}

TEST(TextSource, NoticesEveryCutAndAChangedByteInAnArchive) {
  for (const Compression compression : {Compression::gzip, Compression::zstd}) {
    std::string packed = pack(compression, "one\ntwo\nthree\n");
    for (std::size_t size = 4; size < packed.size(); ++size) {
      EXPECT_TRUE(text_of(packed.substr(0, size), 3).ends_with("data is cut short")) << size;
    }
    packed[packed.size() - 6] ^= 1;
    EXPECT_TRUE(text_of(packed, 3).contains("data is corrupt"));
  }
}

TEST(TextSource, UnpacksMoreThanAChunkAndAllThatWasFlushedBeforeAStop) {
  std::string text;
  for (unsigned i = 0; text.size() < 5 * chunk_bytes; ++i) text += std::to_string(i * i * 2654435761U) + '\n';
  for (const Compression compression : {Compression::gzip, Compression::zstd}) {
    EXPECT_TRUE(text_of(pack(compression, text), chunk_bytes) == text);
    EXPECT_TRUE(text_of(pack(compression, text, Flush::so_far), 1000, true) == text);
  }
}

TEST(TextSource, RefusesEndlessLayers) {
  std::string bytes = "a";
  for (std::size_t i = 0; i < max_archive_layers; ++i) bytes = pack(Compression::gzip, bytes);
  EXPECT_EQ(text_of(bytes, 9), "a");
  EXPECT_TRUE(text_of(pack(Compression::gzip, bytes), 9).contains("more than 4 times"));
}

TEST(RecordLine, ReadsEveryField) {
  json::Parser parser;
  RowForms forms;
  Arena arena;
  const auto line = parse_record_line(R"({"topic":"t","partition":2,"offset":7,"tstype":"create","ts":-1,)"
                                      R"("headers_base64":["a","/w==","a",null],"key":"","payload":"\"\n"})",
                                      parser, forms, arena);
  const auto bare =
      parse_record_line(R"({"topic":"u","key_base64":"/w","headers":{"h":"\t"}})", parser, forms, arena);
  ASSERT_TRUE(line && bare);
  EXPECT_EQ(line->record.topic, "t");
  EXPECT_EQ(line->record.partition, 2);
  EXPECT_EQ(line->offset, 7);
  EXPECT_EQ(line->record.timestamp, -1);
  EXPECT_EQ(line->record.key, "");
  EXPECT_EQ(line->record.value, "\"\n");
  ASSERT_EQ(line->record.headers.size(), 2);
  EXPECT_EQ(line->record.headers[0].value, "\xFF");
  EXPECT_EQ(line->record.headers[1].name, "a");
  EXPECT_EQ(line->record.headers[1].value, std::nullopt);

  EXPECT_EQ(bare->offset, std::nullopt);
  EXPECT_EQ(bare->record.key, "\xFF");
  EXPECT_EQ(bare->record.value, std::nullopt);
  ASSERT_EQ(bare->record.headers.size(), 1);
  EXPECT_EQ(bare->record.headers[0].value, "\t");
}

std::string letter_with(const std::string& form) {
  return R"({"stage":"type","topic":"t","payload":"1;2","file":"f","line":3,"row_form":)" + form + "}";
}

TEST(RecordLine, KeepsOneOfEachRowFormUpToTheLimit) {
  json::Parser parser;
  RowForms forms;
  Arena arena;
  const auto read = [&](const std::string& form) {
    return parse_record_line(letter_with(form), parser, forms, arena);
  };
  const auto csv = [](std::size_t n) {
    return R"({"kind":"csv","delimiter":";","header":["a",")" + std::to_string(n) + "\"]}";
  };
  const RowForm* first = read(csv(0)).value().record.form;
  EXPECT_TRUE(*first == (RowForm{.delimiter = ';', .header = {"a", "0"}}));
  EXPECT_EQ(read(R"({"kind":"avro","schema":"\"long\""})").value().record.form->schema, R"("long")");
  for (std::size_t n = 2; n < max_replayed_forms; ++n) ASSERT_TRUE(read(csv(n)));
  EXPECT_TRUE(read(csv(1)).error_or("").contains("the limit of 1,000"));
  EXPECT_EQ(read(csv(0)).value().record.form, first);
}

TEST(RecordLine, SaysWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"topic":)", "invalid JSON at byte 9"},
      {"[]", "expected an object, found an array"},
      {"{}", R"(it has no "topic")"},
      {R"({"topic":1})", R"("topic" must hold a string, not the number 1)"},
      {R"({"topic":"t","partition":-1})", R"("partition" must hold a whole number from 0)"},
      {R"({"topic":"t","partition":2147483648})", R"("partition" must hold a whole number from 0)"},
      {R"({"topic":"t","ts":"7"})", R"("ts" must hold a whole number)"},
      {R"({"topic":"t","payload":{}})", R"("payload" must hold a string or null, not an object)"},
      {R"({"topic":"t","key_base64":"?"})", R"("key_base64" must hold Base64)"},
      {R"({"topic":"t","key":"","key_base64":""})", R"(it has both "key" and "key_base64")"},
      {R"({"topic":"t","headers":["a"]})", R"("headers" must hold names and values in turn)"},
      {R"({"topic":"t","headers":[null,"a"]})", R"("headers" must hold a string for each name)"},
      {letter_with("1"), R"("row_form" must hold an object)"},
      {letter_with(R"({"kind":"csv","delimiter":"\""})"), R"("row_form" needs a "delimiter")"},
      {letter_with(R"({"kind":"csv","delimiter":",","header":[1]})"), R"("row_form" needs a "header")"},
      {letter_with(R"({"kind":"avro","schema":"{"})"), R"(the schema in "row_form" is wrong)"},
      {R"({"topic":"t","replayable":"no"})", R"("replayable" must hold true or false)"},
  };
  json::Parser parser;
  RowForms forms;
  Arena arena;
  for (const auto& [text, problem] : cases) {
    const auto line = parse_record_line(text, parser, forms, arena);
    ASSERT_FALSE(line) << text;
    EXPECT_TRUE(line.error().starts_with(problem)) << line.error();
  }
}

}  // namespace
}  // namespace weir::files
