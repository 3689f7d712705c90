#include "json/writer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "base/text.hpp"
#include "json/block.hpp"

namespace weir::json {
namespace {

constexpr std::size_t described_digits = 40;
constexpr std::size_t integer_characters = 20;

constexpr auto needs_escape = [](char c) {
  return static_cast<unsigned char>(c) < 0x20 || c == '"' || c == '\\';
};

template <class Out>
void append_escape(Out& out, char c) {
  constexpr std::string_view short_escaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view short_escapes = "\"\\bfnrt";
  constexpr std::string_view hex = "0123456789abcdef";
  out += '\\';
  if (const std::size_t at = short_escaped.find(c); at != std::string_view::npos) {
    out += short_escapes[at];
  } else {
    out += "u00";
    out += hex[c / 16];
    out += hex[c % 16];
  }
}

template <class Out>
void append_quoted(Out& out, std::string_view text) {
  out += '"';
  while (true) {
    const char* special = std::ranges::find_if(text, needs_escape);
    out += std::string_view(text.begin(), special);
    if (special == text.end()) break;
    append_escape(out, *special);
    text = {special + 1, text.end()};
  }
  out += '"';
}

[[gnu::noinline]] void append_escaped(Buffer& out, std::string_view text) { append_quoted(out, text); }

/// Most text needs no escape, so it is copied while it is looked at. False if it does need one.
bool copy_if_plain(std::string_view text, char* out) {
  if (text.empty()) return true;
  if (text.size() <= ShortBytes::max_size) {
    const ShortBytes bytes(text);
    bytes.copy_to(out, text.size());
    return Block(bytes).needing_escapes() == 0;
  }
  for (std::size_t done = 0; done < text.size(); done += Block::size) {
    const std::size_t from = std::min(done, text.size() - Block::size);
    if (Block(&text[from]).needing_escapes() != 0) return false;
    std::memcpy(out + from, &text[from], Block::size);
  }
  return true;
}

constexpr std::uint64_t nine_digits = 100'000'000;
constexpr std::uint64_t zeros = 0x3030'3030'3030'3030;

/// The eight digits of a number below `nine_digits`, one a byte, the first in the lowest. It is cut into
/// fours, pairs and digits, all parts at once, by multiplying with what stands for 1/100 and 1/10.
std::uint64_t digits_of(std::uint64_t number) {
  const std::uint64_t fours = (number / 10'000) | ((number % 10'000) << 32U);
  const std::uint64_t hundreds = ((fours * 10'486) >> 20U) & 0x0000'007F'0000'007F;
  const std::uint64_t pairs = hundreds | ((fours - (100 * hundreds)) << 16U);
  const std::uint64_t tens = ((pairs * 103) >> 10U) & 0x000F'000F'000F'000F;
  return tens | ((pairs - (10 * tens)) << 8U);
}

/// Writes eight bytes, and gives the end of the number among them. A loop would mispredict that end.
char* write_digits(std::uint64_t number, char* out) {
  const std::uint64_t digits = digits_of(number);
  const int leading_zeros = std::countr_zero(digits | (std::uint64_t{1} << 56U)) / 8;
  const std::uint64_t text = (digits | zeros) >> (8 * leading_zeros);
  std::memcpy(out, &text, sizeof text);
  return out + sizeof text - leading_zeros;
}

}  // namespace

void append_string(std::string& out, std::string_view text) { append_quoted(out, text); }

void append_string(Buffer& out, std::string_view text) {
  char* end = out.room(text.size() + 2);
  *end = '"';
  if (!copy_if_plain(text, end + 1)) [[unlikely]] {
    append_escaped(out, text);
    return;
  }
  end += text.size() + 1;
  *end = '"';
  out.end_at(end + 1);
}

void append_integer(std::string& out, std::int64_t number) {
  std::array<char, integer_characters> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  out.append(digits.data(), end - digits.data());
}

void append_integer(Buffer& out, std::int64_t number) {
  char* start = out.room(integer_characters);
  const auto bits = static_cast<std::uint64_t>(number);
  if (bits < nine_digits) {
    out.end_at(write_digits(bits, start));
  } else if (bits < nine_digits * nine_digits) {
    char* middle = write_digits(bits / nine_digits, start);
    const std::uint64_t rest = digits_of(bits % nine_digits) | zeros;
    std::memcpy(middle, &rest, sizeof rest);
    out.end_at(middle + sizeof rest);
  } else {
    out.end_at(std::to_chars(start, start + integer_characters, number).ptr);
  }
}

void append_value(std::string& out, Value value) {
  std::string_view separator;
  switch (value.kind()) {
    case Kind::string: append_string(out, value.text()); break;
    case Kind::array:
      out += '[';
      for (const Value element : value.elements()) {
        out += separator;
        append_value(out, element);
        separator = ",";
      }
      out += ']';
      break;
    case Kind::object:
      out += '{';
      for (const Member member : value.members()) {
        out += separator;
        append_string(out, member.name);
        out += ':';
        append_value(out, member.value);
        separator = ",";
      }
      out += '}';
      break;
    default: out += value.text();
  }
}

void append_pointer_step(std::string& pointer, std::string_view name) {
  pointer += '/';
  for (const char c : name) {
    if (c == '~' || c == '/') {
      pointer += c == '~' ? "~0" : "~1";
    } else {
      pointer += c;
    }
  }
}

std::string describe(Value value) {
  switch (value.kind()) {
    case Kind::number: return "the number " + printable(value.text(), described_digits);
    case Kind::string: return "the string " + quote(value.text());
    case Kind::array: return "an array";
    case Kind::object: return "an object";
    default: return std::string(value.text());
  }
}

}  // namespace weir::json
