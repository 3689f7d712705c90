#include "sql/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "sql/macros.hpp"

namespace weir::sql {
namespace {

constexpr auto long_symbols =
    std::to_array<std::string_view>({"<>", "!=", "<=", ">=", "||", "->", "=>", ":="});
constexpr std::string_view short_symbols = "()[],;.+-*/%=<>";
constexpr std::string_view pattern_symbols = "|?{}^$";

/// What other languages and word processors leave in a script.
struct Slip {
  std::string_view text;
  std::string_view hint;
};

constexpr std::string_view straight_quote = "this is a curly quote; type a straight one: 'text'";
constexpr std::string_view comment_form = "a comment starts with -- or is between /* and */";
constexpr std::string_view plain_dash = "this is a typographic dash; type - instead";
constexpr auto slips = std::to_array<Slip>({
    {"==", "compare with a single ="},
    {"&&", "write AND"},
    {"::", "write CAST(value AS type)"},
    {"//", comment_form},
    {"#", comment_form},
    {"\\", "a backslash escapes nothing; for a quote inside a string, double it: 'it''s'"},
    {"\u2018", straight_quote},
    {"\u2019", straight_quote},
    {"\u201C", straight_quote},
    {"\u201D", straight_quote},
    {"\u2013", plain_dash},
    {"\u2014", plain_dash},
    {"\u2212", plain_dash},
    {"\u00A0", "this is a no-break space; type a plain one"},
    {"\u200B", "this is a zero-width space; delete it"},
});

Span span_of(std::size_t begin, std::size_t end) {
  return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
}

bool starts_word(char c) { return (to_upper(c) >= 'A' && to_upper(c) <= 'Z') || c == '_'; }
bool continues_word(char c) { return starts_word(c) || is_digit(c) || c == '@'; }
bool continues_line(char c) { return c != '\n' && c != '\r'; }

std::string_view hint_for_character(char c) {
  switch (c) {
    case '!': return "write NOT, or != for \"not equal\"";
    case '|': return "|| joins strings, and OR joins conditions";
    case '$': return "a variable is written ${name}";
    default: return "put text in 'single quotes', and a name with unusual characters in `backticks`";
  }
}

struct Number {
  TokenKind kind = TokenKind::integer;
  std::size_t size = 0;
};

/// The number that the text starts with, if any.
std::optional<Number> leading_number(std::string_view text) {
  const auto at = [&](std::size_t index) { return index < text.size() ? text[index] : '\0'; };
  const auto after_digits = [&](std::size_t index) {
    while (is_digit(at(index))) ++index;
    return index;
  };
  if (!is_digit(at(at(0) == '.' ? 1 : 0))) return std::nullopt;
  Number number{TokenKind::integer, after_digits(0)};
  if (at(number.size) == '.') number = {TokenKind::decimal, after_digits(number.size + 1)};
  if (to_upper(at(number.size)) == 'E') {
    const char sign = at(number.size + 1);
    const std::size_t exponent = number.size + (sign == '+' || sign == '-' ? 2 : 1);
    if (is_digit(at(exponent))) number = {TokenKind::floating, after_digits(exponent)};
  }
  return number;
}

bool is_between(std::string_view text, char mark) {
  return text.size() >= 2 && text.front() == mark && text.back() == mark;
}

/// The one token that a variable's value stands for.
Token value_token(const std::string& value, Span span) {
  if (is_word(value)) {
    std::string word = to_upper(value);
    const bool is_literal = word == "TRUE" || word == "FALSE" || word == "NULL";
    return {is_literal ? TokenKind::word : TokenKind::quoted_name, span, std::move(word), value};
  }
  if (is_between(value, '\'')) return {TokenKind::string, span, value.substr(1, value.size() - 2)};
  if (value.size() > 2 && (is_between(value, '`') || is_between(value, '"')))
    return {TokenKind::quoted_name, span, value.substr(1, value.size() - 2)};

  const bool negative = value.starts_with('-');
  const std::string digits = value.substr(negative || value.starts_with('+') ? 1 : 0);
  if (const std::optional<Number> number = leading_number(digits); number && number->size == digits.size())
    return {number->kind, span, negative ? value : digits};
  throw ScriptError(span, fmt::format("the value {} is neither a name nor a literal", quote(value)),
                    "put the variable in quotes: '${name}' for a string, `${name}` for a name");
}

}  // namespace

bool is_word(std::string_view text) {
  return !text.empty() && starts_word(text.front()) && std::ranges::all_of(text, continues_word);
}

std::size_t variable_size(std::string_view text) {
  if (!text.starts_with("${")) return 0;
  std::size_t end = 2;
  while (end < text.size() && continues_word(text[end])) ++end;
  return end > 2 && text.substr(end).starts_with('}') ? end + 1 : 0;
}

Lexer::Lexer(std::string_view text, Macros& macros) : text_(text), macros_(macros) {
  if (text.size() > limits::script_bytes) {
    throw ScriptError({}, fmt::format("the script is larger than {}", describe_bytes(limits::script_bytes)),
                      "split it into several scripts");
  }
  if (const std::size_t valid = utf8::valid_prefix(text); valid < text.size()) {
    throw ScriptError(span_of(valid, valid + 1),
                      fmt::format("byte 0x{:02X} is not UTF-8", static_cast<unsigned char>(text[valid])),
                      "save the script as UTF-8");
  }
  if (text.starts_with(utf8::byte_order_mark)) position_ = utf8::byte_order_mark.size();
}

Token Lexer::next() {
  Token token = cut();
  if (token.kind == TokenKind::symbol && (follows_pattern_word_ || open_in_pattern_ > 0)) {
    if (token.text == "(") ++open_in_pattern_;
    if (token.text == ")" && open_in_pattern_ > 0) --open_in_pattern_;
  }
  follows_pattern_word_ = token.kind == TokenKind::word && token.text == "PATTERN";
  return token;
}

Token Lexer::cut() {
  skip_space_and_comments();
  // What is missing at the end belongs after the last token, not on a later, empty line.
  if (position_ == text_.size()) return {.span = span_of(last_token_end_, last_token_end_)};

  const std::string_view rest = text_.substr(position_);
  const char first = rest.front();
  if (first == '\'' || first == '"' || first == '`') return quoted();
  if (variable_size(text_.substr(skip(position_, continues_word))) > 0) return variable();
  if (continues_word(first) && first != '@') return number_or_word();
  if (first == '.' && is_digit(at(position_ + 1))) return number_or_word();

  if (open_in_pattern_ > 0 && pattern_symbols.contains(first)) return take(TokenKind::symbol, position_ + 1);
  for (const Slip& slip : slips) {
    if (!rest.starts_with(slip.text)) continue;
    throw ScriptError(span_of(position_, position_ + slip.text.size()), "unexpected " + quote(slip.text),
                      std::string(slip.hint));
  }
  if (std::ranges::contains(long_symbols, rest.substr(0, 2))) return take(TokenKind::symbol, position_ + 2);
  if (short_symbols.contains(first)) return take(TokenKind::symbol, position_ + 1);
  refuse_character();
}

void Lexer::skip_space_and_comments() {
  while (true) {
    position_ = skip(position_, is_space);
    const std::string_view rest = text_.substr(position_);
    if (rest.starts_with("--")) {
      position_ = skip(position_, continues_line);
    } else if (rest.starts_with("/*")) {
      const std::size_t close = rest.find("*/", 2);
      if (close == std::string_view::npos) {
        throw ScriptError(span_of(position_, position_ + 2), "this comment is never closed",
                          "end it with */");
      }
      position_ += close + 2;
    } else {
      return;
    }
  }
}

Token Lexer::quoted() {
  const std::size_t begin = position_;
  const char mark = text_[begin];
  const bool is_string = mark == '\'';
  Token token{.kind = is_string ? TokenKind::string : TokenKind::quoted_name};
  while (true) {
    const std::size_t close = text_.find(mark, position_ + 1);
    if (close == std::string_view::npos) {
      throw ScriptError(span_of(begin, skip(begin, continues_line)),
                        fmt::format("this {} is never closed", is_string ? "string" : "quoted name"),
                        fmt::format("end it with {0}, and write {0}{0} for a {0} inside it", mark));
    }
    token.text += text_.substr(position_ + 1, close - position_ - 1);
    position_ = close + 1;
    if (at(position_) != mark) break;
    token.text += mark;
  }
  token.span = span_of(begin, position_);
  last_token_end_ = position_;
  if (token.text.contains('$')) token.text = macros_.expand_quoted(token.text, token.span);
  if (!is_string && token.text.empty()) {
    throw ScriptError(token.span, "a name cannot be empty",
                      "an empty string is written with single quotes: ''");
  }
  return token;
}

Token Lexer::number_or_word() {
  const Number number = leading_number(text_.substr(position_)).value_or(Number{});
  // A name may start with a digit, as in 3d_secure. The longer reading wins.
  const std::size_t word_end = skip(position_, continues_word);
  const std::size_t number_end = position_ + number.size;
  return word_end > number_end ? take(TokenKind::word, word_end) : take(number.kind, number_end);
}

/// `${name}`, or a word with variables in it, such as `orders_${region}`.
Token Lexer::variable() {
  std::size_t end = skip(position_, continues_word);
  while (const std::size_t size = variable_size(text_.substr(end))) end = skip(end + size, continues_word);
  const Span span = span_of(position_, end);
  position_ = last_token_end_ = end;
  return value_token(macros_.expand_bare(written(span), span), span);
}

Token Lexer::take(TokenKind kind, std::size_t end) {
  const Span span = span_of(position_, end);
  position_ = last_token_end_ = end;
  if (kind == TokenKind::word) return {kind, span, to_upper(written(span)), std::string(written(span))};
  return {kind, span, std::string(written(span))};
}

void Lexer::refuse_character() const {
  const std::string_view rest = text_.substr(position_);
  const std::size_t size = utf8::decode(rest).size;
  throw ScriptError(span_of(position_, position_ + size), "unexpected " + quote(rest.substr(0, size)),
                    std::string(hint_for_character(rest.front())));
}

std::size_t Lexer::skip(std::size_t index, bool (*wanted)(char)) const {
  while (index < text_.size() && wanted(text_[index])) ++index;
  return index;
}

}  // namespace weir::sql
