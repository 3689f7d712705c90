#include "functions/java_regex.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "functions/java_classes.hpp"
#include "functions/text_tools.hpp"

namespace weir::functions {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr int max_depth = 100;
constexpr std::string_view line_breaks = R"(\n\r\x{85}\x{2028}\x{2029})";
/// Not between the two characters of CRLF.
constexpr std::string_view outside_crlf = R"((?!(?<=\r)\n))";

bool is_letter(char c) { return to_lower(c) != to_upper(c); }

/// A union of characters, as in brackets. PCRE2 has classes within classes too, but 10.47 cannot
/// compile them in a pattern that also looks behind, so those become groups.
struct CharacterSet {
  std::string members;
  /// Expressions that match one character, each after a `|`.
  std::string others;

  [[nodiscard]] bool empty() const { return members.empty() && others.empty(); }

  [[nodiscard]] std::string expression() const {
    if (others.empty()) return fmt::format("[{}]", members);
    return members.empty() ? fmt::format("(?>{})", others.substr(1))
                           : fmt::format("(?>[{}]{})", members, others);
  }
};

/// Reads Java's grammar and writes every construct out in full, so that no flag or default of an
/// engine decides what it means. The functions that give a bool say whether what they read can match
/// empty text. A mistake is remembered and ends the input.
class Translator {
 public:
  explicit Translator(std::string_view pattern) : rest_(pattern) {}

  std::expected<TranslatedRegex, std::string> run() {
    alternatives();
    if (!rest_.empty()) fail("a ) has no (");
    if (!error_.empty()) return std::unexpected(error_);
    return std::move(out_);
  }

 private:
  void fail(std::string message) {
    if (error_.empty()) error_ = std::move(message);
    rest_ = {};
    quoting_ = false;
  }

  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  char32_t take() {
    if (rest_.empty()) {
      fail("it ends too soon");
      return 0;
    }
    const utf8::Decoded next = utf8::decode(rest_);
    rest_.remove_prefix(next.size);
    return next.code_point;
  }

  std::string_view take_until(char end) {
    const std::size_t size = rest_.find(end);
    if (size == npos) {
      fail(fmt::format("a {} is missing", end));
      return {};
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size + 1);
    return taken;
  }

  [[nodiscard]] bool has(char flag) const { return flags_.contains(flag); }
  [[nodiscard]] bool folds_unicode() const { return has('i') && (has('u') || has('U')); }
  /// Whether one of these comes next, and as syntax.
  [[nodiscard]] bool at(std::string_view marks) const {
    return !quoting_ && !rest_.empty() && marks.contains(rest_.front());
  }

  /// Passes \Q and \E, and white space and comments under the flag x. False at the end.
  bool more() {
    while (true) {
      if (accept(quoting_ ? "\\E" : "\\Q")) {
        quoting_ = !quoting_;
      } else if (has('x') && at(" \t\n\v\f\r")) {
        rest_.remove_prefix(1);
      } else if (has('x') && at("#")) {
        rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
      } else {
        return !rest_.empty();
      }
    }
  }

  void emit(std::string_view text) {
    out_.for_pcre2 += text;
    out_.for_re2 += text;
  }

  void emit_for_pcre2(std::string_view text) {
    out_.for_pcre2 += text;
    out_.needs_pcre2 = true;
  }

  void emit_class(const std::string& expression) {
    emit(folds_unicode() ? fmt::format("(?i:{})", expression) : expression);
  }

  bool alternatives() {
    bool any_empty = false;
    bool all_empty = true;
    while (more() && !at(")")) {
      if (at("|")) {
        rest_.remove_prefix(1);
        emit("|");
        any_empty |= std::exchange(all_empty, true);
      } else {
        all_empty &= repeated(atom());
      }
    }
    return any_empty || all_empty;
  }

  /// Reads the quantifier of an atom, if it has one.
  bool repeated(bool can_be_empty) {
    if (!more() || !at("?*+{")) return can_be_empty;
    bool optional = !at("+");
    if (accept("{")) {
      const std::string_view bounds = take_until('}');
      if (bounds.empty() || bounds.starts_with(',') || bounds.find_first_not_of("0123456789,") != npos ||
          std::ranges::count(bounds, ',') > 1) {
        fail("a { does not start a repeat such as {2,5}");
      }
      optional = bounds.substr(0, bounds.find(',')).find_first_not_of('0') == npos;
      emit(fmt::format("{{{}}}", bounds));
      // RE2 would take {02} as plain text.
      out_.needs_pcre2 |= bounds.contains(",0") || (bounds.starts_with('0') && !bounds.starts_with("0,"));
    } else {
      emit(rest_.substr(0, 1));
      rest_.remove_prefix(1);
    }
    if (accept("?")) {
      emit("?");
    } else if (accept("+")) {
      emit_for_pcre2("+");
    }
    // RE2 does not end a loop on an empty turn as a backtracking engine does.
    out_.needs_pcre2 |= can_be_empty;
    return can_be_empty || optional;
  }

