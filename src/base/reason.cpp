#include "base/reason.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace weir {
namespace {

constexpr std::size_t reason_bytes = 400;

/// What follows one of these is the script's or the schema's, and not the record's.
constexpr auto leads_to_rule = std::to_array<std::string_view>(
    {"field ", "key ", "column ", "topic ", "header ", "expected ", " or ", "match ", "such as ", "although ",
     "must be ", "one of ", "limit of ", "at least ", "at most ", " than ", "point and "});

bool is_in_word(char c) { return is_digit(c) || c == '_' || (to_lower(c) >= 'a' && to_lower(c) <= 'z'); }

/// Of the quoted text at the front. Quotes within it are not escaped, so only one that ends a word closes it.
std::size_t quoted_length(std::string_view text) {
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == '"' && std::string_view(" ,;:)").contains(text[at + 1])) return at + 1;
  }
  return text.size();
}

/// Of the number, date or time at the front.
std::size_t number_length(std::string_view text) {
  std::size_t at = 1;
  const auto joins_digits = [&] {
    return std::string_view(".,:+-").contains(text[at]) && at + 1 < text.size() && is_digit(text[at + 1]);
  };
  while (at < text.size() && (is_in_word(text[at]) || joins_digits())) ++at;
  return at;
}

/// Of the value at the front of `rest`, or 0 if none starts there.
std::size_t value_length(std::string_view before, std::string_view rest) {
  if (rest.front() == '"') return quoted_length(rest);
  const bool is_number =
      is_digit(rest.front()) || (rest.size() > 1 && rest.front() == '-' && is_digit(rest[1]));
  if (before.ends_with('-')) before.remove_suffix(1);  // as in UTF-8
  return is_number && (before.empty() || !is_in_word(before.back())) ? number_length(rest) : 0;
}

/// Of the text at the front that needs no closer look.
std::size_t plain_length(std::string_view text) {
  const auto matters = [](char c) {
    return c <= '9' && (c >= '0' || c == '"' || c == '-' || c == '(' || c == ')');
  };
  return std::ranges::find_if(text, matters) - text.begin();
}

/// A failed CHECK ends with the values of its columns.
std::string_view without_columns(std::string_view error) {
  constexpr std::string_view verdict = ") is false";
  const std::size_t at = error.find(verdict);
  return at == std::string_view::npos ? error : error.substr(0, at + verdict.size());
}

}  // namespace

std::string reason_of(std::string_view error) {
  std::string reason;
  write_reason(error, reason);
  return reason;
}

void write_reason(std::string_view error, std::string& reason) {
  std::string_view rest = without_columns(error);
  reason.clear();
  int brackets = 0;
  std::size_t next_in_list = std::string::npos;
  while (!rest.empty() && reason.size() < reason_bytes) {
    if (const std::size_t plain = plain_length(rest.substr(0, reason_bytes)); plain > 0) {
      reason += rest.substr(0, plain);
      rest.remove_prefix(plain);
      continue;
    }
    const std::size_t length = value_length(reason, rest);
    if (length == 0) {
      if (rest.front() == '(') ++brackets;
      if (rest.front() == ')' && brackets > 0) --brackets;
      reason += rest.front();
    } else if (brackets > 0 || reason.size() == next_in_list ||
               std::ranges::any_of(leads_to_rule, [&](auto words) { return reason.ends_with(words); })) {
      reason += rest.substr(0, length);
      if (rest.substr(length).starts_with(", ")) next_in_list = reason.size() + 2;
    } else {
      reason += rest.front() == '"' ? R"("...")" : "N";
    }
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  if (rest.empty() && reason.size() <= reason_bytes) return;
  reason.resize(utf8::valid_prefix(std::string_view(reason).substr(0, reason_bytes)));
  reason += "...";
}

}  // namespace weir
