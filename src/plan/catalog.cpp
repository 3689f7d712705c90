#include "plan/catalog.hpp"

#include <fmt/format.h>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "plan/topic_names.hpp"

namespace weir::plan {

Catalog::Catalog(const Script& script, std::string_view group)
    : script_(script), default_dead_letters_{.topic = {.name = default_dead_letter_topic(group)}} {}

std::optional<std::size_t> Catalog::find(const std::string& name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t Catalog::resolve(const sql::Name& name) const {
  if (const std::optional<std::size_t> position = find(name.text)) return *position;
  std::vector<std::string> names;
  names.reserve(positions_.size());
  for (const auto& [known, position] : positions_) names.push_back(spell_name(known));
  std::string hint = suggest(name.text, names);
  if (hint.empty()) hint = "declare it with CREATE STREAM before this statement";
  throw ScriptError(name.span, "no stream named " + spell_name(name.text), hint);
}

std::size_t Catalog::add(Stream stream) {
  positions_.emplace(stream.name, plan_.streams.size());
  plan_.streams.push_back(std::move(stream));
  return plan_.streams.size() - 1;
}

void Catalog::count_columns(std::size_t columns, Span query) {
  columns_ += columns;
  if (columns_ <= limits::script_columns) return;
  throw ScriptError(query,
                    fmt::format("the script's queries read from and select more columns than the limit of {}",
                                with_commas(limits::script_columns)),
                    "split it into several scripts");
}

std::string Catalog::excerpt(Span span) const {
  constexpr std::size_t max_characters = 120;
  std::string line;
  for (const char c : std::string_view(script_.text).substr(span.begin, span.end - span.begin)) {
    if (!is_space(c)) {
      line += c;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return printable(line, max_characters);
}

}  // namespace weir::plan
