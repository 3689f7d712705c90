#include "plan/group_scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "plan/pseudo_columns.hpp"
#include "plan/syntax.hpp"
#include "types/number_text.hpp"

namespace weir::plan {
namespace {

using sql::ExprKind;

/// No script can write an empty qualifier, so this reference hides no column.
sql::Expr reference_to_position(std::size_t position, Span span) {
  return reference_to(std::to_string(position), span, sql::Name());
}

/// Whether the expression depends on the row, and on no parameter of a lambda around it.
bool reads_only_columns(const sql::Expr& expression, const std::vector<std::string>& parameters) {
  bool reads_column = false;
  bool reads_parameter = false;
  for_each_reference(expression, [&](const sql::Expr& reference) {
    const bool is_parameter = !reference.qualifier && std::ranges::contains(parameters, reference.text);
    (is_parameter ? reads_parameter : reads_column) = true;
  });
  return reads_column && !reads_parameter;
}

}  // namespace

bool is_aggregate_call(const sql::Expr& expression) {
  return expression.kind == ExprKind::call && !expression.over &&
         functions::is_aggregate(to_upper(expression.text));
}

const sql::Expr* find_aggregate_call(const sql::Expr& expression) {
  if (is_aggregate_call(expression)) return &expression;
  for (const sql::Expr& operand : expression.operands) {
    if (const sql::Expr* call = find_aggregate_call(operand)) return call;
  }
  return nullptr;
}

bool is_null_if_empty(const sql::Expr& call, const Type& type) {
  return !to_upper(call.text).starts_with("COUNT") && !type.is(TypeKind::array) && !type.is(TypeKind::map);
}

GroupScope::GroupScope(const Catalog& catalog, Relation groups, const sql::Select& select,
                       const AggregateCalls& calls, Scope& rows)
    : Scope(catalog, std::move(groups), select.source.alias.value_or(select.source.name).text, nullptr),
      select_(select),
      rows_(rows) {
  for (const auto& [text, call] : calls)
    call_positions_.emplace(text, relation().key_count + call_positions_.size());
}

std::optional<std::size_t> GroupScope::key_part(const sql::Expr& expression) const {
  const auto found = std::ranges::find_if(select_.group_by,
                                          [&](const sql::Expr& part) { return is_same(part, expression); });
  if (found == select_.group_by.end()) return std::nullopt;
  return found - select_.group_by.begin();
}

std::optional<std::size_t> GroupScope::find(const sql::Expr& reference) const {
  if (reference.qualifier && reference.qualifier->text.empty()) return parse_integer(reference.text);
  if (!select_.window || !is_window_bound(reference.text)) return key_part(reference);
  return select_.joins.empty() ? Scope::find(reference) : std::nullopt;
}

ScriptError GroupScope::explain_missing(const sql::Expr& reference) const {
  if (select_.window && is_window_bound(reference.text) && !select_.joins.empty()) {
    return {reference.span, reference.text + " cannot be selected where a join is grouped",
            "ksqlDB refuses this too; join in a view or a subquery, and group that"};
  }
  const std::string name = spell_name(rows_.result_name(reference).name);
  return {
      reference.span,
      fmt::format("{} is neither in GROUP BY nor inside an aggregate function", spell_name(reference.text)),
      fmt::format("group by it, or select LATEST_BY_OFFSET(...) AS {}", name)};
}

Star GroupScope::star(const sql::SelectItem& item, bool has_partition_by) const {
  return {.items = rows_.star(item, has_partition_by).items};
}

Field GroupScope::result_name(const sql::Expr& reference) const {
  if (select_.window && is_window_bound(reference.text)) return {.name = reference.text};
  return rows_.result_name(reference);
}

Type GroupScope::type_of(const sql::Expr& expression) {
  // A field may be grouped by where its STRUCT is not.
  bool reads_bound = false;
  for_each_reference(expression, [&](const sql::Expr& reference) {
    reads_bound = reads_bound || is_window_bound(reference.text);
  });
  const bool needs_groups = find_aggregate_call(expression) != nullptr || (reads_bound && select_.window);
  return (needs_groups ? compile(expression) : rows_.compile(expression)).code->type();
}

void GroupScope::rewrite(sql::Expr& expression, std::vector<std::string>& parameters) const {
  // find() sees to columns. One may yet turn out to be a unit of time.
  if (expression.kind == ExprKind::column) return;
  if (is_aggregate_call(expression)) {
    expression =
        reference_to_position(call_positions_.at(canonical_text(expression, rows_)), expression.span);
    return;
  }
  if (const std::optional<std::size_t> part = key_part(expression);
      part && reads_only_columns(expression, parameters)) {
    expression = reference_to_position(*part, expression.span);
    return;
  }
  const std::size_t outer = parameters.size();
  if (expression.kind == ExprKind::lambda) {
    for (std::size_t i = 0; i + 1 < expression.operands.size(); ++i)
      parameters.push_back(expression.operands[i].text);
  }
  for (sql::Expr& operand : expression.operands) rewrite(operand, parameters);
  parameters.resize(outer);
}

expr::Labelled GroupScope::compile_as(const sql::Expr& expression, expr::NullLogic nulls) {
  sql::Expr over_groups = expression;
  std::vector<std::string> parameters;
  rewrite(over_groups, parameters);
  return Scope::compile_as(over_groups, nulls);
}

}  // namespace weir::plan
