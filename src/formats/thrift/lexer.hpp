#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace weir::formats::thrift {

struct Token {
  enum class Kind : std::uint8_t { end, word, number, string, mark };

  Kind kind = Kind::end;
  /// As written, so a string has its quotes. It lies in the source's text.
  std::string_view text;

  /// For messages.
  [[nodiscard]] std::string describe() const;
  /// What a string stands for.
  [[nodiscard]] std::string contents() const;
};

/// The text of one file.
struct Source {
  /// For messages. May be empty.
  std::string name;
  std::string_view text;

  /// Throws UsageError, with the token's line and column.
  [[noreturn]] void fail(const Token& at, const std::string& cause, std::string hint = {}) const;
};

/// Gives tokens one at a time, without white space and comments.
class Lexer {
 public:
  explicit Lexer(const Source& source) : source_(&source), rest_(source.text) {}

  Token next();

 private:
  void skip_blanks();
  Token take(Token::Kind kind, std::size_t size);
  [[nodiscard]] std::size_t measure_string() const;
  [[nodiscard]] std::size_t measure_number() const;

  const Source* source_;
  std::string_view rest_;
};

}  // namespace weir::formats::thrift
