#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace weir::utf8 {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
inline constexpr char32_t replacement_character = 0xFFFD;

constexpr bool is_high_surrogate(char32_t unit) { return unit >= 0xD800 && unit <= 0xDBFF; }
constexpr bool is_low_surrogate(char32_t unit) { return unit >= 0xDC00 && unit <= 0xDFFF; }
constexpr char32_t join_surrogates(char32_t high, char32_t low) {
  return 0x10000 + ((high - 0xD800) << 10U) + (low - 0xDC00);
}

struct Decoded {
  char32_t code_point = replacement_character;
  std::size_t size = 1;
  bool valid = false;
};

/// The first character of non-empty text. A byte that starts none is taken alone, as not valid.
Decoded decode(std::string_view text);

/// Writes one to four bytes and returns their end.
char* encode(char32_t code_point, char* out);
void append(std::string& out, char32_t code_point);

bool is_valid(std::string_view text);

/// The length of the longest prefix that is UTF-8.
std::size_t valid_prefix(std::string_view text);

/// The code points in valid text.
std::size_t length(std::string_view text);

}  // namespace weir::utf8
