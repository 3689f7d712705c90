#include "formats/thrift/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "formats/thrift/model.hpp"

namespace weir::formats::thrift {
namespace {

bool starts_word(char c) { return to_upper(c) != to_lower(c) || c == '_'; }
bool continues_word(char c) { return starts_word(c) || is_digit(c) || c == '.'; }

// The letters that may follow a backslash, and what they stand for.
constexpr std::string_view escapes = "nrt\"'\\";
constexpr std::string_view escaped = "\n\r\t\"'\\";

}  // namespace

std::string Token::describe() const {
  if (kind == Kind::end) return "the end of the file";
  return kind == Kind::string ? "the string " + quote(contents()) : quote(text);
}

std::string Token::contents() const {
  std::string result;
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    const bool is_escape = text[i] == '\\';
    if (is_escape) ++i;
    result += is_escape ? escaped[escapes.find(text[i])] : text[i];
  }
  return result;
}

void Source::fail(const Token& at, const std::string& cause, std::string hint) const {
  const std::string_view before(text.begin(), at.text.begin());
  const std::size_t column = 1 + utf8::length(before.substr(before.rfind('\n') + 1));
  throw UsageError(
      fmt::format("{}, line {}, column {}: {}", name.empty() ? "the Thrift IDL" : printable(name),
                  1 + std::ranges::count(before, '\n'), column, cause),
      std::move(hint));
}

Token Lexer::next() {
  skip_blanks();
  if (rest_.empty()) return take(Token::Kind::end, 0);
  const char first = rest_.front();
  if (starts_word(first)) {
    const Token word =
        take(Token::Kind::word, std::ranges::find_if_not(rest_, continues_word) - rest_.begin());
    if (word.text.size() > max_name_bytes)
      source_->fail(word, "the name is longer than the limit of " + describe_bytes(max_name_bytes));
    return word;
  }
  if (is_digit(first) || first == '-' || first == '+' || first == '.')
    return take(Token::Kind::number, measure_number());
  if (first == '"' || first == '\'') return take(Token::Kind::string, measure_string());
  return take(Token::Kind::mark, utf8::decode(rest_).size);
}

void Lexer::skip_blanks() {
  while (!rest_.empty()) {
    if (is_space(rest_.front())) {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with('#') || rest_.starts_with("//")) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) source_->fail({.text = rest_}, "the comment is never closed");
      rest_.remove_prefix(end + 2);
    } else {
      return;
    }
  }
}

Token Lexer::take(Token::Kind kind, std::size_t size) {
  const Token token{.kind = kind, .text = rest_.substr(0, size)};
  rest_.remove_prefix(size);
  return token;
}

std::size_t Lexer::measure_string() const {
  for (std::size_t i = 1; i < rest_.size() && rest_[i] != '\n'; ++i) {
    if (rest_[i] == rest_.front()) return i + 1;
    if (rest_[i] != '\\') continue;
    ++i;
    if (i < rest_.size() && !escapes.contains(rest_[i])) {
      source_->fail({.text = rest_.substr(i - 1)}, "unknown escape",
                    R"(a string may have \n, \r, \t, \", \' and \\)");
    }
  }
  source_->fail({.text = rest_}, "the string is not closed on its line");
}

/// Whether it is a valid one is for whoever needs its value to say.
std::size_t Lexer::measure_number() const {
  std::size_t size = 1;
  for (; size < rest_.size(); ++size) {
    const bool is_exponents_sign =
        (rest_[size] == '-' || rest_[size] == '+') && to_lower(rest_[size - 1]) == 'e';
    if (!continues_word(rest_[size]) && !is_exponents_sign) break;
  }
  return size;
}

}  // namespace weir::formats::thrift
