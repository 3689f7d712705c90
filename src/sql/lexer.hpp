#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace weir::sql {

enum class TokenKind : std::uint8_t {
  end,
  word,  ///< A keyword or a plain name: only the parser can tell which.
  quoted_name,
  string,
  integer,   ///< 12
  decimal,   ///< 1.50
  floating,  ///< 1.5e3
  symbol,
};

struct Token {
  TokenKind kind = TokenKind::end;
  Span span;
  /// A word in upper case, the contents of quotes, or anything else as written.
  std::string text;
};

/// Cuts a script into tokens, one at a time. Throws ScriptError.
class Lexer {
 public:
  /// Checks the script's size and encoding. The text must outlive the lexer.
  explicit Lexer(std::string_view text);

  /// After the last token, gives TokenKind::end for ever.
  Token next();

  [[nodiscard]] std::string_view written(Span span) const {
    return text_.substr(span.begin, span.end - span.begin);
  }

 private:
  void skip_space_and_comments();
  Token quoted();
  Token number_or_word();
  Token take(TokenKind kind, std::size_t end);
  [[noreturn]] void refuse_character() const;

  [[nodiscard]] char at(std::size_t index) const { return index < text_.size() ? text_[index] : '\0'; }
  [[nodiscard]] std::size_t skip(std::size_t index, bool (*wanted)(char)) const;

  std::string_view text_;
  std::size_t position_ = 0;
  std::size_t last_token_end_ = 0;
};

}  // namespace weir::sql
