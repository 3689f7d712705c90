#include "base/script.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/script_place.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"

namespace weir {
namespace {

/// How much of a long line is shown on each side of the place, and of the place itself.
constexpr std::size_t context_characters = 100;

std::string shown(std::string_view text, std::size_t max_characters = std::string_view::npos) {
  std::string spaced(text);
  std::ranges::replace(spaced, '\t', ' ');
  return printable(spaced, max_characters);
}

std::string tail_of(std::string_view text) {
  std::size_t surplus = std::max(utf8::length(text), context_characters) - context_characters;
  if (surplus == 0) return shown(text);
  for (; surplus > 0; --surplus) text.remove_prefix(utf8::decode(text).size);
  return "..." + shown(text);
}

std::size_t count_line_ends(std::string_view text) {
  std::size_t ends = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i + 1).starts_with('\n'))) ++ends;
  }
  return ends;
}

/// The part of its line that comes before `begin`.
std::string_view lead_of(std::string_view text, std::size_t begin) {
  text = text.substr(0, begin);
  return text.substr(text.find_last_of("\r\n") + 1);  // npos + 1 is 0
}

std::string render(const Script& script, std::string_view severity, Span span, std::string_view message,
                   std::string_view hint) {
  const std::string_view text = script.text;
  const std::size_t begin = std::min<std::size_t>(span.begin, text.size());
  const std::size_t line_end = std::min(text.find_first_of("\r\n", begin), text.size());
  const std::size_t end = std::clamp<std::size_t>(span.end, begin, line_end);

  const ScriptPlace start = place_of(script, span);
  const std::string before = tail_of(lead_of(text, begin));
  const std::string place = shown(text.substr(begin, end - begin), context_characters);
  const std::string after = shown(text.substr(end, line_end - end), context_characters);
  const std::string line = std::to_string(start.line);

  std::string out = fmt::format("{}: {}\n", severity, printable(message));
  out += fmt::format("  {}:{}:{}\n", printable(script.name), line, start.column);
  out += fmt::format("  {} | {}{}{}\n", line, before, place, after);
  out += fmt::format("  {} | {}{}\n", std::string(line.size(), ' '), std::string(utf8::length(before), ' '),
                     std::string(std::max<std::size_t>(1, utf8::length(place)), '^'));
  if (!hint.empty()) out += fmt::format("  hint: {}\n", printable(hint));
  return out;
}

}  // namespace

ScriptPlace place_of(const Script& script, Span span) {
  const std::string_view before = std::string_view(script.text).substr(0, span.begin);
  const std::string_view lead = lead_of(before, before.size());
  return {.line = count_line_ends(before.substr(0, before.size() - lead.size())) + 1,
          .column = utf8::length(lead) + 1};
}

std::string render(const Script& script, const ScriptError& error) {
  return render(script, "error", error.span(), error.what(), error.hint());
}

std::string render(const Script& script, const Warning& warning) {
  return render(script, "warning", warning.span, warning.message, warning.hint);
}

}  // namespace weir
