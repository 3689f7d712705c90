#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/byte_order.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "functions/families.hpp"
#include "functions/text_tools.hpp"

namespace weir::functions {
namespace {

constexpr std::string_view lower_hex = "0123456789abcdef";
constexpr std::string_view upper_hex = "0123456789ABCDEF";
constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/// The bytes of one line of MIME's Base64.
constexpr std::size_t mime_line_bytes = 57;
constexpr std::size_t uuid_bytes = 16;

enum class Spelling : std::uint8_t { hex, utf8, ascii, base64 };

std::optional<Spelling> spelling_named(Value name, Frame& frame) {
  constexpr std::array<std::string_view, 4> names = {"hex", "utf8", "ascii", "base64"};
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (equals_ignoring_case(name.as_text(), names[i])) return static_cast<Spelling>(i);
  }
  frame.fail(fmt::format("the encoding {} is not one of hex, utf8, ascii and base64", quote(name.as_text())));
  return std::nullopt;
}

void append_hex(std::string& out, std::string_view bytes, std::string_view digits) {
  for (const char byte : bytes) {
    out += digits[static_cast<unsigned char>(byte) / 16];
    out += digits[static_cast<unsigned char>(byte) % 16];
  }
}

void append_base64(std::string& out, std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    unsigned bits = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      bits = (bits << 8U) | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
    }
    for (std::size_t i = 0; i < 4; ++i)
      out += i <= group.size() ? base64_digits[(bits >> (18 - 6 * i)) % 64] : '=';
  }
}

void append_as_ascii(std::string& out, std::string_view bytes) {
  for (const char byte : bytes) {
    const auto code = static_cast<unsigned char>(byte);
    utf8::append(out, code < 0x80 ? char32_t{code} : utf8::replacement_character);
  }
}

Value spelled(std::string_view bytes, Spelling spelling, Frame& frame) {
  std::string& out = scratch_text();
  switch (spelling) {
    case Spelling::hex: append_hex(out, bytes, lower_hex); break;
    case Spelling::ascii: append_as_ascii(out, bytes); break;
    case Spelling::base64: append_base64(out, bytes); break;
    case Spelling::utf8:
      if (utf8::is_valid(bytes)) return Value::of_text(bytes);
      append_as_utf8(out, bytes);
  }
  return keep_text(out, frame);
}

Value read_hex(std::string_view text, Frame& frame) {
  std::string& out = scratch_text();
  for (std::size_t at = 0; at < text.size(); at += 2) {
    const int byte = at + 1 < text.size() ? hex_value(text.substr(at, 2)) : -1;
    if (byte < 0) return frame.fail(quote(text) + " is not pairs of hexadecimal digits");
    out += static_cast<char>(byte);
  }
  return keep_text(out, frame);
}

/// The value of a digit of either alphabet, or -1.
int base64_value(char digit) {
  if (digit >= 'A' && digit <= 'Z') return digit - 'A';
  if (digit >= 'a' && digit <= 'z') return digit - 'a' + 26;
  if (is_digit(digit)) return digit - '0' + 52;
  if (digit == '+' || digit == '-') return 62;
  return digit == '/' || digit == '_' ? 63 : -1;
}

Value read_base64(std::string_view text, Frame& frame) {
  const std::string_view digits = text.substr(0, text.find_last_not_of("= \t\r\n") + 1);
  std::string& out = scratch_text();
  unsigned bits = 0;
  unsigned held = 0;
  for (const char digit : digits) {
    if (is_space(digit)) continue;
    const int value = base64_value(digit);
    if (value < 0) return frame.fail(quote(text) + " is not Base64");
    bits = (bits << 6U) | static_cast<unsigned>(value);
    held += 6;
    if (held < 8) continue;
    held -= 8;
    out += static_cast<char>(bits >> held);
  }
  return held == 6 ? frame.fail(quote(text) + " is not Base64: it is cut short") : keep_text(out, frame);
}

Value read_ascii(std::string_view text, Frame& frame) {
  if (is_ascii(text)) return Value::of_text(text);
  std::string& out = scratch_text();
  while (!text.empty()) {
    const std::size_t size = utf8::decode(text).size;
    out += size == 1 ? text.front() : '?';
    text.remove_prefix(size);
  }
  return keep_text(out, frame);
}

Value read_spelled(std::string_view text, Spelling spelling, Frame& frame) {
  switch (spelling) {
    case Spelling::hex: return read_hex(text, frame);
    case Spelling::ascii: return read_ascii(text, frame);
    case Spelling::base64: return read_base64(text, frame);
    default: return Value::of_text(text);
  }
}

