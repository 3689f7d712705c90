#include "plan/scope.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "functions/catalog.hpp"

namespace weir::plan {

Scope::Scope(const Catalog& catalog, Stream& stream, std::string alias)
    : catalog_(catalog), stream_(stream), alias_(std::move(alias)) {
  // The first of a name stays, so a declared column hides a pseudo-column.
  for (std::size_t position = 0; position < stream.column_count() + pseudo_names.size(); ++position) {
    positions_.emplace(stream.column(position).name, position);
  }
}

void Scope::require_own(const sql::Name& qualifier) const {
  if (qualifier.text == alias_) return;
  const std::string name = spell_name(qualifier.text);
  throw ScriptError(qualifier.span, name + " is not a stream of this statement",
                    positions_.contains(qualifier.text)
                        ? fmt::format("a field of a STRUCT is reached with an arrow: {}->FIELD", name)
                        : fmt::format("the stream is called {} here", spell_name(alias_)));
}

std::size_t Scope::resolve(const sql::Expr& reference) const {
  if (reference.qualifier) require_own(*reference.qualifier);
  if (const auto found = positions_.find(reference.text); found != positions_.end()) return found->second;
  throw ScriptError(reference.span,
                    fmt::format("no column {} in {}", spell_name(reference.text), spell_name(stream_.name)),
                    hint_for(reference));
}

std::string Scope::hint_for(const sql::Expr& reference) const {
  std::vector<std::string> names;
  names.reserve(positions_.size());
  for (const auto& [name, position] : positions_) {
    if (equals_ignoring_case(name, reference.text)) {
      return fmt::format("letter case matters in quoted names: write {}", spell_name(name));
    }
    names.push_back(name);
  }
  if (std::string nearest = suggest(reference.text, names); !nearest.empty()) return nearest;
  if (catalog_.excerpt(reference.span).starts_with('"'))
    return "double quotes make a name: text takes single quotes";

  constexpr std::size_t most_listed = 20;
  names.clear();
  for (std::size_t position = 0; position < std::min(stream_.column_count(), most_listed); ++position) {
    names.push_back(spell_name(stream_.column(position).name));
  }
  if (names.empty()) return "its schema names no properties; ROWVALUE is the whole value";
  return fmt::format("its columns are {}{}", fmt::join(names, ", "),
                     stream_.column_count() > most_listed ? ", ..." : "");
}

expr::Labelled Scope::read(std::size_t position) {
  if (position < stream_.column_count()) stream_.used[position] = true;
  const Field& column = stream_.column(position);
  return {.code = expr::make_column(position, column.type), .label = printable(spell_name(column.name))};
}

expr::Labelled Scope::compile(const sql::Expr& expression, expr::NullLogic nulls) {
  last_read_.clear();
  const auto read_reference = [this](const sql::Expr& reference) {
    const std::size_t position = resolve(reference);
    if (!std::ranges::contains(last_read_, position)) last_read_.push_back(position);
    return read(position).code;
  };
  return {.code = expr::compile(expression,
                                {.column = read_reference, .function = functions::bind, .nulls = nulls}),
          .label = catalog_.excerpt(expression.span)};
}

expr::Labelled Scope::compile_condition(const sql::Expr& condition, std::string_view clause,
                                        expr::NullLogic nulls) {
  expr::Labelled compiled = compile(condition, nulls);
  if (!compiled.code->type().is(TypeKind::boolean)) {
    throw ScriptError(
        condition.span,
        fmt::format("{} needs a BOOLEAN, and this is {}", clause, compiled.code->type().to_string()),
        "compare it with something, or test it with IS NOT NULL");
  }
  return compiled;
}

}  // namespace weir::plan
