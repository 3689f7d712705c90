#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/buffer.hpp"

namespace weir {

/// Up to sixteen bytes as two words, which may overlap. Most keys, names and states are that short, and to
/// call memcpy or memcmp for one takes longer than the work.
struct ShortBytes {
  static constexpr std::size_t max_size = 16;

  /// Between them the words hold each of the bytes, and no others unless there are none.
  [[gnu::always_inline]] explicit ShortBytes(std::string_view bytes) {
    const char* start = bytes.begin();
    if (bytes.size() >= 8) {
      std::memcpy(&first, start, 8);
      std::memcpy(&last, bytes.end() - 8, 8);
    } else if (bytes.size() >= 4) {
      first = load<std::uint32_t>(start) * 0x1'0000'0001;
      last = load<std::uint32_t>(bytes.end() - 4) * 0x1'0000'0001;
    } else if (!bytes.empty()) {
      first = (load<std::uint8_t>(start) | load<std::uint8_t>(start + (bytes.size() / 2)) << 8U) *
              0x1'0001'0001'0001;
      last = load<std::uint8_t>(bytes.end() - 1) * 0x0101'0101'0101'0101;
    }
  }

  /// `size` is that of the bytes it was made from.
  [[gnu::always_inline]] void copy_to(char* out, std::size_t size) const {
    if (size >= 8) {
      std::memcpy(out, &first, 8);
      std::memcpy(out + size - 8, &last, 8);
    } else if (size >= 4) {
      std::memcpy(out, &first, 4);
      std::memcpy(out + size - 4, &last, 4);
    } else if (size > 0) {
      out[0] = static_cast<char>(first);
      out[size / 2] = static_cast<char>(first >> 8U);
      out[size - 1] = static_cast<char>(last);
    }
  }

  bool operator==(const ShortBytes&) const = default;

  std::uint64_t first = 0;
  std::uint64_t last = 0;

 private:
  template <class Word>
  static std::uint64_t load(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }
};

// These take any bytes, and are quick for short ones.

[[gnu::always_inline]] inline bool are_same(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a.size() <= ShortBytes::max_size ? ShortBytes(a) == ShortBytes(b) : a == b);
}

/// Gives the end of the copy, which may overlap the bytes.
[[gnu::always_inline]] inline char* copy_bytes(std::string_view bytes, char* out) {
  if (bytes.size() <= ShortBytes::max_size) {
    ShortBytes(bytes).copy_to(out, bytes.size());
  } else {
    std::memmove(out, bytes.begin(), bytes.size());
  }
  return out + bytes.size();
}

[[gnu::always_inline]] inline void append_bytes(Buffer& out, std::string_view bytes) {
  out.end_at(copy_bytes(bytes, out.room(bytes.size())));
}

}  // namespace weir