/// The digits of `0xAB` or `X'AB'`. The first form may leave out a leading zero.
std::string_view without_hex_marks(std::string_view text, Frame& frame) {
  if (text.starts_with("0x")) {
    if (text.size() % 2 == 0) return text.substr(2);
    const std::span<char> digits = frame.arena.bytes(text.size() - 1);
    std::ranges::copy(text.substr(1), digits.begin());
    digits.front() = '0';
    return {digits.data(), digits.size()};
  }
  const bool quoted = text.size() >= 3 && to_lower(text[0]) == 'x' && text[1] == '\'' && text.ends_with('\'');
  return quoted ? text.substr(2, text.size() - 3) : text;
}

Value encode(Arguments arguments, Frame& frame) {
  const std::optional<Spelling> from = spelling_named(arguments[1], frame);
  const std::optional<Spelling> to = spelling_named(arguments[2], frame);
  if (!from || !to) return {};
  if (from == to) return frame.fail("ENCODE needs two different encodings");
  const std::string_view text = arguments[0].as_text();
  const Value bytes =
      read_spelled(from == Spelling::hex ? without_hex_marks(text, frame) : text, *from, frame);
  return bytes.is_null() ? bytes : spelled(bytes.as_text(), *to, frame);
}

Value to_bytes(Arguments arguments, Frame& frame) {
  const std::optional<Spelling> spelling = spelling_named(arguments[1], frame);
  return spelling ? read_spelled(arguments[0].as_text(), *spelling, frame) : Value();
}

Value from_bytes(Arguments arguments, Frame& frame) {
  const std::optional<Spelling> spelling = spelling_named(arguments[1], frame);
  if (!spelling) return {};
  const std::string_view bytes = arguments[0].as_text();
  if (spelling == Spelling::utf8 || spelling == Spelling::ascii) return spelled(bytes, *spelling, frame);
  std::string& out = scratch_text();
  if (spelling == Spelling::hex) {
    append_hex(out, bytes, upper_hex);
    return keep_text(out, frame);
  }
  for (std::size_t at = 0; at < bytes.size(); at += mime_line_bytes) {
    if (at > 0) out += "\r\n";
    append_base64(out, bytes.substr(at, mime_line_bytes));
  }
  return keep_text(out, frame);
}

template <class Integer>
Value integer_from_bytes(Arguments arguments, Frame& frame) {
  const std::string_view order = arguments.size() > 1 ? arguments[1].as_text() : "BIG_ENDIAN";
  const bool big = equals_ignoring_case(order, "BIG_ENDIAN");
  if (!big && !equals_ignoring_case(order, "LITTLE_ENDIAN")) {
    return frame.fail(fmt::format("the byte order {} is neither BIG_ENDIAN nor LITTLE_ENDIAN", quote(order)));
  }
  const std::string_view bytes = arguments[0].as_text();
  if (bytes.size() != sizeof(Integer)) {
    return frame.fail(fmt::format("the number needs {} bytes, found {}", sizeof(Integer), bytes.size()));
  }
  const char* start = &bytes.front();
  return Value::of_integer(big ? load_big_endian<Integer>(start) : load_little_endian<Integer>(start));
}

Value double_from_bytes(Arguments arguments, Frame& frame) {
  const Value bits = integer_from_bytes<std::int64_t>(arguments, frame);
  return bits.is_null() ? bits : Value::of_double(std::bit_cast<double>(bits.as_integer()));
}

std::string_view as_chars(std::span<const unsigned char> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Value md5(Arguments arguments, Frame& frame) {
  // Fetched once: otherwise OpenSSL looks the algorithm up, under a lock, for each digest.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "MD5", nullptr);
  thread_local const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                                EVP_MD_CTX_free);
  const std::string_view text = arguments[0].as_text();
  std::array<unsigned char, 16> digest{};
  if (algorithm == nullptr || !context || EVP_DigestInit_ex2(context.get(), algorithm, nullptr) != 1 ||
      EVP_DigestUpdate(context.get(), text.data(), text.size()) != 1 ||
      EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) != 1) {
    return frame.fail("OpenSSL, as it is set up here, does not compute MD5");
  }
  return spelled(as_chars(digest), Spelling::hex, frame);
}

Value uuid_text(std::string_view bytes, Frame& frame) {
  std::string& out = scratch_text();
  for (const std::size_t size : {4U, 2U, 2U, 2U, 6U}) {
    if (!out.empty()) out += '-';
    append_hex(out, bytes.substr(0, size), lower_hex);
    bytes.remove_prefix(size);
  }
  return keep_text(out, frame);
}

