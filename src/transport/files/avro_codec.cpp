#include "transport/files/avro_codec.hpp"

#define ZLIB_CONST
#include <fmt/format.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <span>

#include "base/buffer.hpp"
#include "base/byte_order.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "transport/files/byte_source.hpp"

namespace weir::files {
namespace {

using Unpacked = std::expected<std::string_view, std::string>;

Unpacked too_large() {
  return std::unexpected("unpacks to more than the limit of " + describe_bytes(max_avro_block_bytes));
}

Unpacked corrupt(std::string_view codec, std::string_view cause) {
  return std::unexpected(fmt::format("has corrupt {} data ({})", codec, cause));
}

class NullCodec final : public AvroCodec {
 public:
  std::string_view pack(std::string_view bytes) override { return bytes; }
  Unpacked unpack(std::string_view bytes) override { return bytes; }
};

/// RFC 1951 alone, with no header or checksum.
class DeflateCodec final : public AvroCodec {
 public:
  ~DeflateCodec() override {
    inflateEnd(&reading_);
    deflateEnd(&writing_);
  }

  std::string_view pack(std::string_view bytes) override {
    constexpr int memory_level = 8;
    if (deflateReset(&writing_) != Z_OK &&
        deflateInit2(&writing_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
    start(writing_, bytes);
    while (step(writing_, deflate, Z_FINISH) == Z_OK) {
    }
    return out_.view();
  }

  Unpacked unpack(std::string_view bytes) override {
    if (inflateReset(&reading_) != Z_OK && inflateInit2(&reading_, -MAX_WBITS) != Z_OK)
      throw std::bad_alloc();
    start(reading_, bytes);
    int result = Z_OK;
    while (result == Z_OK) {
      result = step(reading_, inflate, Z_NO_FLUSH);
      if (out_.view().size() > max_avro_block_bytes) return too_large();
    }
    // Python's writers leave part of a checksum after the end, so what follows is not looked at.
    if (result == Z_STREAM_END) return out_.view();
    return corrupt("deflate", reading_.msg != nullptr ? reading_.msg : "it is cut short");
  }

 private:
  void start(z_stream& stream, std::string_view bytes) {
    out_.clear();
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
  }

  int step(z_stream& stream, int (*action)(z_stream*, int), int flush) {
    stream.next_out = reinterpret_cast<Bytef*>(out_.room(chunk_bytes));
    stream.avail_out = chunk_bytes;
    const int result = action(&stream, flush);
    out_.end_at(reinterpret_cast<const char*>(stream.next_out));
    return result;
  }

  // Each is set up when it is first used.
  z_stream reading_{};
  z_stream writing_{};
  Buffer out_;
};

/// Followed by the CRC-32 of the unpacked bytes.
class SnappyCodec final : public AvroCodec {
 public:
  std::string_view pack(std::string_view bytes) override {
    out_.clear();
    char* const room = out_.room(snappy::MaxCompressedLength(bytes.size()));
    std::size_t size = 0;
    snappy::RawCompress(bytes.data(), bytes.size(), room, &size);
    out_.end_at(room + size);
    append_big_endian(out_, checksum(bytes));
    return out_.view();
  }

  Unpacked unpack(std::string_view bytes) override {
    const std::string_view packed =
        bytes.substr(0, bytes.size() - std::min(bytes.size(), sizeof(std::uint32_t)));
    std::size_t size = 0;
    // No element of three bytes stands for more than 64, so a false length is found before it is allocated.
    constexpr std::size_t best_ratio = 22;
    if (!snappy::GetUncompressedLength(packed.data(), packed.size(), &size) ||
        size > best_ratio * packed.size())
      return corrupt("snappy", "its length is wrong");
    if (size > max_avro_block_bytes) return too_large();
    out_.clear();
    char* const room = out_.room(size);
    if (!snappy::RawUncompress(packed.data(), packed.size(), room))
      return corrupt("snappy", "it does not unpack");
    out_.end_at(room + size);
    if (checksum(out_.view()) != load_big_endian<std::uint32_t>(packed.end()))
      return corrupt("snappy", "its checksum is wrong");
    return out_.view();
  }

 private:
  static std::uint32_t checksum(std::string_view bytes) {
    return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
  }

  Buffer out_;
};

class ZstandardCodec final : public AvroCodec {
 public:
  ~ZstandardCodec() override {
    ZSTD_freeCCtx(writing_);
    ZSTD_freeDCtx(reading_);
  }

  std::string_view pack(std::string_view bytes) override {
    if (writing_ == nullptr) writing_ = ZSTD_createCCtx();
    if (writing_ == nullptr) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(writing_, ZSTD_c_checksumFlag, 1);
    out_.clear();
    const std::size_t bound = ZSTD_compressBound(bytes.size());
    char* const room = out_.room(bound);
    const std::size_t size = ZSTD_compress2(writing_, room, bound, bytes.data(), bytes.size());
    if (ZSTD_isError(size) != 0) throw RunError(fmt::format("zstd failed: {}", ZSTD_getErrorName(size)));
    out_.end_at(room + size);
    return out_.view();
  }

  Unpacked unpack(std::string_view bytes) override {
    if (reading_ == nullptr) reading_ = ZSTD_createDCtx();
    if (reading_ == nullptr) throw std::bad_alloc();
    ZSTD_DCtx_reset(reading_, ZSTD_reset_session_only);
    out_.clear();
    for (ZSTD_inBuffer in{.src = bytes.data(), .size = bytes.size()};;) {
      char* const room = out_.room(chunk_bytes);
      ZSTD_outBuffer made{.dst = room, .size = chunk_bytes};
      const std::size_t result = ZSTD_decompressStream(reading_, &made, &in);
      if (ZSTD_isError(result) != 0) return corrupt("zstandard", ZSTD_getErrorName(result));
      out_.end_at(room + made.pos);
      if (out_.view().size() > max_avro_block_bytes) return too_large();
      if (in.pos < in.size) continue;
      if (result == 0) return out_.view();
      if (made.pos < made.size) return corrupt("zstandard", "it is cut short");
    }
  }

 private:
  ZSTD_CCtx* writing_ = nullptr;
  ZSTD_DCtx* reading_ = nullptr;
  Buffer out_;
};

}  // namespace

std::unique_ptr<AvroCodec> AvroCodec::create(std::string_view name) {
  if (name == "null") return std::make_unique<NullCodec>();
  if (name == "deflate") return std::make_unique<DeflateCodec>();
  if (name == "snappy") return std::make_unique<SnappyCodec>();
  if (name == "zstandard") return std::make_unique<ZstandardCodec>();
  return nullptr;
}

}  // namespace weir::files
