#include "plan/scope.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "expr/boundary.hpp"
#include "functions/catalog.hpp"
#include "plan/look_back_calls.hpp"
#include "plan/pattern_terms.hpp"
#include "plan/pseudo_columns.hpp"
#include "plan/syntax.hpp"

namespace weir::plan {
namespace {

constexpr std::size_t max_table_calls = 100;

bool calls_table_function(const sql::Expr& expression) {
  if (expression.kind != sql::ExprKind::call) return false;
  const functions::Function* function = functions::find(expression.text);
  return function != nullptr && function->is_table;
}

/// As in ksqlDB, a table function cannot lie in what is computed only for some rows, or in another.
void check_table_calls(const sql::Expr& expression, std::string_view enclosing) {
  if (calls_table_function(expression)) {
    if (!enclosing.empty()) {
      throw ScriptError(expression.span, fmt::format("{} cannot stand inside {}", expression.text, enclosing),
                        "split in a view or a subquery, and select from that");
    }
    enclosing = expression.text;
  }
  if (expression.kind == sql::ExprKind::searched_case) enclosing = "CASE";
  if (expression.kind == sql::ExprKind::lambda) enclosing = "a lambda";
  for (const sql::Expr& operand : expression.operands) check_table_calls(operand, enclosing);
}

}  // namespace

sql::Expr reference_to(std::string column, Span span, std::optional<sql::Name> qualifier) {
  return {.kind = sql::ExprKind::column,
          .span = span,
          .text = std::move(column),
          .qualifier = std::move(qualifier)};
}

Scope::Scope(const Catalog& catalog, Relation relation, std::string alias, std::vector<bool>* used)
    : catalog_(catalog),
      relation_(std::move(relation)),
      alias_(std::move(alias)),
      used_(used),
      columns_(relation_.columns) {
  for (const HeaderColumn& header : relation_.headers) columns_.push_back(header.field);
  for (Field& pseudo : pseudo_columns(relation_.window.has_value())) columns_.push_back(std::move(pseudo));
  // The first of a name stays, so a declared column hides a pseudo-column.
  for (std::size_t position = 0; position < columns_.size(); ++position)
    positions_.emplace(columns_[position].name, position);
}

Scope::Scope(Catalog& catalog, const Relation& relation, std::string alias)
    : Scope(catalog, relation, std::move(alias),
            relation.is_stream ? &catalog.plan().streams[relation.branches.front().source].used : nullptr) {
  // A table's rows are known by their key, whether or not it is selected.
  if (used_ != nullptr && relation.is_table) std::fill_n(used_->begin(), relation.key_count, true);
}

ScriptError Scope::unknown_qualifier(const sql::Name& qualifier) const {
  const std::string name = spell_name(qualifier.text);
  const std::string_view kind = kind_name(relation_.is_table);
  return {qualifier.span, fmt::format("{} is not a {} of this statement", name, kind),
          positions_.contains(qualifier.text)
              ? fmt::format("a field of a STRUCT is reached with an arrow: {}->FIELD", name)
              : fmt::format("the {} is called {} here", kind, spell_name(alias_))};
}

std::optional<std::size_t> Scope::find(const sql::Expr& reference) const {
  const auto found = positions_.find(reference.text);
  if (found == positions_.end() || (reference.qualifier && reference.qualifier->text != alias_))
    return std::nullopt;
  return found->second;
}

std::size_t Scope::resolve(const sql::Expr& reference) const {
  if (const std::optional<std::size_t> position = find(reference)) return *position;
  throw explain_missing(reference);
}

ScriptError Scope::explain_missing(const sql::Expr& reference) const {
  if (reference.qualifier && reference.qualifier->text != alias_)
    return unknown_qualifier(*reference.qualifier);
  return {reference.span,
          fmt::format("no column {} in {}", spell_name(reference.text), spell_name(relation_.name)),
          hint_for(reference)};
}

bool Scope::is_same(const sql::Expr& a, const sql::Expr& b) const {
  if (a.kind != b.kind || a.text != b.text || a.type != b.type) return false;
  if (a.kind == sql::ExprKind::column) return find(a) == find(b);
  if (a.subquery != b.subquery) return false;
  if (a.over || b.over) return canonical_text(a, *this) == canonical_text(b, *this);
  return std::ranges::equal(a.operands, b.operands,
                            [this](const sql::Expr& x, const sql::Expr& y) { return is_same(x, y); });
}

std::string Scope::canonical_name(const sql::Expr& reference) const { return spell_name(reference.text); }

std::vector<sql::Expr> Scope::key(Span span) const {
  std::vector<sql::Expr> parts;
  parts.reserve(relation_.key_count);
  for (std::size_t position = 0; position < relation_.key_count; ++position)
    parts.push_back(reference_to(columns_[position].name, span));
  return parts;
}

bool Scope::is_key(std::span<const sql::Expr> parts) const {
  return std::ranges::equal(parts, key({}),
                            [this](const sql::Expr& a, const sql::Expr& b) { return is_same(a, b); });
}

/// The value and header columns, and last the source's key, for when the result has another.
Star Scope::star(const sql::SelectItem& item, bool /*has_partition_by*/) const {
  if (item.star_qualifier && item.star_qualifier->text != alias_)
    throw unknown_qualifier(*item.star_qualifier);
  if (declared_count() == 0) {
    throw ScriptError(item.span,
                      fmt::format("the schema of {} names no properties", spell_name(relation_.name)),
                      "select ROWVALUE for the whole value, or declare the columns");
  }
  Star all{.adds_key = true};
  all.items.reserve(declared_count());
  for (std::size_t i = 0; i < declared_count(); ++i) {
    const Field& column = columns_[(i + relation_.key_count) % declared_count()];
    all.items.push_back({.span = item.span, .expression = reference_to(column.name, item.span)});
  }
  return all;
}

Field Scope::result_name(const sql::Expr& reference) const {
  const Field& column = columns_[resolve(reference)];
  return {.name = column.name, .declared = column.declared};
}

std::vector<std::string> Scope::source_names() const {
  std::vector<std::string> names;
  names.reserve(declared_count());
  for (std::size_t position = 0; position < declared_count(); ++position)
    names.push_back(columns_[position].name);
  return names;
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
  for (std::size_t position = 0; position < std::min(declared_count(), most_listed); ++position) {
    names.push_back(spell_name(columns_[position].name));
  }
  if (names.empty()) return "its schema names no properties; ROWVALUE is the whole value";
  return fmt::format("its columns are {}{}", fmt::join(names, ", "),
                     declared_count() > most_listed ? ", ..." : "");
}

expr::Labelled Scope::read(std::size_t position) {
  const Field& field = columns_[position];
  expr::Labelled result{.label = printable(spell_name(field.name))};
  if (position < relation_.columns.size()) {
    if (used_ != nullptr) (*used_)[position] = true;
    result.code = expr::make_column(position, field.type);
  } else if (position < declared_count()) {
    result.code = read_header_column(relation_.headers[position - relation_.columns.size()]);
  } else {
    result.code = read_pseudo_column(field);
  }
  return result;
}

expr::ExpressionPtr Scope::bind_call(expr::Call& call) {
  const sql::Expr& syntax = call.syntax();
  if (functions::is_aggregate(to_upper(syntax.text))) {
    throw ScriptError(syntax.span,
                      fmt::format("the aggregate function {} cannot stand here", printable(syntax.text)),
                      "it belongs in the SELECT list or in HAVING, and not inside another");
  }
  refuse_pattern_function(syntax);
  require_over_if_needed(syntax);
  if (!calls_table_function(syntax)) return functions::bind(call);
  if (relation_.is_table) {
    throw ScriptError(
        syntax.span,
        syntax.text + " makes several rows of one, so it cannot be used on a table or with GROUP BY",
        "split a stream in a view or a subquery, and group that");
  }
  if (!may_split_) {
    throw ScriptError(syntax.span, syntax.text + " makes rows, so it belongs in the SELECT list",
                      "split in a view or a subquery, and select from that");
  }
  expr::ExpressionPtr array = functions::bind(call);
  const Type element = array->type().element();
  // Calls that are written alike share a column, so their array is computed once.
  const auto same = [&](const sql::Expr& earlier) { return is_same(earlier, syntax); };
  const std::size_t index = std::ranges::find_if(table_calls_, same) - table_calls_.begin();
  if (index == table_calls_.size()) {
    if (index == max_table_calls) {
      throw ScriptError(
          syntax.span,
          fmt::format("the SELECT has more table functions than the limit of {}", max_table_calls),
          "split an array of structs instead");
    }
    table_calls_.push_back(syntax);
    arrays_.push_back({.code = std::move(array), .label = catalog_.excerpt(syntax.span)});
  }
  return expr::make_column(relation_.columns.size() + index, element);
}

expr::Environment Scope::environment(expr::NullLogic nulls) {
  last_read_.clear();
  expr::Environment names{.nulls = nulls};
  names.function = [this](expr::Call& call) { return bind_call(call); };
  names.column = [this](const sql::Expr& reference) {
    const std::size_t position = resolve(reference);
    if (!std::ranges::contains(last_read_, position)) last_read_.push_back(position);
    return read(position).code;
  };
  return names;
}

expr::Labelled Scope::compile_as(const sql::Expr& expression, expr::NullLogic nulls) {
  return {.code = expr::compile(expression, environment(nulls)), .label = catalog_.excerpt(expression.span)};
}

functions::BoundAggregate Scope::compile_aggregate(const sql::Expr& call,
                                                   const functions::AggregateSettings& settings) {
  const expr::Environment names = environment(expr::NullLogic::ksqldb);
  expr::Call compiling(call, names, nullptr);
  functions::BoundAggregate bound = functions::bind_aggregate(compiling, settings);
  for (expr::ExpressionPtr& argument : bound.arguments)
    argument = expr::enclose_whole(call, std::move(argument));
  return bound;
}

expr::Labelled Scope::compile_item(const sql::Expr& expression) {
  check_table_calls(expression, "");
  may_split_ = true;
  expr::Labelled compiled = compile(expression);
  may_split_ = false;
  return compiled;
}

std::optional<Split> Scope::take_split() {
  if (arrays_.empty()) return std::nullopt;
  return Split{.width = relation_.columns.size(), .arrays = std::move(arrays_)};
}

expr::Labelled Scope::compile_condition(const sql::Expr& condition, std::string_view clause,
                                        expr::NullLogic nulls) {
  expr::Labelled compiled = compile_as(condition, nulls);
  if (!compiled.code->type().is(TypeKind::boolean)) {
    throw ScriptError(
        condition.span,
        fmt::format("{} needs a BOOLEAN, and this is {}", clause, compiled.code->type().to_string()),
        "compare it with something, or test it with IS NOT NULL");
  }
  return compiled;
}

}  // namespace weir::plan
