#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sql/ast.hpp"
#include "sql/lexer.hpp"
#include "sql/macros.hpp"

namespace weir::sql {

/// Valid SQL that weir recognises by its first words, and cannot run yet.
struct Unsupported {
  std::string_view phrase;
  std::string_view hint;
  std::string_view name;  ///< For the message, where the phrase would not do.
};

/// The parser's place among the tokens, and the errors that can be worded from there.
///
/// A phrase is upper-case keywords or symbols with one space between them, such as "IF NOT EXISTS"
/// or "CAST (". It must outlive the cursor. Keywords that were looked for in vain are remembered
/// until the cursor moves on, so that any error can suggest the one that was misspelt.
class Cursor {
 public:
  Cursor(std::string_view text, Macros& macros) : macros_(macros), lexer_(text, macros) {}

  /// A change to its variables holds for the tokens that have not been peeked at yet.
  [[nodiscard]] Macros& macros() const { return macros_; }

  /// Valid until that token is taken.
  const Token& peek(std::size_t ahead = 0);
  Token take();

  bool at(TokenKind kind) { return peek().kind == kind; }
  bool at(std::string_view phrase, std::size_t ahead = 0);
  bool accept(std::string_view phrase);
  void expect(std::string_view phrase, std::string_view hint);

  /// A quoted name, or a word that is not reserved.
  bool at_name(std::size_t ahead = 0);
  /// `what` completes "expected ...".
  Name name(std::string_view what, std::string_view hint);
  /// For places where even a reserved word can only be a name, such as after `->`.
  Name any_name(std::string_view what, std::string_view hint);
  /// Takes an alias that has no AS. If an error follows, it may have been a misspelt keyword.
  Name bare_alias();

  /// Takes the comma before the next item of a list, if there is one. `closer` ends the list.
  bool next_item(std::string_view closer);
  /// Takes the symbol that ends a list of `items`.
  void close_list(std::string_view closer, std::string_view items);

  /// From `begin` to the end of the last token taken.
  [[nodiscard]] Span since(Span begin) const { return {begin.begin, previous_.end}; }
  [[nodiscard]] std::string_view written(Span span) const { return lexer_.written(span); }

  /// "expected `what`, found ...". A likely misspelling takes the place of the hint.
  [[noreturn]] void fail(std::string_view what, std::string_view hint);
  /// Throws if the cursor is at one of these.
  void refuse(std::span<const Unsupported> features);

  /// Within MEASURES or DEFINE, where expressions have a few more forms.
  [[nodiscard]] bool is_in_match() const { return is_in_match_; }
  /// Gives what it was.
  bool set_in_match(bool is_in_match) { return std::exchange(is_in_match_, is_in_match); }

  /// The levels that are open.
  [[nodiscard]] std::size_t depth() const { return depth_; }

  /// The height of the tallest expression that has been read since it was last set. An OVER or a subquery
  /// adds that of its own expressions to the tree that it lies in.
  [[nodiscard]] std::size_t& tallest() { return tallest_; }

  /// Counts one level of recursion for as long as it lives, and throws beyond limits::sql_depth.
  class Level {
   public:
    explicit Level(Cursor& cursor);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    Level(Level&&) = delete;
    Level& operator=(Level&&) = delete;
    ~Level() { --cursor_.depth_; }

   private:
    Cursor& cursor_;
  };

 private:
  /// How many tokens the phrase covers, or 0 if it is not there.
  std::size_t match(std::string_view phrase, std::size_t ahead);
  [[nodiscard]] std::string suggest_keyword(Span word, std::span<const std::string_view> keywords) const;

  Macros& macros_;
  Lexer lexer_;
  std::deque<Token> ahead_;
  Span previous_;
  std::size_t depth_ = 0;
  std::size_t tallest_ = 0;
  std::vector<std::string_view> missed_;         // keywords that would have fitted here
  std::vector<std::string_view> missed_before_;  // and at the last token, if it was a bare alias
  bool after_bare_alias_ = false;
  bool is_in_match_ = false;
};

/// Whether the word, in upper case, needs quotes to be a name.
bool is_reserved_word(std::string_view word);

[[noreturn]] void throw_unsupported(Span span, std::string_view feature, std::string_view hint);
[[noreturn]] void throw_too_deep(Span span);

}  // namespace weir::sql
