#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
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

  /// Nothing unless the string holds its text within itself.
  [[gnu::always_inline]] static std::optional<ShortText> within(const std::string& text) {
    if (!is_within(text)) return std::nullopt;
    // All 16 bytes are the string's, but those after its text hold anything and are masked.
    static constexpr std::array<std::uint64_t, 4> ones_then_zeros{~std::uint64_t{0}, ~std::uint64_t{0}};
    ShortText words;
    for (std::size_t i = 0; i < 2; ++i) {
      words.words_[i] =
          word_at(text.data(), 8 * i) & word_at(ones_then_zeros.data(), 16 - text.size() + 8 * i);
    }
    return words;
  }

  /// `text` must be short. std::string's own assign() would store its terminator at a place that the compiler
  /// cannot know, which then keeps every member of the struct around it, used or not.
  [[gnu::always_inline]] static void assign(std::string& member, std::string_view text) {
    if (!is_within(member)) {
      member.assign(text.data(), text.size());
      return;
    }
    char* object = reinterpret_cast<char*>(&member);
    const std::size_t size = text.size();
    std::memcpy(object + size_offset, &size, sizeof size);
    ShortText(text).copy_to(object + text_offset);
  }

  [[nodiscard]] bool is_ascii() const { return ((words_[0] | words_[1]) & 0x8080'8080'8080'8080) == 0; }

  /// Writes 16 bytes, a word at a time as they were made: to read both at once would stall the processor.
  void copy_to(char* out) const {
    std::memcpy(out, &words_.front(), 8);
    std::memcpy(out + 8, &words_.back(), 8);
  }

 private:
  // libstdc++'s ABI fixes a string as a pointer, a size, and 16 bytes that hold the text if it is short.
  static constexpr std::size_t size_offset = 8;
  static constexpr std::size_t text_offset = 16;

  /// Never so with another standard library.
  [[gnu::always_inline]] static bool is_within([[maybe_unused]] const std::string& text) {
#if defined(__GLIBCXX__) && _GLIBCXX_USE_CXX11_ABI
    static_assert(sizeof(std::string) == text_offset + most + 1);
    return text.data() == reinterpret_cast<const char*>(&text) + text_offset;
#else
    return false;
#endif
  }

  [[gnu::always_inline]] static std::uint64_t word_at(const void* bytes, std::size_t offset) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(bytes) + offset, sizeof word);
    return word;
  }

  ShortText() = default;

  std::array<std::uint64_t, 2> words_{};
};

}  // namespace WEIR_NAMESPACE::detail
