#include "base/base64.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/text.hpp"

namespace weir::base64 {
namespace {

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::uint8_t not_a_digit = 64;

constexpr std::array<std::uint8_t, 256> digit_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(not_a_digit);
  for (std::size_t i = 0; i < alphabet.size(); ++i)
    values[static_cast<unsigned char>(alphabet[i])] = static_cast<std::uint8_t>(i);
  return values;
}();

std::size_t encoded_size(std::string_view bytes) { return (bytes.size() + 2) / 3 * 4; }
std::size_t most_decoded_size(std::string_view text) { return (text.size() / 4 * 3) + 2; }

char* encode_into(std::string_view bytes, char* out) {
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    std::uint32_t group = 0;
    for (std::size_t i = 0; i < 3; ++i)
      group = (group << 8U) | (i < count ? static_cast<unsigned char>(bytes[at + i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i) *out++ = i <= count ? alphabet[(group >> (18 - (6 * i))) & 63U] : '=';
  }
  return out;
}

/// Gives the number of bytes written.
std::optional<std::size_t> decode_into(std::string_view text, char* out) {
  std::size_t size = 0;
  std::size_t padding = 0;
  std::uint32_t bits = 0;
  unsigned bit_count = 0;
  for (const char c : text) {
    const std::uint8_t digit = digit_values[static_cast<unsigned char>(c)];
    if (digit == not_a_digit || padding > 0) {
      if (c != '=' && !is_space(c)) return std::nullopt;
      if (c == '=') ++padding;
      continue;
    }
    bits = (bits << 6U) | digit;
    bit_count += 6;
    if (bit_count < 8) continue;
    bit_count -= 8;
    out[size++] = static_cast<char>(bits >> bit_count);
  }
  // Two digits leave four bits over and take two signs of padding; three leave two and take one.
  if (bit_count == 6 || (padding != 0 && padding != bit_count / 2)) return std::nullopt;
  return size;
}

}  // namespace

std::string encode(std::string_view bytes) {
  std::string text(encoded_size(bytes), '\0');
  encode_into(bytes, text.data());
  return text;
}

void append(Buffer& out, std::string_view bytes) {
  out.end_at(encode_into(bytes, out.room(encoded_size(bytes))));
}

std::optional<std::string> decode(std::string_view text) {
  std::string bytes(most_decoded_size(text), '\0');
  const std::optional<std::size_t> size = decode_into(text, bytes.data());
  if (!size) return std::nullopt;
  bytes.resize(*size);
  return bytes;
}

std::optional<std::string_view> decode(std::string_view text, Arena& arena) {
  char* room = arena.bytes(most_decoded_size(text)).data();
  const std::optional<std::size_t> size = decode_into(text, room);
  if (!size) return std::nullopt;
  return std::string_view(room, *size);
}

}  // namespace weir::base64
