#include "transport/files/avro_container.hpp"

#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "files/piece_source.hpp"

namespace weir::files {
namespace {

using namespace std::string_literals;
using Texts = std::vector<std::string>;

constexpr std::array codecs = {"null", "deflate", "snappy", "zstandard"};
constexpr std::string_view schema = R"("string")";

/// The header, and then each block.
Texts parts_of(std::string_view codec, const std::vector<Texts>& blocks, std::string_view with = schema) {
  AvroWriter writer(with, codec);
  Texts parts = {std::string(writer.header())};
  for (const Texts& rows : blocks) {
    for (const std::string& row : rows) writer.add(row);
    parts.emplace_back(writer.take_block());
  }
  return parts;
}

/// Each row as "number:bytes" or "number!damage", and the error that ended the file.
Texts read(const std::string& file, std::size_t piece = 7) {
  Texts rows;
  try {
    auto bytes = std::make_unique<Lookahead>(std::make_unique<PieceSource>(file, piece));
    while (bytes->held().size() < avro_magic.size() && bytes->extend()) {
    }
    const AvroContainer container = open_avro_container(std::move(bytes), "f");
    for (RowChunk chunk; container.rows->read(chunk);) {
      for (const Row& row : chunk.rows)
        rows.push_back(std::to_string(row.line) +
                       (row.flaw == Flaw::none ? ":"s.append(row.text) : "!" + chunk.damage));
    }
  } catch (const RunError& error) {
    rows.emplace_back(error.what());
  }
  return rows;
}

TEST(AvroContainer, ReadsWhatItWritesWithEveryCodec) {
  for (const char* codec : codecs) {
    const Texts parts = parts_of(codec, {{"\x02x", "\0"s}, {}, {"\x04yz"}});
    EXPECT_EQ(read(parts[0]), Texts());
    EXPECT_EQ(parts[2], "");
    for (const std::size_t piece : {1U, 1000U})
      EXPECT_EQ(read(parts[0] + parts[1] + parts[3], piece), (Texts{"1:\x02x", "2:\0"s, "3:\x04yz"}))
          << codec;

    const Texts large = parts_of(codec, {Texts(5000, "\x3C" + std::string(30, 'x'))});
    const Texts rows = read(large[0] + large[1], chunk_bytes);
    ASSERT_EQ(rows.size(), 5000) << codec;
    EXPECT_EQ(rows.back(), "5000:\x3C" + std::string(30, 'x'));

    const Texts nothing = parts_of(codec, {{"", ""}}, R"("null")");
    EXPECT_EQ(read(nothing[0] + nothing[1]), (Texts{"1:", "2:"})) << codec;
  }
}

TEST(AvroContainer, NoticesEveryCut) {
  const Texts parts = parts_of("deflate", {{"\x02x"}, {"\x02y"}});
  for (std::size_t size = avro_magic.size(); size < parts[0].size(); ++size)
    EXPECT_EQ(read(parts[0].substr(0, size)), Texts{"cannot read f: it is cut short in its Avro header"});
  for (std::size_t size = 1; size < parts[2].size(); ++size) {
    const Texts rows = read(parts[0] + parts[1] + parts[2].substr(0, size));
    ASSERT_EQ(rows.size(), 2) << size;
    EXPECT_TRUE(rows[1].starts_with("2!") && rows[1].ends_with("is cut short")) << rows[1];
  }
}

TEST(AvroContainer, ADamagedBlockCostsOnlyItsOwnRows) {
  for (const char* codec : codecs) {
    Texts parts = parts_of(codec, {{"\x02x", "\x02y"}, {"\x02z"}});
    parts[1][2] = '\x7F';
    const Texts rows = read(parts[0] + parts[1] + parts[2]);
    ASSERT_EQ(rows.size(), 2) << codec;
    EXPECT_TRUE(
        rows[0].starts_with("1!the Avro block at byte " + std::to_string(parts[0].size()) + ", of 2 rows,"))
        << rows[0];
    EXPECT_EQ(rows[1], "3:\x02z");
  }
  const Texts spare = parts_of("null", {{"\x02xy"}});
  EXPECT_TRUE(read(spare[0] + spare[1]).at(0).contains("does not hold that many whole values"));
}

TEST(AvroContainer, FailsWhereItCannotGoOn) {
  const Texts parts = parts_of("null", {{"\x02x"}});
  const std::string filler(20, 'x');
  std::string other_codec = parts[0];
  other_codec.replace(other_codec.find("null"), 4, "lzma");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {other_codec, R"(the Avro codec "lzma")"},
      {parts_of("null", {}, R"("strung")")[0], "its Avro schema is wrong"},
      {"Obj\x01\0"s + filler, "has no schema"},
      {"Obj\x01\x02\xFE\xFF\xFF\xFF\x0F" + filler, "larger than the limit of 16 MiB"},
      {parts[0] + "\x02\x04\x02x" + filler, "does not end with the file's marker"},
      {parts[0] + "\x02\xFE\xFF\xFF\xFF\x7F" + filler, "beyond the limits"},
      {parts[0] + "\xFE\xFF\xFF\xFF\x7F\x02" + filler, "beyond the limits"},
      {parts[0] + "\x01\x01" + filler, "claims -1 rows"},
      {parts[0] + std::string(20, '\xFF'), "framing is corrupt"},
  };
  for (const auto& [file, cause] : cases) EXPECT_TRUE(read(file).at(0).contains(cause)) << read(file).at(0);
}

TEST(AvroCodec, RefusesToUnpackBeyondTheLimit) {
  const auto codec = AvroCodec::create("zstandard");
  const std::string frame(codec->pack(std::string(limits::mib, '\0')));
  std::string frames;
  for (std::size_t i = 0; i <= max_avro_block_bytes / limits::mib; ++i) frames += frame;
  EXPECT_EQ(codec->unpack(frames).error_or(""), "unpacks to more than the limit of 128 MiB");
  EXPECT_TRUE(
      AvroCodec::create("snappy")->unpack("\xFF\xFF\xFF\x1Fxxxxx").error_or("").contains("length is wrong"));
}

}  // namespace
}  // namespace weir::files
