#pragma once

#include <emmintrin.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "base/short_bytes.hpp"

namespace weir::json {

/// Sixteen bytes that are looked at together, with instructions that every x86-64 has. Each answer has a bit
/// for each byte, the first in the lowest.
class Block {
 public:
  static constexpr std::size_t size = 16;
  static constexpr unsigned all = 0xFFFF;

  /// All sixteen must be readable.
  explicit Block(const char* bytes) { std::memcpy(&bytes_, bytes, size); }
  /// It has each of them at least once. There is one at least.
  explicit Block(ShortBytes bytes)
      : bytes_(
            _mm_set_epi64x(static_cast<std::int64_t>(bytes.last), static_cast<std::int64_t>(bytes.first))) {}

  [[nodiscard]] unsigned same_as(Block other) const { return bits(_mm_cmpeq_epi8(bytes_, other.bytes_)); }
  [[nodiscard]] unsigned digits() const { return bits(_mm_and_si128(above('0' - 1), below('9' + 1))); }
  [[nodiscard]] unsigned beyond_ascii() const { return bits(bytes_); }
  /// Quotes, backslashes, control characters, and all that is not ASCII.
  [[nodiscard]] unsigned not_plain() const {
    return bits(_mm_or_si128(_mm_or_si128(equal_to('"'), equal_to('\\')), below(' ')));
  }
  /// Those that a string cannot hold as they are.
  [[nodiscard]] unsigned needing_escapes() const { return not_plain() & ~beyond_ascii(); }

 private:
  static unsigned bits(__m128i answers) { return static_cast<unsigned>(_mm_movemask_epi8(answers)); }
  // Bytes compare as signed.
  [[nodiscard]] __m128i equal_to(char byte) const { return _mm_cmpeq_epi8(bytes_, _mm_set1_epi8(byte)); }
  [[nodiscard]] __m128i below(char byte) const { return _mm_cmplt_epi8(bytes_, _mm_set1_epi8(byte)); }
  [[nodiscard]] __m128i above(char byte) const { return _mm_cmpgt_epi8(bytes_, _mm_set1_epi8(byte)); }

  __m128i bytes_{};
};

}  // namespace weir::json
