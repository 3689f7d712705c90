#include "json/writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"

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

}  // namespace

void append_string(std::string& out, std::string_view text) { append_quoted(out, text); }

void append_string(Buffer& out, std::string_view text) {
  // Most text needs no escape, so it is copied while it is looked at.
  char* end = out.room(text.size() + 2);
  *end++ = '"';
  for (const char c : text) {
    if (needs_escape(c)) [[unlikely]] {
      append_quoted(out, text);
      return;
    }
    *end++ = c;
  }
  *end++ = '"';
  out.end_at(end);
}

void append_integer(std::string& out, std::int64_t number) {
  std::array<char, integer_characters> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  out.append(digits.data(), end - digits.data());
}

void append_integer(Buffer& out, std::int64_t number) {
  char* start = out.room(integer_characters);
  out.end_at(std::to_chars(start, start + integer_characters, number).ptr);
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
