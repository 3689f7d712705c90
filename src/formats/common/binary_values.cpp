#include "formats/common/binary_values.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>

#include "base/text.hpp"

namespace weir::formats {
namespace {

/// Holds the digits of any Decimal, and a sign.
constexpr std::size_t max_decimal_bytes = 32;

constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr std::size_t uuid_characters = 36;
bool follows_dash(std::size_t byte) { return byte == 4 || byte == 6 || byte == 8 || byte == 10; }

bool has_sign_bit(char byte) { return (static_cast<unsigned char>(byte) & 0x80U) != 0; }

std::string_view without_sign_extension(std::string_view bytes) {
  while (bytes.size() > 1 && bytes[0] == (has_sign_bit(bytes[1]) ? '\xFF' : '\0')) bytes.remove_prefix(1);
  return bytes;
}

void negate(std::span<char> bytes) {
  unsigned carry = 1;
  for (char& byte : std::views::reverse(bytes)) {
    carry += static_cast<unsigned char>(~byte);
    byte = static_cast<char>(carry);
    carry >>= 8U;
  }
}

/// Writes a number of any size in decimal digits, and returns their end.
char* write_wide(std::string_view bytes, char* out) {
  std::array<char, max_decimal_bytes> storage{};
  std::span<char> rest(storage.data(), bytes.size());
  std::ranges::copy(bytes, rest.begin());
  if (has_sign_bit(bytes.front())) {
    *out++ = '-';
    negate(rest);
  }
  char* const first = out;
  while (!rest.empty()) {
    unsigned remainder = 0;
    for (char& byte : rest) {
      remainder = (remainder << 8U) | static_cast<unsigned char>(byte);
      byte = static_cast<char>(remainder / 10);
      remainder %= 10;
    }
    *out++ = static_cast<char>('0' + remainder);
    while (!rest.empty() && rest.front() == 0) rest = rest.subspan(1);
  }
  std::reverse(first, out);
  return out;
}

}  // namespace

std::optional<Decimal> decimal_from_bytes(std::string_view bytes, int scale) {
  bytes = without_sign_extension(bytes);
  if (bytes.empty() || bytes.size() > max_decimal_bytes) return std::nullopt;
  std::array<char, 96> text{};
  char* const limit = text.data() + text.size();
  char* end = nullptr;
  if (bytes.size() <= sizeof(std::int64_t)) {
    std::uint64_t bits = has_sign_bit(bytes.front()) ? ~std::uint64_t{0} : 0;
    for (const char byte : bytes) bits = (bits << 8U) | static_cast<unsigned char>(byte);
    end = std::to_chars(text.data(), text.data() + max_decimal_bytes, static_cast<std::int64_t>(bits)).ptr;
  } else {
    end = write_wide(bytes, text.data());
  }
  *end++ = 'e';
  end = std::to_chars(end, limit, -scale).ptr;
  const std::optional<Decimal> number = Decimal::parse({text.data(), end});
  return number && number->scale() == scale ? number : std::nullopt;
}

void decimal_to_bytes(const Decimal& number, std::string& bytes) {
  bytes.clear();
  number.append_to(bytes);
  std::array<char, max_decimal_bytes> storage{};
  std::size_t used = 0;
  for (const char digit : bytes) {
    if (!is_digit(digit)) continue;
    unsigned carry = digit - '0';
    for (std::size_t i = 1; i <= used || carry != 0; ++i) {
      char& byte = storage[storage.size() - i];
      carry += 10U * static_cast<unsigned char>(byte);
      byte = static_cast<char>(carry);
      carry >>= 8U;
      used = std::max(used, i);
    }
  }
  const std::span<char> integer = std::span(storage).last(std::min(used + 1, storage.size()));
  if (bytes.starts_with('-')) negate(integer);
  bytes = without_sign_extension({integer.data(), integer.size()});
}

std::string_view uuid_to_text(std::string_view bytes, Arena& arena) {
  const std::span<char> text = arena.bytes(uuid_characters);
  std::size_t at = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (follows_dash(i)) text[at++] = '-';
    const auto byte = static_cast<unsigned char>(bytes[i]);
    text[at++] = hex_digits[byte >> 4U];
    text[at++] = hex_digits[byte & 0xFU];
  }
  return {text.data(), text.size()};
}

std::optional<Uuid> parse_uuid(std::string_view text) {
  if (text.size() != uuid_characters) return std::nullopt;
  Uuid uuid{};
  std::size_t at = 0;
  for (std::size_t i = 0; i < uuid.size(); ++i) {
    if (follows_dash(i) && text[at++] != '-') return std::nullopt;
    const std::size_t high = hex_digits.find(to_lower(text[at++]));
    const std::size_t low = hex_digits.find(to_lower(text[at++]));
    if (high == std::string_view::npos || low == std::string_view::npos) return std::nullopt;
    uuid[i] = static_cast<char>((high << 4U) | low);
  }
  return uuid;
}

}  // namespace weir::formats
