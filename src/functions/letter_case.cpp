#include "functions/letter_case.hpp"

#include <utf8proc.h>

#include <array>
#include <cstddef>
#include <span>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace weir::functions {
namespace {

constexpr char32_t dotted_capital_i = 0x130;
constexpr char32_t capital_sigma = 0x3A3;
constexpr char32_t final_sigma = 0x3C2;

utf8proc_category_t category_of(char32_t character) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(character));
}

bool is_cased(char32_t character) {
  const utf8proc_category_t category = category_of(character);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

/// Accents and apostrophes do not end a word.
bool is_case_ignorable(char32_t character) {
  const utf8proc_category_t category = category_of(character);
  return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME ||
         category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_LM || character == '\'' ||
         character == '.';
}

bool starts_with_cased(std::string_view text) {
  while (!text.empty()) {
    const utf8::Decoded next = utf8::decode(text);
    if (!is_case_ignorable(next.code_point)) return is_cased(next.code_point);
    text.remove_prefix(next.size);
  }
  return false;
}

/// utf8proc maps one character to one. Those whose upper case is several are the ones that fold to
/// several, and it is the upper case of those.
void append_upper_character(std::string& out, char32_t character) {
  std::array<utf8proc_int32_t, 4> parts{};
  utf8proc_ssize_t count = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(character), parts.data(),
                                                   parts.size(), UTF8PROC_CASEFOLD, nullptr);
  if (count < 2 || count > std::ssize(parts) || category_of(character) == UTF8PROC_CATEGORY_LU) {
    parts[0] = static_cast<utf8proc_int32_t>(character);
    count = 1;
  }
  for (const utf8proc_int32_t part : std::span(parts).first(static_cast<std::size_t>(count))) {
    utf8::append(out, static_cast<char32_t>(utf8proc_toupper(part)));
  }
}

}  // namespace

void append_upper_case(std::string& out, std::string_view text) {
  while (!text.empty()) {
    const utf8::Decoded next = utf8::decode(text);
    if (next.size == 1) {
      out += to_upper(text.front());
    } else {
      append_upper_character(out, next.code_point);
    }
    text.remove_prefix(next.size);
  }
}

void append_lower_case(std::string& out, std::string_view text) {
  bool after_cased = false;
  while (!text.empty()) {
    const utf8::Decoded next = utf8::decode(text);
    const char32_t character = next.code_point;
    text.remove_prefix(next.size);
    if (character == dotted_capital_i) {
      out += "i\u0307";
    } else if (character == capital_sigma && after_cased && !starts_with_cased(text)) {
      utf8::append(out, final_sigma);
    } else {
      utf8::append(out, static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(character))));
    }
    if (!is_case_ignorable(character)) after_cased = is_cased(character);
  }
}

CharacterKind kind_of_character(char32_t character) {
  switch (category_of(character)) {
    case UTF8PROC_CATEGORY_LU: return CharacterKind::upper;
    case UTF8PROC_CATEGORY_LL: return CharacterKind::lower;
    case UTF8PROC_CATEGORY_ND: return CharacterKind::digit;
    default: return CharacterKind::other;
  }
}

}  // namespace weir::functions
