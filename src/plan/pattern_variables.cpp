#include "plan/pattern_variables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "base/text.hpp"

namespace weir::plan {
namespace {

using Kind = sql::Pattern::Kind;

std::string quantifier_of(const sql::Pattern& repetition) {
  const std::int64_t least = repetition.least;
  if (!repetition.most && least <= 1) return least == 0 ? "*" : "+";
  if (!repetition.most) return fmt::format("{{{},}}", least);
  if (repetition.most == least) return fmt::format("{{{}}}", least);
  return repetition.most == 1 ? "?" : fmt::format("{{{},{}}}", least, *repetition.most);
}

bool needs_parentheses(const sql::Pattern& part, Kind parent) {
  if (parent == Kind::permutation || parent == Kind::exclusion || part.parts.empty()) return false;
  if (part.kind == Kind::repetition) return parent == Kind::repetition;
  return part.kind == Kind::alternation || (part.kind == Kind::sequence && parent != Kind::alternation);
}

std::string join_parts(const sql::Pattern& pattern, std::string_view separator = "") {
  std::vector<std::string> texts;
  texts.reserve(pattern.parts.size());
  for (const sql::Pattern& part : pattern.parts) {
    const std::string text = canonical_text(part);
    texts.push_back(needs_parentheses(part, pattern.kind) ? fmt::format("({})", text) : text);
  }
  return fmt::to_string(fmt::join(texts, separator));
}

}  // namespace

PatternVariables::PatternVariables(const sql::MatchRecognize& clause) {
  collect(clause.pattern);
  for (const sql::MatchRecognize::Subset& subset : clause.subsets) {
    pattern::Variables members;
    for (const sql::Name& member : subset.variables) members.set(position_of(member, "SUBSET"));
    if (sets_.emplace(subset.name.text, members).second) continue;
    throw ScriptError(
        subset.name.span,
        fmt::format("{} is already a pattern variable or a subset", spell_name(subset.name.text)),
        "give the subset another name");
  }
  conditions_.resize(names_.size());
  for (const sql::MatchRecognize::Named& definition : clause.definitions) {
    if (std::exchange(conditions_[position_of(definition.name, "DEFINE")], &definition.expression) == nullptr)
      continue;
    throw ScriptError(definition.name.span,
                      fmt::format("DEFINE has {} twice", spell_name(definition.name.text)),
                      "join the conditions with AND or OR");
  }
}

void PatternVariables::collect(const sql::Pattern& part) {
  for (const sql::Pattern& inner : part.parts) collect(inner);
  if (part.kind != Kind::variable || sets_.contains(part.variable.text)) return;
  if (names_.size() == limits::pattern_variables) {
    throw ScriptError(
        part.span,
        fmt::format("the pattern has more variables than the limit of {}", limits::pattern_variables),
        "a variable may stand in several places");
  }
  all_.set(names_.size());
  sets_[part.variable.text].set(names_.size());
  names_.push_back(part.variable.text);
}

pattern::Variables PatternVariables::resolve(const sql::Name& name) const {
  if (const auto found = sets_.find(name.text); found != sets_.end()) return found->second;
  std::vector<std::string> known;
  known.reserve(sets_.size());
  for (const std::string& one : std::views::keys(sets_)) known.push_back(spell_name(one));
  constexpr std::size_t shown_characters = 200;
  throw ScriptError(name.span, fmt::format("{} is not a variable of the pattern", spell_name(name.text)),
                    known.empty() ? "name it in PATTERN (...)"
                                  : printable(fmt::format("its variables are {}", fmt::join(known, ", ")),
                                              shown_characters));
}

std::size_t PatternVariables::position_of(const sql::Name& name, std::string_view clause) const {
  std::ignore = resolve(name);
  const auto found = std::ranges::find(names_, name.text);
  if (found != names_.end()) return found - names_.begin();
  throw ScriptError(name.span, fmt::format("{} cannot take the subset {}", clause, spell_name(name.text)),
                    "name each of its variables");
}

std::string canonical_text(const sql::Pattern& pattern) {
  switch (pattern.kind) {
    case Kind::variable: return spell_name(pattern.variable.text);
    case Kind::start: return "^";
    case Kind::end: return "$";
    case Kind::sequence: return pattern.parts.empty() ? "()" : join_parts(pattern, " ");
    case Kind::alternation: return join_parts(pattern, " | ");
    case Kind::permutation: return fmt::format("PERMUTE({})", join_parts(pattern, ", "));
    case Kind::repetition:
      return join_parts(pattern) + quantifier_of(pattern) + (pattern.is_reluctant ? "?" : "");
    case Kind::exclusion: return fmt::format("{{- {} -}}", join_parts(pattern));
    case Kind::followed_by: return "FOLLOWED BY " + join_parts(pattern);
    case Kind::not_followed_by: return "NOT FOLLOWED BY " + join_parts(pattern);
  }
  std::unreachable();
}

}  // namespace weir::plan