  bool atom() {
    if (at("?*+{")) fail(fmt::format("{} has nothing to repeat", rest_.front()));
    if (!at("([.^$\\")) {
      literal(take());
      return false;
    }
    switch (take()) {
      case '(': return group();
      case '\\': return escape();
      case '^': line_start(); return true;
      case '$': line_end(has('m')); return true;
      case '[': emit_class(brackets()); return false;
      default: emit(has('s') ? "(?s:.)" : fmt::format("[^{}]", breaks())); return false;
    }
  }

  void literal(char32_t character) {
    std::string members;
    add_range(members, character, character);
    emit_class("[" + members + "]");
  }

  /// Without the flag u, only ASCII letters have another case.
  void add_range(std::string& members, char32_t first, char32_t last) const {
    append_class_range(members, first, last);
    if (!has('i')) return;
    for (const char32_t a : {U'a', U'A'}) {
      const char32_t from = std::max(first, a);
      const char32_t to = std::min<char32_t>(last, a + 25);
      if (from <= to) append_class_range(members, from ^ 0x20U, to ^ 0x20U);
    }
  }

  [[nodiscard]] std::string_view breaks() const { return has('d') ? "\\n" : line_breaks; }

  void line_start() {
    if (!has('m')) return emit("(?:\\A)");
    emit_for_pcre2(fmt::format(R"((?:(?<![^{}]){}(?!\z)))", breaks(), has('d') ? "" : outside_crlf));
  }

  void line_end(bool of_any_line) {
    const std::string_view guard = has('d') ? "" : outside_crlf;
    if (of_any_line) return emit_for_pcre2(fmt::format("(?:(?![^{}]){})", breaks(), guard));
    out_.for_pcre2 += fmt::format(R"((?:(?=(?:{}[{}])?\z){}))", has('d') ? "" : "\\r\\n|", breaks(), guard);
    out_.for_re2 += "\\z";
    out_.has_end_anchor = true;
  }

  /// Java counts any letter or digit as part of a word here, though not in \w.
  void word_boundary(bool wanted) {
    out_.for_pcre2 += fmt::format("(?:(?<={0})(?{1}{0})|(?<!{0})(?{2}{0}))", R"([\p{L}\p{Nd}\p{Mn}_])",
                                  wanted ? '!' : '=', wanted ? '=' : '!');
    out_.for_re2 += wanted ? "\\b" : "\\B";
    out_.has_word_boundary = true;
  }

  bool group() {
    for (const std::string_view kind : {"?=", "?!", "?<=", "?<!", "?>"}) {
      if (!accept(kind)) continue;
      emit_for_pcre2(fmt::format("({}", kind));
      return group_body(flags_) || kind != "?>";
    }
    if (accept("?<")) {
      const std::string_view name = take_until('>');
      const auto is_alphanumeric = [](char c) { return is_letter(c) || is_digit(c); };
      if (name.empty() || !is_letter(name.front()) || !std::ranges::all_of(name, is_alphanumeric) ||
          !out_.group_names.emplace(name, out_.groups + 1).second) {
        fail(fmt::format("the group name {} is taken, or is not letters and digits", quote(name)));
      }
    } else if (accept("?")) {
      return flagged_group();
    }
    ++out_.groups;
    emit("(");
    return group_body(flags_);
  }

  bool flagged_group() {
    const std::string outer = flags_;
    for (bool on = true; at("idmsuxU-"); rest_.remove_prefix(1)) {
      if (at("-")) on = false;
      std::erase(flags_, rest_.front());
      if (on) flags_ += rest_.front();
    }
    if (accept(")")) {
      if (more() && at("?*+{")) fail("flags cannot be repeated");
      return true;
    }
    if (!accept(":")) fail("a group starts with an unknown flag");
    emit("(?:");
    return group_body(outer);
  }

  bool group_body(std::string flags_after) {
    if (++depth_ > max_depth) fail(fmt::format("it is nested more than {} deep", max_depth));
    const bool can_be_empty = alternatives();
    --depth_;
    if (!accept(")")) fail("a ) is missing");
    emit(")");
    flags_ = std::move(flags_after);
    return can_be_empty;
  }

  /// After a backslash, outside brackets.
  bool escape() {
    if (CharacterSet set; named_class(set)) {
      emit(set.expression());
      return false;
    }
    if (at("123456789k")) {
      back_reference();
      return true;
    }
    if (!at("AbBGRXzZ")) {
      literal(escaped_character());
      return false;
    }
    switch (const char32_t letter = take()) {
      case 'A': emit("(?:\\A)"); break;
      case 'z': emit("(?:\\z)"); break;
      case 'Z': line_end(false); break;
      case 'G': emit_for_pcre2("(?:\\G)"); break;
      case 'R': emit(R"((?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}]))"); return false;
      case 'X': emit_for_pcre2("\\X"); return false;
      default: word_boundary(letter == 'b');
    }
    return true;
  }

