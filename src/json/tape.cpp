#include "json/tape.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "json/tokens.hpp"

namespace weir::json {
namespace {

static_assert((limits::json_bytes / 2) + limits::json_depth < Node::max_extent,
              "a text's nodes must fit Node::extent");

}  // namespace

/// The state of one parse, kept apart from the tape so that it can live in registers.
///
/// Nearly every text ends in a closing bracket. Tokens can then run out only after such a bracket,
/// and with `ends_closed` nothing else looks for their end.
template <bool ends_closed>
class Tape::Builder {
 public:
  Builder(Tape& tape, std::span<const std::uint32_t> tokens)
      : tape_(tape),
        text_(tape.text_.data()),
        token_(tokens.data()),
        end_(&tokens.back()),
        node_(tape.nodes_.data()),
        next_backslash_(tape.text_.find('\\')) {}

  bool document() {
    while (true) {
      if (!descend_to_a_value()) return false;
      if (depth_ == 0 || peek() != ',') {
        if (!close_finished()) return false;
        if (depth_ == 0) return true;
      }
      ++token_;
      if (!begin_entry()) return false;
    }
  }

 private:
  /// Opens containers until it has read a scalar, or stands at the end of an empty one.
  bool descend_to_a_value() {
    while (true) {
      const char first = peek();
      if (first == '"') return string();
      if (first != '{' && first != '[') return bare_scalar(first);
      if (!open(first)) return false;
      if (peek() == closer_) return true;
      if (!begin_entry()) return false;
    }
  }

  [[nodiscard]] char peek() const { return !ends_closed && token_ == end_ ? '\0' : text_[*token_]; }

  bool fail(Problem problem) {
    tape_.failure_ = {.problem = problem, .offset = *token_};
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

  /// Closes containers up to the next comma, or to the end of the text.
  bool close_finished() {
    while (depth_ > 0) {
      const char next = token_ == end_ ? '\0' : text_[*token_];
      if (next == ',') return true;
      if (next != closer_) {
        return fail(closer_ == '}' ? Problem::expected_comma_or_brace : Problem::expected_comma_or_bracket);
      }
      container_->extent = static_cast<std::uint32_t>(node_ - container_) & Node::max_extent;
      ++token_;
      if (--depth_ == 0) break;
      container_ = tape_.open_[depth_ - 1];
      closer_ = Value(container_).is(Kind::object) ? '}' : ']';
    }
    return token_ == end_ || fail(Problem::trailing_text);
  }

  /// Counts the next element or member, and reads a member's name and colon.
  bool begin_entry() {
    ++container_->size;
    if (closer_ == ']') return true;
    if (peek() != '"') return fail(Problem::expected_name);
    if (!string()) return false;
    if (peek() != ':') return fail(Problem::expected_colon);
    ++token_;
    return true;
  }

  /// A number, `true`, `false` or `null`. It runs up to the next token, less the white space between.
  bool bare_scalar(char first) {
    if (!ends_closed && token_ == end_) return fail(Problem::expected_value);
    const char* end = text_ + token_[1];
    // Most numbers are a few digits with the next token right behind them.
    const std::size_t size = token_[1] - *token_;
    if (size <= ShortNumber::max_size && token_[1] >= ShortNumber::max_size &&
        ShortNumber(end, size).is_all_digits() && (first != '0' || size == 1)) {
      *node_++ = make_node(Kind::number, {end - size, size}, /*plain_integer=*/true, /*short_number=*/true);
      ++token_;
      return true;
    }

    while (is_space(end[-1])) --end;
    const std::string_view token(text_ + *token_, end);
    if (is_digit(first) || first == '-') {
      const NumberForm form = classify_number(token);
      if (form == NumberForm::invalid) return fail(Problem::bad_number);
      *node_++ = make_node(Kind::number, token, form == NumberForm::integer);
    } else if (token == "true" || token == "false" || token == "null") {
      *node_++ = make_node(first == 'n' ? Kind::null : Kind::boolean, token);
    } else {
      return fail(Problem::expected_value);
    }
    ++token_;
    return true;
  }

  bool string() {
    const std::size_t begin = *token_++ + 1;
    std::size_t end = *token_ - 1;
    while (text_[end] != '"') [[unlikely]]
      --end;  // white space
    *node_++ = make_node(Kind::string, {text_ + begin, end - begin});
    if (next_backslash_ > end) [[likely]]
      return true;
    next_backslash_ = tape_.text_.find('\\', end);
    return tape_.unescape(node_[-1]);
  }

  Tape& tape_;
  const char* text_;
  const std::uint32_t* token_;
  const std::uint32_t* end_;
  Node* node_;
  std::size_t next_backslash_;  // strings that end before it are used where they lie
  Node* container_ = nullptr;
  std::size_t depth_ = 0;
  char closer_ = '\0';
};

[[gnu::noinline]] bool Tape::unescape(Node& string) {
  char* const start = unescaped_.data() + unescaped_used_;
  std::string_view rest = Value(&string).text();
  const char* end = json::unescape(rest, start);
  if (!rest.empty()) {
    failure_ = {.problem = Problem::bad_escape,
                .offset = static_cast<std::size_t>(rest.begin() - text_.begin())};
    return false;
  }
  string = make_node(Kind::string, {start, end});
  unescaped_used_ += string.size;
  return true;
}

[[gnu::flatten]] const Node* Tape::build(std::string_view text, std::span<const std::uint32_t> tokens) {
  // A value follows a comma, a colon or a bracket, so at most every other token is one, except in
  // a run of opening brackets, which the limit on depth bounds. Unescaping never makes text longer.
  const std::size_t most_nodes = (tokens.size() / 2) + limits::json_depth + 1;
  if (nodes_.size() < most_nodes || unescaped_.size() < text.size()) grow(most_nodes, text.size());
  text_ = text;
  unescaped_used_ = 0;

  const char last = text[tokens[tokens.size() - 2]];
  const bool valid = last == '}' || last == ']' ? Builder<true>(*this, tokens).document()
                                                : Builder<false>(*this, tokens).document();
  return valid ? nodes_.data() : nullptr;
}

[[gnu::noinline]] void Tape::grow(std::size_t nodes, std::size_t bytes) {
  nodes_.resize(std::max(nodes_.size(), nodes));
  unescaped_.resize(std::max(unescaped_.size(), bytes));
}

}  // namespace weir::json
