#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "transport/files/byte_source.hpp"

namespace weir::files {

enum class Compression : std::uint8_t { gzip, zstd };

std::optional<Compression> compression_of_content(std::string_view start);
std::optional<Compression> compression_of_name(const std::filesystem::path& path);

/// Reads every member or frame. Throws RunError, with `name` in it, where they are cut short or corrupt.
std::unique_ptr<ByteSource> decompress(Compression compression, std::unique_ptr<Lookahead> input,
                                       std::string name);

/// How much of what was written a reader must be able to see.
enum class Flush : std::uint8_t { none, so_far, end };

class Compressor {
 public:
  static std::unique_ptr<Compressor> create(Compression compression);

  virtual ~Compressor() = default;

  /// Appends to `out`.
  virtual void compress(std::string_view bytes, Flush flush, std::string& out) = 0;
};

}  // namespace weir::files
