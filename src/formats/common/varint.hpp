#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/buffer.hpp"

/// Integers in groups of seven bits, low group first, as Avro, Protobuf and compact Thrift have them.
namespace weir::formats::varint {

inline constexpr std::size_t max_bytes = 10;

/// Moves `at` past the number. Empty if it is cut short or does not fit in 64 bits.
[[gnu::always_inline]] inline std::optional<std::uint64_t> read(const char*& at, const char* end) {
  if (at != end && static_cast<signed char>(*at) >= 0) [[likely]]
    return static_cast<std::uint64_t>(*at++);
  std::uint64_t number = 0;
  for (unsigned shift = 0; at != end; shift += 7) {
    const auto byte = static_cast<std::uint64_t>(static_cast<unsigned char>(*at++));
    if (shift == 63 && byte > 1) break;
    number |= (byte & 0x7FU) << shift;
    if (byte < 0x80) return number;
  }
  return std::nullopt;
}

inline void append(Buffer& out, std::uint64_t number) {
  char* at = out.room(max_bytes);
  for (; number >= 0x80; number >>= 7U) *at++ = static_cast<char>(number | 0x80U);
  *at++ = static_cast<char>(number);
  out.end_at(at);
}

constexpr std::uint64_t to_zigzag(std::int64_t number) {
  return (static_cast<std::uint64_t>(number) << 1U) ^ static_cast<std::uint64_t>(number >> 63);
}

constexpr std::int64_t from_zigzag(std::uint64_t number) {
  return static_cast<std::int64_t>(number >> 1U) ^ -static_cast<std::int64_t>(number & 1U);
}

}  // namespace weir::formats::varint
