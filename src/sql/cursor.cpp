#include "sql/cursor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace weir::sql {
namespace {

/// The words that ksqlDB reserves and that the grammar cannot do without.
constexpr auto reserved_words = std::to_array<std::string_view>({
    "AND",   "AS",     "BETWEEN", "CASE",   "CAST",   "CREATE", "DISTINCT", "ELSE",   "END",  "FALSE", "FROM",
    "GROUP", "HAVING", "IN",      "INSERT", "IS",     "JOIN",   "LIKE",     "LIMIT",  "NOT",  "NULL",  "ON",
    "OR",    "SELECT", "THEN",    "TRUE",   "VALUES", "WHEN",   "WHERE",    "WINDOW", "WITH",
});
static_assert(std::ranges::is_sorted(reserved_words));

bool is_reserved(const Token& token) { return token.kind == TokenKind::word && is_reserved_word(token.text); }

bool is_keyword(std::string_view part) { return part.front() >= 'A' && part.front() <= 'Z'; }

std::string_view take_part(std::string_view& phrase) {
  const std::string_view part = phrase.substr(0, phrase.find(' '));
  phrase.remove_prefix(std::min(part.size() + 1, phrase.size()));
  return part;
}

}  // namespace

bool is_reserved_word(std::string_view word) { return std::ranges::binary_search(reserved_words, word); }

const Token& Cursor::peek(std::size_t ahead) {
  while (ahead_.size() <= ahead) ahead_.push_back(lexer_.next());
  return ahead_[ahead];
}

Token Cursor::take() {
  previous_ = peek().span;
  Token token = std::move(ahead_.front());
  ahead_.pop_front();
  missed_.clear();
  after_bare_alias_ = false;
  return token;
}

std::size_t Cursor::match(std::string_view phrase, std::size_t ahead) {
  std::size_t count = 0;
  for (; !phrase.empty(); ++count) {
    const std::string_view part = take_part(phrase);
    const Token& token = peek(ahead + count);
    if (token.kind == (is_keyword(part) ? TokenKind::word : TokenKind::symbol) && token.text == part)
      continue;
    if (ahead + count == 0 && token.kind == TokenKind::word && is_keyword(part)) missed_.push_back(part);
    return 0;
  }
  return count;
}

bool Cursor::at(std::string_view phrase, std::size_t ahead) { return match(phrase, ahead) > 0; }

bool Cursor::accept(std::string_view phrase) {
  const std::size_t count = match(phrase, 0);
  for (std::size_t i = 0; i < count; ++i) take();
  return count > 0;
}

void Cursor::expect(std::string_view phrase, std::string_view hint) {
  while (!phrase.empty()) {
    const std::string_view part = take_part(phrase);
    if (!accept(part)) fail(is_keyword(part) ? std::string(part) : quote(part), hint);
  }
}

bool Cursor::at_name(std::size_t ahead) {
  const Token& token = peek(ahead);
  return token.kind == TokenKind::quoted_name || (token.kind == TokenKind::word && !is_reserved(token));
}

Name Cursor::name(std::string_view what, std::string_view hint) {
  if (is_reserved(peek())) {
    missed_.clear();
    fail(what, fmt::format("{0} is a reserved word; to use it as a name, write `{0}`", peek().text));
  }
  return any_name(what, hint);
}

Name Cursor::any_name(std::string_view what, std::string_view hint) {
  if (at(TokenKind::string)) fail(what, "single quotes make a string; quote a name with `backticks`");
  if (!at(TokenKind::word) && !at(TokenKind::quoted_name)) fail(what, hint);
  Token token = take();
  return {std::move(token.text), token.span, std::move(token.declared)};
}

Name Cursor::bare_alias() {
  missed_before_ = missed_;
  Token token = take();
  after_bare_alias_ = token.kind == TokenKind::word;
  return {std::move(token.text), token.span, std::move(token.declared)};
}

bool Cursor::next_item(std::string_view closer) {
  if (!accept(",")) return false;
  if (at(closer)) {
    throw ScriptError(previous_,
                      "expected another item after the comma, found " + quote(written(peek().span)),
                      "remove the trailing comma");
  }
  return true;
}

void Cursor::close_list(std::string_view closer, std::string_view items) {
  if (accept(closer)) return;
  const bool at_item = !at(TokenKind::end) && !at(TokenKind::symbol) && !is_reserved(peek());
  fail(fmt::format(R"("," or "{}")", closer), at_item
                                                  ? fmt::format("put a comma between {}", items)
                                                  : fmt::format("end the list of {} with {}", items, closer));
}

std::string Cursor::suggest_keyword(Span word, std::span<const std::string_view> keywords) const {
  // Any short name is one edit away from some short keyword, so those need the same letters.
  constexpr std::size_t shortest_guess = 3;
  const std::string typed = to_upper(written(word));
  std::vector<std::string> candidates;
  for (const std::string_view keyword : keywords) {
    const bool plausible = std::min(typed.size(), keyword.size()) >= shortest_guess ||
                           std::ranges::is_permutation(typed, keyword);
    if (plausible && keyword != typed) candidates.emplace_back(keyword);
  }
  return suggest(typed, candidates);
}

void Cursor::fail(std::string_view what, std::string_view hint) {
  const auto error = [&](Span span, const std::string& found, std::string_view advice) {
    return ScriptError(span, fmt::format("expected {}, found {}", what, found), std::string(advice));
  };
  const Token& token = peek();
  if (after_bare_alias_) {
    missed_before_.insert(missed_before_.end(), missed_.begin(), missed_.end());
    const std::string guess = suggest_keyword(previous_, missed_before_);
    if (!guess.empty()) throw error(previous_, quote(written(previous_)), guess);
  }
  switch (token.kind) {
    case TokenKind::end: throw error(token.span, "the end of the script", hint);
    case TokenKind::string: throw error(token.span, "the string " + quote(token.text), hint);
    case TokenKind::quoted_name: throw error(token.span, "the name " + quote(token.text), hint);
    default: break;
  }
  const bool may_be_misspelt = token.kind == TokenKind::word && !is_reserved(token);
  const std::string guess = may_be_misspelt ? suggest_keyword(token.span, missed_) : "";
  throw error(token.span, quote(written(token.span)), guess.empty() ? hint : guess);
}

void Cursor::refuse(std::span<const Unsupported> features) {
  for (const Unsupported& feature : features) {
    if (const std::size_t count = match(feature.phrase, 0)) {
      throw_unsupported({peek().span.begin, peek(count - 1).span.end},
                        feature.name.empty() ? feature.phrase : feature.name, feature.hint);
    }
  }
}

Cursor::Level::Level(Cursor& cursor) : cursor_(cursor) {
  if (cursor.depth_ == limits::sql_depth) throw_too_deep(cursor.peek().span);
  ++cursor.depth_;
}

void throw_unsupported(Span span, std::string_view feature, std::string_view hint) {
  throw ScriptError(span, fmt::format("{} is not supported yet", feature), std::string(hint));
}

void throw_too_deep(Span span) {
  throw ScriptError(
      span, fmt::format("this is nested more than {} levels deep", limits::sql_depth),
      "each operator in a chain is a level; group a long chain with parentheses, or simplify it");
}

}  // namespace weir::sql
