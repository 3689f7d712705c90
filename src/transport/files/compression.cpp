#include "transport/files/compression.hpp"

#define ZLIB_CONST
#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <new>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weir::files {
namespace {

/// zlib's way to ask for the largest window and a gzip wrapper.
constexpr int gzip_window_bits = MAX_WBITS + 16;
constexpr int gzip_memory_level = 8;

void aim(z_stream& stream, std::string_view bytes, std::span<char> room) {
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = static_cast<uInt>(room.size());
}

class Decompressor : public Filter {
 public:
  Decompressor(std::unique_ptr<Lookahead> compressed, std::string name, std::string_view format)
      : Filter(std::move(compressed)), name_(std::move(name)), format_(format) {}

  std::size_t read(std::span<char> room) final {
    while (may_hold_more_ || !input().held().empty() || input().extend()) {
      const Step made = step(input().held(), room);
      input().take(made.taken);
      if (made.taken > 0 || made.given > 0) complete_ = made.complete;
      may_hold_more_ = made.given == room.size() && !complete_;
      if (made.given > 0) return made.given;
    }
    if (!complete_ && !interrupted()) fail("is cut short");
    return 0;
  }

  [[nodiscard]] bool paused() final { return !may_hold_more_ && Filter::paused(); }

 protected:
  struct Step {
    std::size_t taken = 0;
    std::size_t given = 0;
    bool complete = false;  // the archive could end here
  };

  virtual Step step(std::string_view bytes, std::span<char> room) = 0;

  [[nodiscard]] bool complete() const { return complete_; }
  [[noreturn]] void fail(std::string_view problem) const {
    throw RunError(fmt::format("cannot read {}: its {} data {}", name_, format_, problem));
  }

 private:
  std::string name_;
  std::string_view format_;
  bool complete_ = false;
  bool may_hold_more_ = false;
};

class GzipDecompressor final : public Decompressor {
 public:
  GzipDecompressor(std::unique_ptr<Lookahead> compressed, std::string name)
      : Decompressor(std::move(compressed), std::move(name), "gzip") {
    if (inflateInit2(&stream_, gzip_window_bits) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecompressor() override { inflateEnd(&stream_); }

 private:
  Step step(std::string_view bytes, std::span<char> room) override {
    if (complete()) {
      // Block devices and tar pad an archive with zeros.
      const std::size_t padding = std::min(bytes.find_first_not_of('\0'), bytes.size());
      if (padding > 0) return {.taken = padding, .complete = true};
      if (!bytes.starts_with('\x1F')) fail("is followed by something that is not gzip");
      inflateReset(&stream_);
    }
    aim(stream_, bytes, room);
    const int result = inflate(&stream_, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      fail(fmt::format("is corrupt ({})", stream_.msg != nullptr ? stream_.msg : zError(result)));
    }
    return {.taken = bytes.size() - stream_.avail_in,
            .given = room.size() - stream_.avail_out,
            .complete = result == Z_STREAM_END};
  }

  z_stream stream_{};
};

class ZstdDecompressor final : public Decompressor {
 public:
  ZstdDecompressor(std::unique_ptr<Lookahead> compressed, std::string name)
      : Decompressor(std::move(compressed), std::move(name), "zstd") {
    if (context_ == nullptr) throw std::bad_alloc();
  }
  ~ZstdDecompressor() override { ZSTD_freeDCtx(context_); }

 private:
  Step step(std::string_view bytes, std::span<char> room) override {
    ZSTD_inBuffer in{.src = bytes.data(), .size = bytes.size()};
    ZSTD_outBuffer out{.dst = room.data(), .size = room.size()};
    const std::size_t result = ZSTD_decompressStream(context_, &out, &in);
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
      fail("needs a window over the limit of 128 MiB; unpack it with zstd -d --long=31");
    }
    if (ZSTD_isError(result) != 0) fail(fmt::format("is corrupt ({})", ZSTD_getErrorName(result)));
    return {.taken = in.pos, .given = out.pos, .complete = result == 0};
  }

  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

class GzipCompressor final : public Compressor {
 public:
  GzipCompressor() {
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, gzip_memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~GzipCompressor() override { deflateEnd(&stream_); }

  void compress(std::string_view bytes, Flush flush, std::string& out) override {
    constexpr std::array modes = {Z_NO_FLUSH, Z_SYNC_FLUSH, Z_FINISH};
    do {
      aim(stream_, bytes, room_);
      deflate(&stream_, modes[static_cast<std::size_t>(flush)]);  // fails only if misused
      bytes.remove_prefix(bytes.size() - stream_.avail_in);
      out.append(room_.data(), room_.size() - stream_.avail_out);
    } while (stream_.avail_out == 0);
  }

 private:
  z_stream stream_{};
  std::array<char, chunk_bytes> room_{};
};

class ZstdCompressor final : public Compressor {
 public:
  ZstdCompressor() {
    if (context_ == nullptr) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_, ZSTD_c_checksumFlag, 1);
  }
  ~ZstdCompressor() override { ZSTD_freeCCtx(context_); }

  void compress(std::string_view bytes, Flush flush, std::string& out) override {
    constexpr std::array modes = {ZSTD_e_continue, ZSTD_e_flush, ZSTD_e_end};
    ZSTD_inBuffer in{.src = bytes.data(), .size = bytes.size()};
    std::size_t left = 0;
    do {
      ZSTD_outBuffer made{.dst = room_.data(), .size = room_.size()};
      left = ZSTD_compressStream2(context_, &made, &in, modes[static_cast<std::size_t>(flush)]);
      if (ZSTD_isError(left) != 0) throw RunError(fmt::format("zstd failed: {}", ZSTD_getErrorName(left)));
      out.append(room_.data(), made.pos);
    } while (in.pos < in.size || (flush != Flush::none && left > 0));
  }

 private:
  ZSTD_CCtx* context_ = ZSTD_createCCtx();
  std::array<char, chunk_bytes> room_{};
};

}  // namespace

std::optional<Compression> compression_of_content(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return Compression::gzip;
  // The second is a skippable frame, which pzstd puts first.
  if (start.starts_with("\x28\xB5\x2F\xFD") || start.starts_with("P*M\x18")) return Compression::zstd;
  return std::nullopt;
}

std::optional<Compression> compression_of_name(const std::filesystem::path& path) {
  const std::string extension = to_lower(path.extension().string());
  if (extension == ".gz") return Compression::gzip;
  if (extension == ".zst") return Compression::zstd;
  return std::nullopt;
}

std::unique_ptr<ByteSource> decompress(Compression compression, std::unique_ptr<Lookahead> input,
                                       std::string name) {
  if (compression == Compression::gzip) {
    return std::make_unique<GzipDecompressor>(std::move(input), std::move(name));
  }
  return std::make_unique<ZstdDecompressor>(std::move(input), std::move(name));
}

std::unique_ptr<Compressor> Compressor::create(Compression compression) {
  if (compression == Compression::gzip) return std::make_unique<GzipCompressor>();
  return std::make_unique<ZstdCompressor>();
}

}  // namespace weir::files
