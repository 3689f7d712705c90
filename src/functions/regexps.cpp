#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "functions/compiled.hpp"
#include "functions/families.hpp"
#include "functions/regex.hpp"
#include "functions/text_tools.hpp"

namespace weir::functions {
namespace {

/// The third argument, or 0. Empty if the pattern has no such group.
std::optional<std::size_t> chosen_group(const Regex& regex, Arguments arguments, Frame& frame) {
  const std::int64_t group = arguments.size() > 2 ? arguments[2].as_integer() : 0;
  if (group < 0) frame.fail(fmt::format("the number of a group is negative: {}", group));
  if (group < 0 || static_cast<std::size_t>(group) > regex.groups()) return std::nullopt;
  return static_cast<std::size_t>(group);
}

Value extract(const Regex& regex, Arguments arguments, Frame& frame) {
  const std::optional<std::size_t> group = chosen_group(regex, arguments, frame);
  if (!group) return {};
  Matcher matcher(regex, arguments[1].as_text(), *group, frame);
  return matcher.next() ? matcher.group(*group) : Value();
}

Value extract_all(const Regex& regex, Arguments arguments, Frame& frame) {
  const std::optional<std::size_t> group = chosen_group(regex, arguments, frame);
  if (!group) return {};
  Matcher matcher(regex, arguments[1].as_text(), *group, frame);
  Gatherer matches(frame);
  while (matcher.next()) {
    if (!matches.add(matcher.group(*group))) break;
  }
  return matches.array();
}

/// Takes what follows a `$`: `{name}`, or as many digits as still give a group.
std::optional<std::size_t> take_group(std::string_view& rest, const Regex& regex) {
  if (const std::size_t close = rest.starts_with('{') ? rest.find('}') : std::string_view::npos;
      close != std::string_view::npos) {
    const std::string_view name = rest.substr(1, close - 1);
    rest.remove_prefix(close + 1);
    return regex.group_named(name);
  }
  std::optional<std::size_t> group;
  for (; !rest.empty() && is_digit(rest.front()); rest.remove_prefix(1)) {
    const std::size_t longer = (group.value_or(0) * 10) + static_cast<std::size_t>(rest.front() - '0');
    if (longer > regex.groups()) break;
    group = longer;
  }
  return group;
}

/// What is wrong with the replacement, or empty.
std::string_view append_replacement(std::string& out, std::string_view rest, const Regex& regex,
                                    const Matcher& matcher) {
  while (!rest.empty() && !is_too_long(out)) {
    if (rest.front() == '$') {
      rest.remove_prefix(1);
      const std::optional<std::size_t> number = take_group(rest, regex);
      if (!number) return "has a $ that names no group; \\$ is a dollar sign";
      if (const Value group = matcher.group(*number); !group.is_null()) out += group.as_text();
      continue;
    }
    if (rest.front() == '\\') rest.remove_prefix(1);
    if (rest.empty()) return "ends with a backslash";
    out += rest.front();
    rest.remove_prefix(1);
  }
  return {};
}

Value replace(const Regex& regex, Arguments arguments, Frame& frame) {
  const std::string_view text = arguments[0].as_text();
  const std::string_view replacement = arguments[2].as_text();
  Matcher matcher(regex, text, replacement.contains('$') ? regex.groups() : 0, frame);
  std::string& out = scratch_text();
  std::size_t copied = 0;
  for (; !is_too_long(out) && matcher.next(); copied = matcher.end()) {
    out += text.substr(copied, matcher.start() - copied);
    const std::string_view mistake = append_replacement(out, replacement, regex, matcher);
    if (!mistake.empty())
      return frame.fail(fmt::format("the replacement {} {}", quote(replacement), mistake));
  }
  return frame.failure ? Value() : keep_text(out.append(text.substr(copied)), frame);
}

/// ksqlDB splits as Java's Pattern.split does if the pattern matches empty text, else as Guava does.
/// They differ in which empty parts they keep.
Value split(const Regex& regex, Arguments arguments, Frame& frame) {
  const std::string_view text = arguments[0].as_text();
  const bool as_java = Matcher(regex, "", 0, frame).next();
  Matcher matcher(regex, text, 0, frame);
  Gatherer parts(frame);
  std::size_t start = 0;
  bool ends_with_empty_match = false;
  while (matcher.next()) {
    ends_with_empty_match = matcher.start() == text.size();
    if (matcher.end() == (as_java ? 0 : start)) continue;
    if (!parts.add(text.substr(start, matcher.start() - start))) break;
    start = matcher.end();
  }
  if (start == 0 || !ends_with_empty_match) parts.add(text.substr(start));
  if (as_java && start > 0) parts.drop_empty_tail();
  return parts.array();
}

}  // namespace

Family regexp_functions() {
  return {
      "Regular expressions",
      "Patterns have the syntax and meaning of Java 17's `java.util.regex`, without Unicode blocks "
      "(`\\p{InGreek}`), `\\N{...}` and look-behind beyond 255 characters. A backslash in a SQL string needs "
      "no doubling. A pattern that is wrong fails each row.\n\n"
      "Most patterns find a match in linear time. Some need backtracking, such as those with look-around, "
      "back-references, possessive repeats, nested classes, or `\\b` on text that is not ASCII. There, a "
      "call "
      "fails after 10 million steps plus 100 for each byte of its text, and 100 million at most.",
      {
          {"REGEXP_EXTRACT",
           "The first match, or one of its groups. NULL if there is no match or no such group.",
           {{"(pattern STRING, text STRING) -> STRING", with_compiled<Regex, 0, extract>},
            {"(pattern STRING, text STRING, group_number INT) -> STRING", with_compiled<Regex, 0, extract>}},
           {{R"(REGEXP_EXTRACT('(\d+)x(\d+)', 'size 40x25', 2))", "'25'"}}},
          {"REGEXP_EXTRACT_ALL",
           "Every match, or one group of each. NULL if the pattern has no such group.",
           {{"(pattern STRING, text STRING) -> ARRAY<STRING>", with_compiled<Regex, 0, extract_all>},
            {"(pattern STRING, text STRING, group_number INT) -> ARRAY<STRING>",
             with_compiled<Regex, 0, extract_all>}},
           {{R"(REGEXP_EXTRACT_ALL('\d+', 'size 40x25'))", "ARRAY['40', '25']"}}},
          {"REGEXP_REPLACE",
           "Replaces every match. In the replacement, `$1` or `${name}` is a group, and a backslash makes "
           "the "
           "next character plain.",
           {{"(text STRING, pattern STRING, replacement STRING) -> STRING",
             with_compiled<Regex, 1, replace>}},
           {{R"(REGEXP_REPLACE('40x25', '(\d+)x(\d+)', '$2 by $1'))", "'25 by 40'"}}},
          {"REGEXP_SPLIT_TO_ARRAY",
           "The parts between matches, empty ones included. If the pattern matches empty text, the empty "
           "parts at "
           "the end are dropped.",
           {{"(text STRING, pattern STRING) -> ARRAY<STRING>", with_compiled<Regex, 1, split>}},
           {{"REGEXP_SPLIT_TO_ARRAY('a, b;c', '[,;] *')", "ARRAY['a', 'b', 'c']"}}},
      },
  };
}

}  // namespace weir::functions
