#include "json/parser.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <new>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "json/skeletons.hpp"
#include "json/tape.hpp"

namespace weir::json {
namespace {

constexpr std::size_t initial_bytes = 4 * limits::kib;
/// Room for texts larger than this is given back once they are small again.
constexpr std::size_t kept_bytes = 256 * limits::kib;

/// Finds what simdjson's first stage refused, since it does not say where.
Failure locate(std::string_view text) {
  if (const std::size_t valid = utf8::valid_prefix(text); valid < text.size()) {
    return {.problem = Problem::bad_utf8, .offset = valid};
  }
  std::optional<std::size_t> open_quote;
  bool escaped = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (open_quote && static_cast<unsigned char>(text[i]) < 0x20) {
      return {.problem = Problem::control_character, .offset = i};
    }
    if (text[i] == '"' && !escaped) open_quote = open_quote ? std::nullopt : std::optional(i);
    escaped = text[i] == '\\' && !escaped;
  }
  return {.problem = open_quote ? Problem::unclosed_string : Problem::empty,
          .offset = open_quote.value_or(0)};
}

/// The word or the one character at the front of `rest`.
std::string found(std::string_view rest) {
  if (rest.empty()) return "the end of the text";
  if (rest.starts_with(utf8::byte_order_mark)) return "a byte-order mark";
  if (rest.starts_with('"')) return "a string";
  if (rest.starts_with('\'')) return "a single quote";
  return quote(rest.substr(0, std::max<std::size_t>(1, rest.find_first_of(" \t\r\n,:[]{}\""))));
}

std::string explain(Failure failure, std::string_view text) {
  const std::string_view rest = text.substr(failure.offset);
  switch (failure.problem) {
    case Problem::too_large:
      return fmt::format("{} is more than the limit of {}", count_of(text.size(), "byte"),
                         describe_bytes(limits::json_bytes));
    case Problem::too_deep:
      return fmt::format("nested deeper than the limit of {} levels", limits::json_depth);
    case Problem::empty: return "the text is empty";
    case Problem::bad_utf8:
      return fmt::format("byte 0x{:02X} is not valid UTF-8", static_cast<unsigned char>(rest.front()));
    case Problem::control_character:
      return fmt::format("a string holds the unescaped control character {}", printable(rest.substr(0, 1)));
    case Problem::unclosed_string: return "the text ends inside a string";
    case Problem::bad_escape:
      return fmt::format(
          "{} is not a valid escape",
          quote(rest.substr(0, rest.starts_with("\\u") ? std::min<std::size_t>(6, rest.find('"')) : 2)));
    case Problem::bad_number: return found(rest) + " is not a valid number";
    case Problem::expected_value: return "expected a value, found " + found(rest);
    case Problem::expected_name: return "expected a field name in double quotes, found " + found(rest);
    case Problem::expected_colon: return R"(expected ":", found )" + found(rest);
    case Problem::expected_comma_or_bracket: return R"(expected "," or "]", found )" + found(rest);
    case Problem::expected_comma_or_brace: return R"(expected "," or "}", found )" + found(rest);
    case Problem::trailing_text: return "trailing text after the value: " + found(rest);
  }
  std::unreachable();
}

}  // namespace

class Parser::Impl {
 public:
  Impl() {
    if (simdjson::get_active_implementation()->create_dom_parser_implementation(initial_bytes, 1, indexer_)) {
      throw std::bad_alloc();
    }
  }

  const Node* parse(std::string_view text) {
    const Node* root = skeletons_.match(text);
    return root != nullptr ? root : parse_anew(text);
  }

  [[nodiscard]] SyntaxError error() const {
    const Failure found = failure();
    return {.offset = found.offset, .message = explain(found, text_)};
  }

 private:
  [[gnu::noinline]] const Node* parse_anew(std::string_view text) {
    text_ = text;
    indexed_ = false;
    if (text.size() > limits::json_bytes) return nullptr;
    const std::size_t capacity = indexer_->capacity();
    if (text.size() > capacity || (capacity > kept_bytes && text.size() < capacity / 16)) resize(text.size());
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    if (indexer_->stage1(bytes, text.size(), simdjson::stage1_mode::regular)) return nullptr;
    indexed_ = true;
    // simdjson puts the length of the text after the last token.
    const std::span tokens(indexer_->structural_indexes.get(), indexer_->n_structural_indexes + 1);
    const Node* root = tape_.build(text, tokens);
    if (root != nullptr) skeletons_.learn(text, tokens, Value(root));
    return root;
  }

  void resize(std::size_t bytes) {
    if (indexer_->set_capacity(std::bit_ceil(std::max(bytes, initial_bytes)))) throw std::bad_alloc();
    tape_ = Tape();
  }

  [[nodiscard]] Failure failure() const {
    if (indexed_) return tape_.failure();
    return text_.size() > limits::json_bytes ? Failure{.problem = Problem::too_large} : locate(text_);
  }

  // simdjson's first stage: it checks UTF-8 and finds the tokens with the widest vectors the CPU has.
  std::unique_ptr<simdjson::internal::dom_parser_implementation> indexer_;
  Tape tape_;
  Skeletons skeletons_;
  std::string_view text_;
  bool indexed_ = false;
};

Parser::Parser() : impl_(std::make_unique<Impl>()) {}
Parser::Parser(Parser&&) noexcept = default;
Parser& Parser::operator=(Parser&&) noexcept = default;
Parser::~Parser() = default;

std::optional<Value> Parser::parse(std::string_view text) {
  const Node* root = impl_->parse(text);
  if (root == nullptr) return std::nullopt;
  return Value(root);
}

SyntaxError Parser::error() const { return impl_->error(); }

std::string instruction_set() { return simdjson::get_active_implementation()->name(); }

}  // namespace weir::json
