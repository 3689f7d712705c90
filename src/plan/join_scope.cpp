#include "plan/join_scope.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.hpp"
#include "plan/pseudo_columns.hpp"

namespace weir::plan {
namespace {

/// ID of the side O is O_ID.
sql::Name prefixed(const sql::Name& alias, const Field& column) {
  sql::Name name{.text = fmt::format("{}_{}", alias.text, column.name)};
  if (!alias.declared.empty() || !column.declared.empty())
    name.declared =
        fmt::format("{}_{}", alias.declared.empty() ? alias.text : alias.declared, column.declared_name());
  return name;
}

/// ksqlDB's columns and their order, which consumers know. After PARTITION BY they include pseudo-columns.
void append_columns(const JoinSide& side, bool has_new_key, Span span, std::vector<sql::SelectItem>& items) {
  const std::span<const Field> columns = side.columns;
  const std::span<const Field> keys = columns.first(side.key_count);
  const std::span<const Field> values = columns.first(side.declared_count).subspan(side.key_count);
  const auto add = [&](std::span<const Field> some) {
    for (const Field& column : some)
      items.push_back({.span = span,
                       .expression = reference_to(column.name, span, side.alias),
                       .alias = prefixed(side.alias, column)});
  };
  std::vector<Field> bounds;
  std::vector<Field> others;
  for (const Field& pseudo : columns.subspan(side.declared_count)) {
    if (is_reserved_column(pseudo.name)) (is_window_bound(pseudo.name) ? bounds : others).push_back(pseudo);
  }
  using Order = std::vector<std::span<const Field>>;
  for (const std::span<const Field> some :
       has_new_key ? Order{values, others, keys, bounds} : Order{keys, bounds, values})
    add(some);
}

}  // namespace

JoinScope::JoinScope(const Catalog& catalog, Relation rows, std::vector<JoinSide> sides,
                     std::vector<sql::Expr> key)
    : Scope(catalog, std::move(rows), "", nullptr), sides_(std::move(sides)), key_(std::move(key)) {
  std::size_t offset = 0;
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    const JoinSide& own = sides_[side];
    for (std::size_t column = 0; column < own.columns.size(); ++column) {
      places_[own.columns[column].name].push_back(
          {.side = side, .column = column, .offset = offset++, .is_pseudo = column >= own.declared_count});
    }
  }
  if (!key_.empty() || relation().key_count == 0) return;
  made_up_key_ = "ROWKEY";
  for (std::size_t number = 1; knows(made_up_key_); ++number) made_up_key_ = fmt::format("ROWKEY_{}", number);
}

std::vector<JoinScope::Place> JoinScope::candidates(const sql::Expr& reference) const {
  const auto found = places_.find(reference.text);
  if (found == places_.end()) return {};
  std::vector<Place> places = found->second;
  if (reference.qualifier) {
    std::erase_if(places, [&](const Place& place) {
      return sides_[place.side].alias.text != reference.qualifier->text;
    });
  } else if (!std::ranges::all_of(places, &Place::is_pseudo)) {
    std::erase_if(places, [](const Place& place) { return place.is_pseudo; });
  }
  return places;
}

bool JoinScope::is_made_up_key(const sql::Expr& reference) const {
  return !reference.qualifier && reference.text == made_up_key_;
}

std::optional<std::size_t> JoinScope::find(const sql::Expr& reference) const {
  if (is_made_up_key(reference)) return 0;
  const std::vector<Place> places = candidates(reference);
  if (places.size() != 1) return std::nullopt;
  return relation().key_count + places.front().offset;
}

std::size_t JoinScope::side_of(const sql::Expr& reference) const {
  const std::vector<Place> places = candidates(reference);
  if (places.size() != 1) throw explain_missing(reference);
  return places.front().side;
}

std::optional<ScriptError> JoinScope::check_qualifier(const sql::Name& qualifier) const {
  std::vector<std::string> aliases;
  aliases.reserve(sides_.size());
  for (const JoinSide& side : sides_) {
    if (side.alias.text == qualifier.text) return std::nullopt;
    aliases.push_back(spell_name(side.alias.text));
  }
  const std::string name = spell_name(qualifier.text);
  return ScriptError(qualifier.span, name + " is not a source of this statement",
                     knows(qualifier.text)
                         ? fmt::format("a field of a STRUCT is reached with an arrow: {}->FIELD", name)
                         : fmt::format("its sources are called {} here", fmt::join(aliases, ", ")));
}

ScriptError JoinScope::explain_missing(const sql::Expr& reference) const {
  const std::string name = spell_name(reference.text);
  if (reference.qualifier) {
    if (std::optional<ScriptError> unknown = check_qualifier(*reference.qualifier)) return *unknown;
  }
  std::vector<std::string> spellings;
  for (const Place& place : candidates(reference_to(reference.text, reference.span)))
    spellings.push_back(fmt::format("{}.{}", spell_name(sides_[place.side].alias.text), name));
  const std::string hint = spellings.empty() ? suggest(reference.text, source_names())
                                             : fmt::format("write {}", fmt::join(spellings, " or "));
  if (reference.qualifier)
    return {reference.span, fmt::format("no column {} in {}", name, spell_name(reference.qualifier->text)),
            hint};
  return {reference.span,
          spellings.empty() ? fmt::format("no column {} in any source of the join", name)
                            : fmt::format("more than one source has a column {}", name),
          hint};
}

std::string JoinScope::canonical_name(const sql::Expr& reference) const {
  const std::vector<Place> places = candidates(reference);
  const std::string name = spell_name(reference.text);
  return places.size() == 1 ? fmt::format("{}.{}", places.front().side + 1, name) : name;
}

std::vector<sql::Expr> JoinScope::key(Span span) const {
  if (made_up_key_.empty()) return key_;
  return {reference_to(made_up_key_, span)};
}

Star JoinScope::star(const sql::SelectItem& item, bool has_partition_by) const {
  if (item.star_qualifier) {
    if (const std::optional<ScriptError> unknown = check_qualifier(*item.star_qualifier))
      throw ScriptError(*unknown);
  }
  Star all{.adds_key = !item.star_qualifier && (has_partition_by || !made_up_key_.empty())};
  for (const JoinSide& side : sides_) {
    if (!item.star_qualifier || item.star_qualifier->text == side.alias.text)
      append_columns(side, has_partition_by && !item.star_qualifier, item.span, all.items);
  }
  if (!item.star_qualifier && !made_up_key_.empty())
    all.items.push_back({.span = item.span, .expression = reference_to(made_up_key_, item.span)});
  return all;
}

Field JoinScope::result_name(const sql::Expr& reference) const {
  if (is_made_up_key(reference)) return {.name = made_up_key_};
  const JoinSide& side = sides_[side_of(reference)];
  const Place place = candidates(reference).front();
  const Field& column = side.columns[place.column];
  const bool is_shared =
      place.is_pseudo || candidates(reference_to(reference.text, reference.span)).size() > 1;
  if (!is_shared) return {.name = column.name, .declared = column.declared};
  sql::Name name = prefixed(side.alias, column);
  return {.name = std::move(name.text), .declared = std::move(name.declared)};
}

std::vector<std::string> JoinScope::source_names() const {
  const auto names = std::views::keys(places_);
  return {names.begin(), names.end()};
}

}  // namespace weir::plan