  void back_reference() {
    std::size_t number = 0;
    if (accept("k")) {
      const auto found = out_.group_names.find(accept("<") ? take_until('>') : "");
      if (found == out_.group_names.end()) return fail("\\k names no earlier group");
      number = found->second;
    } else {
      number = take() - U'0';
      while (at("0123456789") && (number * 10) + (rest_.front() - '0') <= out_.groups) {
        number = (number * 10) + (take() - U'0');
      }
    }
    emit_for_pcre2(fmt::format("(?{}:\\g{{{}}})", has('i') ? "i" : "", number));
  }

  /// After a backslash. False if no named class follows.
  bool named_class(CharacterSet& set) {
    if (!at("dDhHsSvVwWpP")) return false;
    const auto letter = static_cast<char>(take());
    std::string name = {'\\', to_lower(letter)};
    if (to_lower(letter) == 'p') {
      name = accept("{") ? std::string(take_until('}')) : std::string(1, static_cast<char>(take()));
    }
    const std::optional<NamedClass> found = java_class(name, letter == to_upper(letter), has('U'), has('i'));
    if (found) {
      if (found->is_complement) {
        set.others += fmt::format("|[^{}]", found->members);
      } else {
        set.members += found->members;
      }
      out_.needs_pcre2 |= found->needs_pcre2;
    } else {
      fail(fmt::format("the property {} is unknown or not supported", quote(name)));
    }
    return true;
  }

  char32_t hex_character(std::string_view digits) {
    const int code = hex_value(digits);
    if (code >= 0 && code <= 0x10FFFF) return static_cast<char32_t>(code);
    fail("an escape needs the hexadecimal code of a character");
    return 0;
  }

  char32_t take_hex(std::size_t count) {
    if (rest_.size() < count) return hex_character("");
    const std::string_view digits = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return hex_character(digits);
  }

  char32_t take_octal() {
    if (!at("01234567")) fail("\\0 needs octal digits");
    char32_t code = 0;
    for (int digits = 0; digits < 3 && code < 040 && at("01234567"); ++digits)
      code = (code * 8) + (take() - U'0');
    return code;
  }

  /// After a backslash.
  char32_t escaped_character() {
    constexpr std::string_view letters = "tnrfae";
    if (at(letters)) return U"\t\n\r\f\a\x1B"[letters.find(static_cast<char>(take()))];
    if (accept("0")) return take_octal();
    if (accept("c")) return take() ^ 0x40U;
    if (accept("x{")) return hex_character(take_until('}'));
    if (accept("x")) return take_hex(2);
    if (accept("u")) {
      const char32_t unit = take_hex(4);
      if (!utf8::is_high_surrogate(unit) || !accept("\\u")) return unit;
      const char32_t low = take_hex(4);
      return utf8::is_low_surrogate(low) ? utf8::join_surrogates(unit, low) : unit;
    }
    if (!rest_.empty() && (is_letter(rest_.front()) || is_digit(rest_.front()))) {
      fail(fmt::format("\\{} is unknown or not supported here", rest_.front()));
    }
    return take();
  }

  /// After a [, up to its ].
  std::string brackets() {
    if (++depth_ > max_depth) fail(fmt::format("it is nested more than {} deep", max_depth));
    const bool negated = accept("^");
    std::string conditions;  // a look-ahead for each set that && follows
    CharacterSet set;
    while (more() && ((set.empty() && conditions.empty()) || !at("]"))) {
      if (!quoting_ && accept("[")) {
        set.others += "|" + brackets();
      } else if (quoting_ || !accept("&&")) {
        class_member(set);
      } else if (!set.empty()) {
        conditions += fmt::format("(?={})", std::exchange(set, CharacterSet()).expression());
      }
    }
    --depth_;
    if (!accept("]")) fail("a ] is missing");
    if (conditions.empty() && set.others.empty())
      return fmt::format("[{}{}]", negated ? "^" : "", set.members);
    out_.needs_pcre2 = true;
    const std::string all = conditions + (set.empty() ? "(?s:.)" : set.expression());
    return negated ? fmt::format("(?:(?!{})(?s:.))", all) : fmt::format("(?:{})", all);
  }

  void class_member(CharacterSet& set) {
    const bool escaped = !quoting_ && accept("\\");
    if (escaped && named_class(set)) return;
    const char32_t first = escaped ? escaped_character() : take();
    char32_t last = first;
    if (more() && at("-") && !rest_.starts_with("-]") && !rest_.starts_with("-[")) {
      rest_.remove_prefix(1);
      last = more() && !quoting_ && accept("\\") ? escaped_character() : take();
      if (last < first) fail("a range of characters runs backwards");
    }
    add_range(set.members, first, last);
  }

  std::string_view rest_;
  std::string flags_;  // the letters of those that are on
  bool quoting_ = false;
  int depth_ = 0;
  std::string error_;
  TranslatedRegex out_;
};

}  // namespace

std::expected<TranslatedRegex, std::string> translate_java_regex(std::string_view pattern) {
  return Translator(pattern).run();
}

}  // namespace weir::functions
