#include "plan/scope.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "functions/catalog.hpp"
#include "plan/pseudo_columns.hpp"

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

bool is_same_expression(const sql::Expr& a, const sql::Expr& b) {
  return a.kind == b.kind && a.text == b.text && a.type == b.type &&
         std::ranges::equal(a.operands, b.operands, is_same_expression);
}

Scope::Scope(const Catalog& catalog, const Relation& relation, std::string alias, std::vector<bool>* used)
    : catalog_(catalog),
      relation_(relation),
      alias_(std::move(alias)),
      used_(used),
      columns_(relation.columns) {
  for (const HeaderColumn& header : relation.headers) columns_.push_back(header.field);
  for (Field& pseudo : pseudo_columns(relation.window.has_value())) columns_.push_back(std::move(pseudo));
  // The first of a name stays, so a declared column hides a pseudo-column.
  for (std::size_t position = 0; position < columns_.size(); ++position)
    positions_.emplace(columns_[position].name, position);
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
                    fmt::format("no column {} in {}", spell_name(reference.text), spell_name(relation_.name)),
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
  if (!calls_table_function(syntax)) return functions::bind(call);
  if (!may_split_) {
    throw ScriptError(syntax.span, syntax.text + " makes rows, so it belongs in the SELECT list",
                      "split in a view or a subquery, and select from that");
  }
  expr::ExpressionPtr array = functions::bind(call);
  const Type element = array->type().element();
  // Calls that are written alike share a column, so their array is computed once.
  const auto same = [&](const sql::Expr& earlier) { return is_same_expression(earlier, syntax); };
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

expr::Labelled Scope::compile(const sql::Expr& expression, expr::NullLogic nulls) {
  last_read_.clear();
  expr::Environment environment{.nulls = nulls};
  environment.function = [this](expr::Call& call) { return bind_call(call); };
  environment.column = [this](const sql::Expr& reference) {
    const std::size_t position = resolve(reference);
    if (!std::ranges::contains(last_read_, position)) last_read_.push_back(position);
    return read(position).code;
  };
  return {.code = expr::compile(expression, environment), .label = catalog_.excerpt(expression.span)};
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
