#include "json/tokens.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace weir::json {
namespace {

/// Takes one `\uXXXX` off the front of `text`.
std::optional<char32_t> take_unit(std::string_view& text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  const std::string_view hex = text.substr(2, 4);
  std::uint16_t unit = 0;
  if (std::from_chars(hex.begin(), hex.end(), unit, 16).ptr != hex.end()) return std::nullopt;
  text.remove_prefix(6);
  return unit;
}

/// Takes one escape, or a pair of escaped surrogates, off the front of `text`.
std::optional<char32_t> take_escape(std::string_view& text) {
  if (const char plain = text[1]; plain == '"' || plain == '\\' || plain == '/') {
    text.remove_prefix(2);
    return plain;
  }
  constexpr std::string_view escapes = "bfnrt";
  constexpr std::string_view escaped = "\b\f\n\r\t";
  if (const std::size_t at = escapes.find(text[1]); at != std::string_view::npos) {
    text.remove_prefix(2);
    return escaped[at];
  }
  const std::optional<char32_t> unit = take_unit(text);
  if (!unit) return std::nullopt;
  if (utf8::is_low_surrogate(*unit)) return utf8::replacement_character;
  if (!utf8::is_high_surrogate(*unit)) return unit;

  std::string_view rest = text;
  const std::optional<char32_t> low = take_unit(rest);
  if (!low || !utf8::is_low_surrogate(*low)) return utf8::replacement_character;
  text = rest;
  return utf8::join_surrogates(*unit, *low);
}

}  // namespace

NumberForm classify_number(std::string_view token) {
  const char* at = token.begin();
  const auto take = [&](char c) {
    const bool found = at != token.end() && *at == c;
    if (found) ++at;
    return found;
  };
  const auto take_digits = [&] {
    const char* first = at;
    while (at != token.end() && is_digit(*at)) ++at;
    return at != first;
  };

  take('-');
  if (!take('0') && !take_digits()) return NumberForm::invalid;
  if (at == token.end()) return NumberForm::integer;
  if (take('.') && !take_digits()) return NumberForm::invalid;
  if (take('e') || take('E')) {
    if (!take('+')) take('-');
    if (!take_digits()) return NumberForm::invalid;
  }
  return at == token.end() ? NumberForm::other : NumberForm::invalid;
}

char* unescape(std::string_view& rest, char* out) {
  while (!rest.empty()) {
    if (rest.front() != '\\') {
      const std::string_view plain = rest.substr(0, rest.find('\\'));
      out = std::ranges::copy(plain, out).out;
      rest.remove_prefix(plain.size());
    } else if (const std::optional<char32_t> code_point = take_escape(rest)) {
      out = utf8::encode(*code_point, out);
    } else {
      break;
    }
  }
  return out;
}

}  // namespace weir::json
