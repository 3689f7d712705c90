#include "json/tape.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace weir::json {
namespace {

static_assert(limits::json_bytes < (1U << 28U), "Node::extent must hold the nodes of the largest text");

Node make_node(Kind kind, std::string_view text, bool plain_integer = false) {
  return {.text = text.data(),
          .size = static_cast<std::uint32_t>(text.size()),
          .extent = 1,
          .kind = static_cast<std::uint32_t>(kind) & 7U,
          .plain_integer = plain_integer ? 1U : 0U};
}

enum class NumberForm : std::uint8_t { invalid, integer, other };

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
  constexpr std::string_view escapes = "\"\\/bfnrt";
  constexpr std::string_view escaped = "\"\\/\b\f\n\r\t";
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

/// The state of one parse, kept apart from the tape so that it can live in registers.
class Tape::Builder {
 public:
  Builder(Tape& tape, std::string_view text, std::span<const std::uint32_t> tokens)
      : tape_(tape),
        text_(text),
        token_(tokens.data()),
        end_(&tokens.back()),
        node_(tape.nodes_.data()),
        unescaped_(tape.unescaped_.data()),
        next_backslash_(text.find('\\')) {}

  [[gnu::always_inline]] bool document() {
    while (true) {
      const char first = peek();
      const bool opens = first == '{' || first == '[';
      if (!(opens ? open(first) : scalar(first))) return false;

      if (!opens || peek() == closer_) {
        close_finished();
        if (depth_ == 0) return token_ == end_ || fail(Problem::trailing_text);
        if (!comma()) return false;
      }
      if (!begin_entry()) return false;
    }
  }

 private:
  [[nodiscard]] char peek() const { return token_ == end_ ? '\0' : text_[*token_]; }

  bool fail(Problem problem) { return fail(problem, *token_); }
  bool fail(Problem problem, std::size_t offset) {
    tape_.failure_ = {.problem = problem, .offset = offset};
    return false;
  }

  bool open(char opener) {
    if (depth_ == limits::json_depth) return fail(Problem::too_deep);
    tape_.open_[depth_++] = container_ = node_;
    *node_++ = make_node(opener == '{' ? Kind::object : Kind::array, {});
    closer_ = opener == '{' ? '}' : ']';
    ++token_;
    return true;
  }

  void close_finished() {
    while (depth_ > 0 && peek() == closer_) {
      container_->extent = static_cast<std::uint32_t>(node_ - container_) & 0xFFFFFFFU;
      ++token_;
      if (--depth_ == 0) return;
      container_ = tape_.open_[depth_ - 1];
      closer_ = Value(container_).is(Kind::object) ? '}' : ']';
    }
  }

  bool comma() {
    if (peek() != ',') {
      return fail(closer_ == '}' ? Problem::expected_comma_or_brace : Problem::expected_comma_or_bracket);
    }
    ++token_;
    return true;
  }

  /// Counts the next element or member, and reads a member's name and colon.
  [[gnu::always_inline]] bool begin_entry() {
    ++container_->size;
    if (closer_ == ']') return true;
    if (peek() != '"') return fail(Problem::expected_name);
    if (!string()) return false;
    if (peek() != ':') return fail(Problem::expected_colon);
    ++token_;
    return true;
  }

  /// A token runs up to the next one, less the white space between them.
  [[nodiscard]] std::string_view token_text() const {
    std::size_t end = token_[1];
    while (is_space(text_[end - 1])) --end;
    return {text_.data() + *token_, end - *token_};
  }

  [[gnu::always_inline]] bool scalar(char first) {
    if (first == '"') return string();
    if (token_ == end_) return fail(Problem::expected_value);
    const std::string_view token = token_text();
    if (is_digit(first) || first == '-') {
      const NumberForm form = classify_number(token);
      if (form == NumberForm::invalid) return fail(Problem::bad_number);
      *node_++ = make_node(Kind::number, token, form == NumberForm::integer);
    } else if (token == "true" || token == "false") {
      *node_++ = make_node(Kind::boolean, token);
    } else if (token == "null") {
      *node_++ = make_node(Kind::null, token);
    } else {
      return fail(Problem::expected_value);
    }
    ++token_;
    return true;
  }

  [[gnu::always_inline]] bool string() {
    const std::string_view token = token_text();
    std::string_view contents(token.data() + 1, token.size() - 2);
    if (next_backslash_ < token_[1]) [[unlikely]] {
      const char* end = unescape(contents, unescaped_);
      if (end == nullptr) return fail(Problem::bad_escape, contents.data() - text_.data());
      contents = {unescaped_, end};
      unescaped_ += contents.size();
      next_backslash_ = text_.find('\\', token_[1]);
    }
    *node_++ = make_node(Kind::string, contents);
    ++token_;
    return true;
  }

  /// Returns the end of what it wrote; or null, leaving `rest` at the bad escape.
  static char* unescape(std::string_view& rest, char* out) {
    while (true) {
      const std::string_view plain = rest.substr(0, rest.find('\\'));
      out = std::ranges::copy(plain, out).out;
      rest.remove_prefix(plain.size());
      if (rest.empty()) return out;
      const std::optional<char32_t> code_point = take_escape(rest);
      if (!code_point) return nullptr;
      out = utf8::encode(*code_point, out);
    }
  }

  Tape& tape_;
  std::string_view text_;
  const std::uint32_t* token_;
  const std::uint32_t* end_;
  Node* node_;
  char* unescaped_;
  std::size_t next_backslash_;  // strings that end before it are used where they lie
  Node* container_ = nullptr;
  std::size_t depth_ = 0;
  char closer_ = '\0';
};

const Node* Tape::build(std::string_view text, std::span<const std::uint32_t> tokens) {
  // A value follows a comma, a colon or a bracket, so at most every other token is one, except in
  // a run of opening brackets, which the limit on depth bounds. Unescaping never makes text longer.
  const std::size_t most_nodes = (tokens.size() / 2) + limits::json_depth + 1;
  if (nodes_.size() < most_nodes) nodes_.resize(most_nodes);
  if (unescaped_.size() < text.size()) unescaped_.resize(text.size());
  return Builder(*this, text, tokens).document() ? nodes_.data() : nullptr;
}

}  // namespace weir::json
