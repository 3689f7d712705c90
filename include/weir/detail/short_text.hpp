#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "weir/detail/api.hpp"

namespace WEIR_NAMESPACE::detail {

/// Text of up to 15 bytes, as most is, in two words with zeros after it. That takes no call, and from four
/// bytes on no branch on its size, which a processor could not predict.
class ShortText {
 public:
  static constexpr std::size_t most = 15;

  [[gnu::always_inline]] explicit ShortText(std::string_view text) {
    static_assert(std::endian::native == std::endian::little);
    if (text.size() < 4) {
      for (std::size_t at = 0; at < text.size(); ++at)
        words_[0] |= std::uint64_t{static_cast<unsigned char>(text[at])} << (8 * at);
      return;
    }
    const auto four_at = [&](std::size_t at) -> std::uint64_t {
      std::uint32_t bytes = 0;
      std::memcpy(&bytes, &text[at], sizeof bytes);
      return bytes;
    };
    const std::size_t last = text.size() - 4;
    const std::size_t step = std::min<std::size_t>(last, 4);
    words_[0] = four_at(0) | four_at(step) << (8 * step);
    // The last eight bytes, less those of the first word. One shift could not drop them all.
    const std::size_t half = 4 * (8 + step - last);
    words_[1] = (four_at(last - step) | four_at(last) << 32U) >> half >> half;
  }

  [[nodiscard]] bool is_ascii() const { return ((words_[0] | words_[1]) & 0x8080'8080'8080'8080) == 0; }

  /// Writes 16 bytes, a word at a time as they were made: to read both at once would stall the processor.
  void copy_to(char* out) const {
    std::memcpy(out, &words_.front(), 8);
    std::memcpy(out + 8, &words_.back(), 8);
  }

 private:
  std::array<std::uint64_t, 2> words_{};
};

}  // namespace WEIR_NAMESPACE::detail
