#include "expr/like_pattern.hpp"

#include <cstdint>

#include "base/utf8.hpp"

namespace weir::expr {
namespace {

std::size_t character_size(std::string_view text) {
  return static_cast<unsigned char>(text.front()) < 0x80 ? 1 : utf8::decode(text).size;
}

/// ksqlDB matches with a Java regular expression, whose wildcards stop at these.
bool starts_with_line_end(std::string_view text) {
  switch (text.front()) {
    case '\n':
    case '\r': return true;
    case '\xC2': return text.starts_with("\u0085");
    case '\xE2': return text.starts_with("\u2028") || text.starts_with("\u2029");
    default: return false;
  }
}

bool is_one_line(std::string_view text) {
  while (!text.empty() && !starts_with_line_end(text)) text.remove_prefix(1);
  return text.empty();
}

struct Element {
  enum class Kind : std::uint8_t { end, any_run, any_character, literal };
  Kind kind = Kind::end;
  std::string_view character;
};

Element take_element(std::string_view& pattern, std::string_view escape) {
  const bool escaped = !escape.empty() && pattern.starts_with(escape);
  if (escaped) pattern.remove_prefix(escape.size());
  if (pattern.empty()) return {};
  const std::string_view character = pattern.substr(0, character_size(pattern));
  pattern.remove_prefix(character.size());
  if (!escaped && character.front() == '%') return {Element::Kind::any_run};
  if (!escaped && character.front() == '_') return {Element::Kind::any_character};
  return {Element::Kind::literal, character};
}

/// Takes from `value` the one character that `element` stands for.
bool take_match(const Element& element, std::string_view& value) {
  if (element.kind == Element::Kind::end || value.empty() || !value.starts_with(element.character))
    return false;
  if (element.kind == Element::Kind::any_character && starts_with_line_end(value)) return false;
  value.remove_prefix(character_size(value));
  return true;
}

}  // namespace

bool LikePattern::ends_in_escape() const {
  if (escape.empty()) return false;
  bool odd = false;
  for (std::string_view rest = text; rest.ends_with(escape); rest.remove_suffix(escape.size())) odd = !odd;
  return odd;
}

// Only the latest % is ever retried: whatever an earlier one could still take, it can take too.
std::optional<bool> LikePattern::matches(std::string_view value) const {
  std::string_view pattern = text;
  std::string_view retry_pattern;
  std::string_view retry_value;  // empty until there is a %
  for (std::size_t steps = like_free_steps + like_steps_per_byte * (value.size() + text.size()); steps > 0;
       --steps) {
    if (pattern.empty() && value.empty()) return true;
    const Element element = take_element(pattern, escape);
    if (element.kind == Element::Kind::any_run) {
      if (pattern.empty()) return is_one_line(value);
      retry_pattern = pattern;
      retry_value = value;
    } else if (!take_match(element, value)) {
      if (value.empty() || retry_value.empty() || starts_with_line_end(retry_value)) return false;
      retry_value.remove_prefix(character_size(retry_value));
      pattern = retry_pattern;
      value = retry_value;
    }
  }
  return std::nullopt;
}

}  // namespace weir::expr