Value uuid_of_bytes(Arguments arguments, Frame& frame) {
  return arguments[0].as_text().size() == uuid_bytes ? uuid_text(arguments[0].as_text(), frame) : Value();
}

Value random_uuid(Arguments /*arguments*/, Frame& frame) {
  std::array<unsigned char, uuid_bytes> bytes{};
  if (RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) != 1) {
    return frame.fail("the system gives no random numbers");
  }
  bytes[6] = static_cast<unsigned char>((bytes[6] & 0x0FU) | 0x40U);  // version 4
  bytes[8] = static_cast<unsigned char>((bytes[8] & 0x3FU) | 0x80U);  // RFC 4122's variant
  return uuid_text(as_chars(bytes), frame);
}

}  // namespace

Family byte_functions() {
  return {
      "Bytes and encodings",
      "An encoding is `'hex'`, `'utf8'`, `'ascii'` or `'base64'`, in any letter case. Bytes that are not "
      "text "
      "become U+FFFD, and characters that ASCII lacks become `?`. Base64 is read in the standard or the URL "
      "alphabet, with or without padding and white space; any other character fails, where ksqlDB skips it. "
      "A "
      "byte order is `'BIG_ENDIAN'`, the default, or `'LITTLE_ENDIAN'`.",
      {
          {"BIGINT_FROM_BYTES",
           "The BIGINT that exactly eight bytes hold.",
           {{"(data BYTES) -> BIGINT", integer_from_bytes<std::int64_t>},
            {"(data BYTES, byte_order STRING) -> BIGINT", integer_from_bytes<std::int64_t>}},
           {{"BIGINT_FROM_BYTES(TO_BYTES('0000000100000000', 'hex'))", "4294967296"}}},
          {"DOUBLE_FROM_BYTES",
           "The IEEE 754 number that exactly eight bytes hold.",
           {{"(data BYTES) -> DOUBLE", double_from_bytes},
            {"(data BYTES, byte_order STRING) -> DOUBLE", double_from_bytes}},
           {{"DOUBLE_FROM_BYTES(TO_BYTES('3FF8000000000000', 'hex'))", "CAST(1.5 AS DOUBLE)"}}},
          {"ENCODE",
           "Turns text from one encoding into another. Hex is written in lower case, and may be read as "
           "`0xAB` or "
           "`X'AB'` too.",
           {{"(text STRING, from_encoding STRING, to_encoding STRING) -> STRING", encode}},
           {{"ENCODE('weir', 'utf8', 'base64')", "'d2Vpcg=='"},
            {"ENCODE('0x6869', 'hex', 'ascii')", "'hi'"}}},
          {"FROM_BYTES",
           "Bytes as text in an encoding. Hex is written in upper case, and Base64 in lines of 76 "
           "characters.",
           {{"(data BYTES, encoding STRING) -> STRING", from_bytes}},
           {{"FROM_BYTES(TO_BYTES('é', 'utf8'), 'hex')", "'C3A9'"}}},
          {"INT_FROM_BYTES",
           "The INT that exactly four bytes hold.",
           {{"(data BYTES) -> INT", integer_from_bytes<std::int32_t>},
            {"(data BYTES, byte_order STRING) -> INT", integer_from_bytes<std::int32_t>}},
           {{"INT_FROM_BYTES(TO_BYTES('00010000', 'hex'), 'LITTLE_ENDIAN')", "256"}}},
          {"MD5",
           "The MD5 hash of the text's UTF-8, in hex.",
           {{"(text STRING) -> STRING", md5}},
           {{"MD5('abc')", "'900150983cd24fb0d6963f7d28e17f72'"}}},
          {"TO_BYTES",
           "The bytes that text in an encoding stands for.",
           {{"(text STRING, encoding STRING) -> BYTES", to_bytes}},
           {{"LEN(TO_BYTES('c0ffee', 'hex'))", "3"}}},
          {.name = "UUID",
           .summary = "A random UUID of version 4, or the UUID that 16 bytes hold. NULL for any other number "
                      "of bytes.",
           .overloads = {{"() -> STRING", random_uuid}, {"(data BYTES) -> STRING", uuid_of_bytes}},
           .examples = {{"UUID()", ""},
                        {"UUID(TO_BYTES('000102030405060708090A0B0C0D0E0F', 'hex'))",
                         "'00010203-0405-0607-0809-0a0b0c0d0e0f'"}},
           .is_volatile = true},
      },
  };
}

}  // namespace weir::functions
