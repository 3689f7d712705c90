#include "base/utf8.hpp"

#include <simdjson.h>

#include <algorithm>
#include <array>

namespace weir::utf8 {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

}  // namespace

Decoded decode(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {.code_point = lead, .size = 1, .valid = true};
  if (lead < 0xC2 || lead > 0xF4) return {};

  const std::size_t size = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  if (text.size() < size) return {};
  char32_t code_point = lead & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!is_continuation(byte)) return {};
    code_point = (code_point << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }

  constexpr std::array<char32_t, 5> smallest_of_size = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = is_high_surrogate(code_point) || is_low_surrogate(code_point);
  if (code_point < smallest_of_size[size] || code_point > 0x10FFFF || surrogate) return {};
  return {.code_point = code_point, .size = size, .valid = true};
}

char* encode(char32_t code_point, char* out) {
  if (code_point < 0x80) {
    *out++ = static_cast<char>(code_point);
    return out;
  }
  unsigned following = 1 + (code_point >= 0x800 ? 1 : 0) + (code_point >= 0x10000 ? 1 : 0);
  *out++ = static_cast<char>((0xFF80U >> following) | (code_point >> (6 * following)));
  while (following-- > 0) *out++ = static_cast<char>(0x80U | ((code_point >> (6 * following)) & 0x3FU));
  return out;
}

void append(std::string& out, char32_t code_point) {
  std::array<char, 4> bytes{};
  out.append(bytes.data(), encode(code_point, bytes.data()));
}

bool is_valid(std::string_view text) {
  return text.empty() || simdjson::validate_utf8(text.data(), text.size());
}

std::size_t valid_prefix(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size()) {
    const Decoded next = decode(text.substr(size));
    if (!next.valid) break;
    size += next.size;
  }
  return size;
}

std::size_t length(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

}  // namespace weir::utf8
