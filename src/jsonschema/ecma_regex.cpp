#include "jsonschema/ecma_regex.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "jsonschema/limits.hpp"

namespace weir::jsonschema {
namespace {

constexpr char32_t last_code_point = 0x10FFFF;
constexpr std::string_view every_character = R"(\x{0}-\x{10ffff})";

/// Sets of characters, as the first and last of each range.
constexpr std::u32string_view digits = U"09";
constexpr std::u32string_view word_characters = U"09AZ__az";
constexpr std::u32string_view white_space =
    U"\t\r  \u00A0\u00A0\u1680\u1680\u2000\u200A\u2028\u2029\u202F\u202F\u205F\u205F\u3000\u3000\uFEFF\uFEFF";

/// The engines know general categories by their short names only.
constexpr std::string_view category_names =
    " Letter=L Cased_Letter=L& LC=L& Uppercase_Letter=Lu Lowercase_Letter=Ll Titlecase_Letter=Lt"
    " Modifier_Letter=Lm Other_Letter=Lo Mark=M Combining_Mark=M Nonspacing_Mark=Mn Spacing_Mark=Mc"
    " Enclosing_Mark=Me Number=N Decimal_Number=Nd digit=Nd Letter_Number=Nl Other_Number=No Punctuation=P"
    " punct=P Connector_Punctuation=Pc Dash_Punctuation=Pd Open_Punctuation=Ps Close_Punctuation=Pe"
    " Initial_Punctuation=Pi Final_Punctuation=Pf Other_Punctuation=Po Symbol=S Math_Symbol=Sm"
    " Currency_Symbol=Sc Modifier_Symbol=Sk Other_Symbol=So Separator=Z Space_Separator=Zs"
    " Line_Separator=Zl Paragraph_Separator=Zp Other=C Control=Cc cntrl=Cc Format=Cf Surrogate=Cs"
    " Private_Use=Co Unassigned=Cn Assigned=^Cn ";

bool is_letter(char32_t c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_alphanumeric(char32_t c) { return is_letter(c) || (c >= '0' && c <= '9'); }
bool is_surrogate(char32_t c) { return utf8::is_high_surrogate(c) || utf8::is_low_surrogate(c); }

std::string literal(char32_t c) {
  if (is_alphanumeric(c)) return {static_cast<char>(c)};
  return fmt::format("\\x{{{:x}}}", static_cast<std::uint32_t>(c));
}

/// Part of a class. Surrogates are left out: text never holds one, and PCRE2 refuses them.
std::string range(char32_t first, char32_t last) {
  if (is_surrogate(first)) first = 0xE000;
  if (is_surrogate(last)) last = 0xD7FF;
  if (first > last) return {};
  return first == last ? literal(first) : literal(first) + '-' + literal(last);
}

std::string ranges(std::u32string_view set, bool negated) {
  std::string out;
  char32_t next = 0;
  for (std::size_t i = 0; i < set.size(); i += 2) {
    out += negated ? range(next, set[i] - 1) : range(set[i], set[i + 1]);
    next = set[i + 1] + 1;
  }
  return negated ? out + range(next, last_code_point) : out;
}

std::string bracket(std::string_view contents, bool negated) {
  if (contents.empty()) return bracket(every_character, !negated);
  return fmt::format("[{}{}]", negated ? "^" : "", contents);
}

/// What an earlier pass learnt, since a back-reference may come before its group.
struct Groups {
  std::vector<std::string_view> names;  ///< One for each capturing group; empty if it has none.
  bool referred_to = false;
};

class Translator {
 public:
  Translator(std::string_view source, const Groups* known) : rest_(source), known_(known) {}

  TranslatedRegex run() {
    while (!rest_.empty()) term();
    if (!open_.empty()) fail("a group is not closed");
    return std::move(result_);
  }

  [[nodiscard]] const Groups& groups() const { return groups_; }

 private:
  /// One character, or else a set in the syntax of a class's contents.
  struct Atom {
    std::optional<char32_t> character;
    std::string set;
    [[nodiscard]] std::string as_set() const { return character ? range(*character, *character) : set; }
  };

  void fail(std::string message) {
    if (result_.error.empty()) result_.error = std::move(message);
    rest_ = {};
  }

  void emit(std::string_view text, bool repeatable) {
    result_.text += text;
    repeatable_ = repeatable;
  }

  bool take(std::string_view prefix) {
    const bool found = rest_.starts_with(prefix);
    if (found) rest_.remove_prefix(prefix.size());
    return found;
  }

  char32_t take_character() {
    const utf8::Decoded next = utf8::decode(rest_);
    rest_.remove_prefix(next.size);
    return next.code_point;
  }

  /// With `width`, exactly that many digits.
  std::optional<std::uint32_t> take_number(int base, std::size_t width = 0) {
    const std::string_view text = width == 0 ? rest_ : rest_.substr(0, width);
    std::uint32_t number = UINT32_MAX;  // stays if the digits overflow
    const std::size_t size = std::from_chars(text.begin(), text.end(), number, base).ptr - text.begin();
    if (size == 0 || size < width) return std::nullopt;
    rest_.remove_prefix(size);
    return number;
  }

  std::string_view take_name(char closer) {
    const std::string_view name = rest_.substr(0, rest_.find(closer));
    const bool plain = std::ranges::all_of(name, [](unsigned char c) {
      return is_alphanumeric(c) || c == '_' || c == '$' || c == '=' || c >= 0x80;
    });
    if (name.empty() || name.size() == rest_.size() || !plain || is_digit(name.front())) {
      fail(fmt::format("expected a name and then \"{}\"", closer));
    } else {
      rest_.remove_prefix(name.size() + 1);
    }
    return name;
  }

  void term() {
    if (counted_repeat()) return;
    switch (const char32_t c = take_character()) {
      case '^': emit("\\A", false); break;
      case '$': emit("\\z", false); break;
      case '|': emit("|", false); break;
      case '.': emit(R"([^\n\r\x{2028}\x{2029}])", true); break;
      case '(': open_group(); break;
      case ')': close_group(); break;
      case '[': character_class(); break;
      case '\\': escape(); break;
      case '*':
      case '+':
      case '?': repeat(std::string(1, static_cast<char>(c))); break;
      default: emit(literal(c), true);
    }
  }

  void repeat(const std::string& quantifier) {
    if (!repeatable_) fail(quote(quantifier) + " has nothing to repeat");
    emit(take("?") ? quantifier + '?' : quantifier, false);
  }

  bool counted_repeat() {
    const std::string_view before = rest_;
    const std::optional<std::uint32_t> least = take("{") ? take_number(10) : std::nullopt;
    const std::optional<std::uint32_t> most = least && take(",") ? take_number(10) : least;
    if (!least || !take("}")) {
      rest_ = before;
      return false;
    }
    if (most && *most < *least) fail("the numbers of a repeat are out of order");
    // RE2 refuses most counts above its limit, but reads very long ones as plain text.
    if (most.value_or(*least) > UINT16_MAX) result_.needs_pcre2 = true;
    repeat(fmt::format("{{{},{}}}", *least, most ? std::to_string(*most) : ""));
    return true;
  }

  void open_group() {
    for (const std::string_view kind : {"?=", "?!", "?<=", "?<!", "?:", "?i:"}) {
      if (!take(kind)) continue;
      const bool looks_around = !kind.ends_with(':');
      result_.needs_pcre2 = result_.needs_pcre2 || looks_around;
      open_.push_back(!looks_around);
      emit(fmt::format("({}", kind), false);
      return;
    }
    if (rest_.starts_with("?i)")) fail("ECMA-262 has no \"(?i)\"; write \"(?i:...)\"");
    groups_.names.push_back(take("?<") ? take_name('>') : std::string_view());
    if (groups_.names.back().empty() && rest_.starts_with('?')) {
      fail(fmt::format("\"({}\" does not start a group in ECMA-262", printable(rest_.substr(0, 2))));
    }
    open_.push_back(true);
    emit(known_ == nullptr ? "(?:" : "(", false);
  }

  void close_group() {
    if (open_.empty()) {
      fail("\")\" closes no group");
      return;
    }
    emit(")", open_.back());
    open_.pop_back();
  }

  void escape() {
    if (take("b")) {
      emit("\\b", false);
    } else if (take("B")) {
      result_.needs_pcre2 = true;  // RE2 finds one between the bytes of a character
      emit("\\B", false);
    } else if (take("k<")) {
      const std::string_view name = take_name('>');
      back_reference(known_ == nullptr ? 0
                                       : std::ranges::find(known_->names, name) - known_->names.begin() + 1);
    } else if (const auto number = rest_.starts_with('0') ? std::nullopt : take_number(10)) {
      back_reference(*number);
    } else {
      const Atom atom = escaped_atom();
      emit(bracket(atom.as_set(), false), true);
    }
  }

  void back_reference(std::size_t group) {
    groups_.referred_to = result_.needs_pcre2 = true;
    if (known_ != nullptr && group > known_->names.size()) fail("a back-reference names no group");
    emit(fmt::format("\\g{{{}}}", group), true);
  }

  void character_class() {
    const bool negated = take("^");
    std::string contents;
    while (!take("]")) {
      if (rest_.empty()) {
        fail("\"[\" is not closed");
        return;
      }
      const Atom first = class_atom();
      if (rest_.size() < 2 || rest_[1] == ']' || !take("-")) {
        contents += first.as_set();
        continue;
      }
      const Atom last = class_atom();
      if (!first.character || !last.character) {
        contents += first.as_set() + literal('-') + last.as_set();
      } else if (*first.character > *last.character) {
        fail("a range of characters is out of order");
      } else {
        contents += range(*first.character, *last.character);
      }
    }
    emit(bracket(contents, negated), true);
  }

  Atom class_atom() {
    if (take("\\b")) return {.character = '\b'};
    return take("\\") ? escaped_atom() : Atom{.character = take_character()};
  }

  Atom escaped_atom() {
    if (rest_.empty()) {
      fail("it ends with a backslash");
      return {};
    }
    const char32_t c = take_character();
    switch (c) {
      case 'd':
      case 'D': return {.set = ranges(digits, c == 'D')};
      case 'w':
      case 'W': return {.set = ranges(word_characters, c == 'W')};
      case 's':
      case 'S': return {.set = ranges(white_space, c == 'S')};
      case 'p':
      case 'P':
        if (take("{")) return {.set = property(c == 'P')};
        break;
      default:
        if (const std::optional<char32_t> character = escaped_character(c)) return {.character = character};
    }
    fail(fmt::format("\"\\{}\" does not start a valid escape in ECMA-262", static_cast<char>(c)));
    return {};
  }

  std::optional<char32_t> escaped_character(char32_t c) {
    switch (c) {
      case 'f': return '\f';
      case 'n': return '\n';
      case 'r': return '\r';
      case 't': return '\t';
      case 'v': return '\v';
      case 'x': return take_number(16, 2);
      case 'u': return unicode_escape();
      case '0': return rest_.empty() || !is_digit(rest_.front()) ? std::optional(U'\0') : std::nullopt;
      case 'c':
        if (rest_.empty() || !is_letter(rest_.front())) return std::nullopt;
        return take_character() % 32;
      default: return is_alphanumeric(c) ? std::nullopt : std::optional(c);
    }
  }

  std::optional<char32_t> unicode_escape() {
    if (take("{")) {
      const std::optional<std::uint32_t> number = take_number(16);
      return number && *number <= last_code_point && take("}") ? number : std::nullopt;
    }
    const std::optional<std::uint32_t> unit = take_number(16, 4);
    const std::string_view after = rest_;
    if (unit && utf8::is_high_surrogate(*unit) && take("\\u")) {
      const std::optional<std::uint32_t> low = take_number(16, 4);
      if (low && utf8::is_low_surrogate(*low)) return utf8::join_surrogates(*unit, *low);
    }
    rest_ = after;
    return unit;
  }

  std::string property(bool negated) {
    if (!take("General_Category=")) take("gc=");
    std::string_view name = take_name('}');
    if (const std::size_t at = category_names.find(fmt::format(" {}=", name)); at != std::string_view::npos) {
      name = category_names.substr(at + name.size() + 2);
      name = name.substr(0, name.find(' '));
    }
    if (name == "C") result_.needs_pcre2 = true;  // RE2 leaves unassigned characters out of it
    return fmt::format("\\{}{{{}}}", negated ? 'P' : 'p', name);
  }

  std::string_view rest_;
  const Groups* known_;
  Groups groups_;
  std::vector<bool> open_;  // for each open group, whether it may be repeated
  bool repeatable_ = false;
  TranslatedRegex result_;
};

}  // namespace

TranslatedRegex translate_ecma_regex(std::string_view source) {
  if (source.size() > limits::pattern_bytes) {
    return {.error = "it is longer than the limit of " + describe_bytes(limits::pattern_bytes)};
  }
  Translator first_pass(source, nullptr);
  TranslatedRegex result = first_pass.run();
  if (!result.error.empty() || !first_pass.groups().referred_to) return result;
  return Translator(source, &first_pass.groups()).run();
}

}  // namespace weir::jsonschema
