#include "functions/java_classes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/text.hpp"

namespace weir::functions {
namespace {

using namespace std::string_view_literals;

constexpr char32_t last_character = 0x10FFFF;

struct Definition {
  std::string_view name;
  /// The first and last of each range, in order. Empty if it is Unicode's set even without the flag U.
  std::u32string_view ranges;
  /// What stands between brackets. Empty if the flag U makes no difference.
  std::string_view unicode;
};

constexpr std::array<Definition, 35> definitions = {{
    {"\\d", U"09", R"(\p{Nd})"},
    {"\\h", U"\t\t  \xA0\xA0\u1680\u1680\u180E\u180E\u2000\u200A\u202F\u202F\u205F\u205F\u3000\u3000", ""},
    {"\\s", U"\t\r  ", R"(\p{White_Space})"},
    {"\\v", U"\n\r\x85\x85\u2028\u2029", ""},
    {"\\w", U"09AZ__az", R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control})"},
    {"Alnum", U"09AZaz", R"(\p{Alphabetic}\p{Nd})"},
    {"Alpha", U"AZaz", R"(\p{Alphabetic})"},
    {"ASCII", U"\0\x7F"sv, ""},
    {"Blank", U"\t\t  ", R"(\t\p{Zs})"},
    {"Cntrl", U"\0\x1F\x7F\x7F"sv, R"(\p{Cc})"},
    {"Digit", U"09", R"(\p{Nd})"},
    {"Graph", U"!~", R"(^\p{White_Space}\p{Cc}\p{Cn})"},
    {"Lower", U"az", R"(\p{Lowercase})"},
    {"Print", U" ~", R"(^\p{Zl}\p{Zp}\p{Cc}\p{Cn})"},
    {"Punct", U"!/:@[`{~", R"(\p{P})"},
    {"Space", U"\t\r  ", R"(\p{White_Space})"},
    {"Upper", U"AZ", R"(\p{Uppercase})"},
    {"XDigit", U"09AFaf", R"(\p{Nd}\p{Hex_Digit})"},
    {"Alphabetic", U"", R"(\p{Alphabetic})"},
    {"Control", U"", R"(\p{Cc})"},
    {"Hex_Digit", U"", R"(\p{Nd}\p{Hex_Digit})"},
    {"Ideographic", U"", R"(\p{Ideographic})"},
    {"Letter", U"", R"(\p{L})"},
    {"Lowercase", U"", R"(\p{Lowercase})"},
    {"Punctuation", U"", R"(\p{P})"},
    {"Uppercase", U"", R"(\p{Uppercase})"},
    {"White_Space", U"", R"(\p{White_Space})"},
    {"WhiteSpace", U"", R"(\p{White_Space})"},
    {"javaAlphabetic", U"", R"(\p{Alphabetic})"},
    {"javaDigit", U"", R"(\p{Nd})"},
    {"javaLetter", U"", R"(\p{L})"},
    {"javaLetterOrDigit", U"", R"(\p{L}\p{Nd})"},
    {"javaLowerCase", U"", R"(\p{Lowercase})"},
    {"javaUpperCase", U"", R"(\p{Uppercase})"},
    {"javaWhitespace", U"\t\r\x1C \u1680\u1680\u2000\u2006\u2008\u200A\u2028\u2029\u205F\u205F\u3000\u3000",
     ""},
}};

NamedClass of_ranges(std::u32string_view ranges, bool negated) {
  NamedClass result;
  char32_t next = 0;
  for (std::size_t i = 0; i < ranges.size(); i += 2) {
    if (!negated) append_class_range(result.members, ranges[i], ranges[i + 1]);
    if (negated && ranges[i] > next) append_class_range(result.members, next, ranges[i] - 1);
    next = ranges[i + 1] + 1;
  }
  if (negated) append_class_range(result.members, next, last_character);
  return result;
}

NamedClass of_properties(std::string_view members, bool negated) {
  const bool excludes = members.starts_with('^');
  return {.members = std::string(members.substr(excludes ? 1 : 0)),
          .is_complement = excludes != negated,
          .needs_pcre2 = true};
}

bool take_prefix(std::string_view& name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return false;
  name.remove_prefix(prefix.size());
  return true;
}

bool is_word(std::string_view name) {
  return std::ranges::all_of(name, [](char c) { return to_lower(c) != to_upper(c) || c == '_'; });
}

}  // namespace

void append_class_range(std::string& out, char32_t first, char32_t last) {
  out += fmt::format("\\x{{{:X}}}", std::uint32_t{first});
  if (last != first) out += fmt::format("-\\x{{{:X}}}", std::uint32_t{last});
}

std::optional<NamedClass> java_class(std::string_view name, bool negated, bool unicode, bool any_case) {
  const bool prefixed = take_prefix(name, "Is") || take_prefix(name, "script=") || take_prefix(name, "sc=") ||
                        take_prefix(name, "general_category=") || take_prefix(name, "gc=");
  if (any_case && (name == "Lower" || name == "Upper")) name = "Alpha";
  if (any_case && (name == "Ll" || name == "Lu" || name == "Lt")) name = "LC";
  for (const Definition& known : definitions) {
    if (prefixed ? !equals_ignoring_case(known.name, name) : known.name != name) continue;
    const bool wide = known.ranges.empty() || ((unicode || prefixed) && !known.unicode.empty());
    return wide ? of_properties(known.unicode, negated) : of_ranges(known.ranges, negated);
  }
  if (name.empty() || !is_word(name)) return std::nullopt;
  const char letter = negated ? 'P' : 'p';
  if (name.size() <= 2 && name != "Yi") {
    // RE2 leaves unassigned characters out of C.
    return NamedClass{.members = fmt::format("\\{}{{{}}}", letter, name), .needs_pcre2 = name == "C"};
  }
  if (!prefixed) return std::nullopt;
  return NamedClass{.members = fmt::format("\\{}{{sc:{}}}", letter, name), .needs_pcre2 = true};
}

}  // namespace weir::functions
