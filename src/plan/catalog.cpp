#include "plan/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "plan/topic_names.hpp"

namespace weir::plan {
namespace {

constexpr std::size_t max_nodes = 64;

/// The most steps that one row passes through.
std::size_t longest_path(const std::vector<Branch>& branches) {
  std::size_t longest = 0;
  for (const Branch& branch : branches) {
    longest = std::max(longest, branch.operations.size());
    if (!branch.node) continue;
    for (const Input& input : branch.node->inputs)
      longest = std::max(longest, branch.operations.size() + 1 + longest_path(input.branches));
  }
  return longest;
}

}  // namespace

Catalog::Catalog(std::string_view group, bool shows_final_rows) : shows_final_rows_(shows_final_rows) {
  plan_.group = group;
  default_dead_letters_.topic.name = default_dead_letter_topic(group);
}

std::optional<std::size_t> Catalog::find(const std::string& name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t Catalog::resolve_stream(const sql::Name& name) const {
  if (const std::optional<std::size_t> position = find(name.text)) return *position;
  if (views_.contains(name.text)) {
    throw ScriptError(name.span, spell_name(name.text) + " is a view, and has no topic",
                      "this statement needs a stream or a table");
  }
  std::vector<std::string> names;
  names.reserve(positions_.size() + views_.size());
  for (const auto& [known, position] : positions_) names.push_back(spell_name(known));
  for (const auto& [known, view] : views_) names.push_back(spell_name(known));
  std::string hint = suggest(name.text, names);
  if (hint.empty()) hint = "declare it with CREATE STREAM or CREATE TABLE before this statement";
  throw ScriptError(name.span, "no stream or table named " + spell_name(name.text), hint);
}

Relation Catalog::resolve(const sql::Name& name) const {
  if (const auto view = views_.find(name.text); view != views_.end()) return view->second;
  const std::size_t position = resolve_stream(name);
  return Relation::of(plan_.streams[position], position);
}

std::size_t Catalog::add(Stream stream) {
  positions_.emplace(stream.name, plan_.streams.size());
  plan_.streams.push_back(std::move(stream));
  return plan_.streams.size() - 1;
}

void Catalog::add_view(Relation view) {
  const std::string name = view.name;
  views_.emplace(name, std::move(view));
}

std::size_t Catalog::claim_query_name(const std::string& name) {
  const std::optional<std::size_t> stream = find(name);
  return insert_names_[name]++ + (stream && plan_.streams[*stream].is_result ? 1 : 0);
}

void Catalog::forget(const std::string& name) {
  if (const std::optional<std::size_t> position = find(name)) plan_.streams[*position].is_dropped = true;
  positions_.erase(name);
  views_.erase(name);
}

void Catalog::count_operations(const std::vector<Branch>& branches, Span query) {
  operations_ += count_steps(branches, limits::script_operations + 1);
  if (operations_ > limits::script_operations) {
    throw ScriptError(query,
                      fmt::format("the script's queries have more steps than the limit of {}",
                                  with_commas(limits::script_operations)),
                      "a view counts each time that it is used: make the most used one a stream");
  }
  if (longest_path(branches) > limits::query_operations) {
    throw ScriptError(query,
                      fmt::format("with its views, the query has more steps than the limit of {}",
                                  with_commas(limits::query_operations)),
                      "make one of the views a stream");
  }
}

void Catalog::count_nodes(std::size_t nodes, Span query) {
  if (nodes <= max_nodes) return;
  throw ScriptError(
      query,
      fmt::format("with its views, the query has more steps with state than the limit of {}", max_nodes),
      "make a part of it a stream or a table");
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
  for (const char c : std::string_view(script_->text).substr(span.begin, span.end - span.begin)) {
    if (!is_space(c)) {
      line += c;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return printable(line, max_characters);
}

}  // namespace weir::plan
