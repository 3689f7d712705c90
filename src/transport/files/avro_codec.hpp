#pragma once

#include <cstddef>
#include <expected>
#include <memory>
#include <string>
#include <string_view>

#include "base/limits.hpp"

namespace weir::files {

/// One block of an Avro container, packed or unpacked. Writers aim for 16 to 64 KiB.
inline constexpr std::size_t max_avro_block_bytes = 128 * limits::mib;

/// Compresses the blocks of an Avro container. Results last until the next call, and may be the argument.
class AvroCodec {
 public:
  /// By the name in a container's header. Null for any but null, deflate, snappy and zstandard.
  static std::unique_ptr<AvroCodec> create(std::string_view name);

  AvroCodec() = default;
  AvroCodec(const AvroCodec&) = delete;
  AvroCodec& operator=(const AvroCodec&) = delete;
  AvroCodec(AvroCodec&&) = delete;
  AvroCodec& operator=(AvroCodec&&) = delete;
  virtual ~AvroCodec() = default;

  [[nodiscard]] virtual std::string_view pack(std::string_view bytes) = 0;
  /// The error completes "the block ...".
  [[nodiscard]] virtual std::expected<std::string_view, std::string> unpack(std::string_view bytes) = 0;
};

}  // namespace weir::files
