#include "transport/files/value_scanner.hpp"

#include <array>

#include "base/text.hpp"

namespace weir::files {
namespace {

constexpr std::array<bool, 256> special_in_string = [] {
  std::array<bool, 256> table{};
  table['"'] = table['\\'] = table['\n'] = true;
  return table;
}();

}  // namespace

ValueScanner::Outcome ValueScanner::scan(std::string_view text, std::size_t& at) {
  std::size_t i = at;  // a local, which the compiler can keep in a register
  Outcome outcome = Outcome::open;
  while (outcome == Outcome::open && i < text.size()) {
    if (in_string_) {
      outcome = scan_string(text, i);
      continue;
    }
    const char c = text[i];
    if (c == '\n') {
      outcome = take_line_break();
    } else if (is_space(c)) {
      findings_.last_indent += at_line_start_ ? 1 : 0;
    } else {
      outcome = take_token(c);
      previous_ = c;
      at_line_start_ = false;
    }
    if (outcome == Outcome::open) ++i;
  }
  at = i;
  return outcome;
}

inline ValueScanner::Outcome ValueScanner::scan_string(std::string_view text, std::size_t& at) {
  if (escaped_) {
    escaped_ = false;
    if (text[at] != '\n') ++at;
  }
  while (at < text.size() && !special_in_string[static_cast<unsigned char>(text[at])]) ++at;
  if (at == text.size()) return Outcome::open;
  if (text[at] == '\n')
    return depth_ == 0 && !findings_.first_line_in_doubt ? Outcome::ended : Outcome::broken;
  escaped_ = in_string_ = text[at++] == '\\';
  return Outcome::open;
}

inline ValueScanner::Outcome ValueScanner::take_line_break() {
  if (depth_ == 0) return Outcome::ended;
  if (findings_.line_breaks++ == 0) findings_.is_block = depth_ == 1 && is_opener(previous_);
  findings_.last_indent = 0;
  at_line_start_ = true;
  return Outcome::open;
}

inline ValueScanner::Outcome ValueScanner::take_token(char c) {
  switch (c) {
    case '{':
    case '[': return take_opener(c);
    case '}':
    case ']': return take_closer(c);
    case ',':
      return depth_ == 0 && (setting_.in_array || is_closer(previous_)) ? Outcome::ended : Outcome::open;
    case ':':
      if (depth_ > 0 || previous_ != '"') return Outcome::open;
      doubt();  // a member without its object
      return Outcome::broken;
    case '"':
      in_string_ = true;
      if (at_line_start_ && depth_ == 1 && is_object_[0] && findings_.last_indent <= setting_.first_indent) {
        findings_.is_flat = true;
      }
      [[fallthrough]];
    default:
      if (previous_ == '"') doubt();  // strings and what lies between them may have changed places
      return Outcome::open;
  }
}

ValueScanner::Outcome ValueScanner::take_opener(char c) {
  if (depth_ == 0 && is_closer(previous_)) return Outcome::ended;
  const bool allowed =
      previous_ == '\0' || previous_ == ':' || previous_ == '[' || (previous_ == ',' && may_be_in('['));
  if (!allowed) {
    if (findings_.line_breaks > 0) return Outcome::broken;
    doubt();
  }
  if (at_line_start_ && findings_.last_indent <= setting_.margin) {
    if (setting_.wary) return Outcome::broken;
    findings_.opens_at_margin = true;
  }
  if (depth_ < is_object_.size()) is_object_[depth_] = c == '{';
  ++depth_;
  return Outcome::open;
}

ValueScanner::Outcome ValueScanner::take_closer(char c) {
  if (depth_ == 0) return c == ']' && setting_.in_array ? Outcome::ended : Outcome::open;
  if (!may_be_in(c == '}' ? '{' : '[')) {
    doubt();
    return Outcome::broken;
  }
  --depth_;
  return Outcome::open;
}

bool ValueScanner::may_be_in(char opener) const {
  return depth_ == 0 || depth_ > is_object_.size() || is_object_[depth_ - 1] == (opener == '{');
}

}  // namespace weir::files
