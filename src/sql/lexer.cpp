#include "sql/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"

namespace weir::sql {
namespace {

constexpr auto long_symbols =
    std::to_array<std::string_view>({"<>", "!=", "<=", ">=", "||", "->", "=>", ":="});
constexpr std::string_view short_symbols = "()[],;.+-*/%=<>";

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
    default: return "put text in 'single quotes', and a name with unusual characters in `backticks`";
  }
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) {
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
  skip_space_and_comments();
  // What is missing at the end belongs after the last token, not on a later, empty line.
  if (position_ == text_.size()) return {.span = span_of(last_token_end_, last_token_end_)};

  const std::string_view rest = text_.substr(position_);
  const char first = rest.front();
  if (first == '\'' || first == '"' || first == '`') return quoted();
  if (starts_word(first)) return take(TokenKind::word, skip(position_, continues_word));
  if (is_digit(first) || (first == '.' && is_digit(at(position_ + 1)))) return number_or_word();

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
  if (!is_string && token.text.empty()) {
    throw ScriptError(token.span, "a name cannot be empty",
                      "an empty string is written with single quotes: ''");
  }
  return token;
}

Token Lexer::number_or_word() {
  TokenKind kind = TokenKind::integer;
  std::size_t end = skip(position_, is_digit);
  if (at(end) == '.') {
    kind = TokenKind::decimal;
    end = skip(end + 1, is_digit);
  }
  if (to_upper(at(end)) == 'E') {
    const std::size_t exponent = end + (at(end + 1) == '+' || at(end + 1) == '-' ? 2 : 1);
    if (is_digit(at(exponent))) {
      kind = TokenKind::floating;
      end = skip(exponent, is_digit);
    }
  }
  // A name may start with a digit, as in 3d_secure. The longer reading wins.
  const std::size_t word_end = skip(position_, continues_word);
  return word_end > end ? take(TokenKind::word, word_end) : take(kind, end);
}

Token Lexer::take(TokenKind kind, std::size_t end) {
  const Span span = span_of(position_, end);
  position_ = last_token_end_ = end;
  return {kind, span, kind == TokenKind::word ? to_upper(written(span)) : std::string(written(span))};
}

void Lexer::refuse_character() const {
  const std::string_view rest = text_.substr(position_);
  if (rest.starts_with("${")) {
    const std::size_t name_end = skip(position_ + 2, continues_word);
    throw ScriptError(span_of(position_, name_end + (at(name_end) == '}' ? 1 : 0)),
                      "a variable is not supported yet", "write its value here");
  }
  const std::size_t size = utf8::decode(rest).size;
  throw ScriptError(span_of(position_, position_ + size), "unexpected " + quote(rest.substr(0, size)),
                    std::string(hint_for_character(rest.front())));
}

std::size_t Lexer::skip(std::size_t index, bool (*wanted)(char)) const {
  while (index < text_.size() && wanted(text_[index])) ++index;
  return index;
}

}  // namespace weir::sql
