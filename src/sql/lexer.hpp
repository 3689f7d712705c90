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
  /// A name without quotes, in its own letter case.
  std::string declared;
};

class Macros;

/// Whether the text is a letter or _, and then letters, digits, _ and @.
bool is_word(std::string_view text);
/// The size of the `${name}` that the text starts with, or 0.
std::size_t variable_size(std::string_view text);

/// Cuts a script into tokens, one at a time. Throws ScriptError.
///
/// A variable is filled in within its token, whose span stays that of the script. Outside quotes its value
/// must be one literal or one name, which is given as a quoted_name, so that it is never read as SQL.
class Lexer {
 public:
  /// Checks the script's size and encoding. Both arguments must outlive the lexer.
  Lexer(std::string_view text, Macros& macros);

  /// After the last token, gives TokenKind::end for ever.
  Token next();

  [[nodiscard]] std::string_view written(Span span) const {
    return text_.substr(span.begin, span.end - span.begin);
  }

 private:
  Token cut();
  void skip_space_and_comments();
  Token quoted();
  Token number_or_word();
  Token variable();
  Token take(TokenKind kind, std::size_t end);
  [[noreturn]] void refuse_character() const;

  [[nodiscard]] char at(std::size_t index) const { return index < text_.size() ? text_[index] : '\0'; }
  [[nodiscard]] std::size_t skip(std::size_t index, bool (*wanted)(char)) const;

  std::string_view text_;
  Macros& macros_;
  std::size_t position_ = 0;
  std::size_t last_token_end_ = 0;
  // The parentheses after PATTERN have symbols of their own.
  bool follows_pattern_word_ = false;
  std::size_t open_in_pattern_ = 0;
};

}  // namespace weir::sql
