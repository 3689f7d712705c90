#include "plan/time_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "expr/column.hpp"
#include "operators/look_back_plan.hpp"
#include "pattern/compile.hpp"
#include "plan/pseudo_columns.hpp"

namespace weir::plan {
namespace {

/// Where a column of the node's rows lies in its first input, if the node leaves it and the row's time alone.
std::optional<std::size_t> position_before(const Node& node, std::size_t position) {
  const Shape& input = node.inputs.front().shape;
  if (const auto* look_back = std::get_if<operators::LookBack>(&node.spec))
    return position < look_back->plan->kept_columns ? std::optional(position) : std::nullopt;
  if (std::holds_alternative<operators::Lookup>(node.spec))
    return position < input.columns.size() ? std::optional(position) : std::nullopt;
  const auto* recognition = std::get_if<operators::Recognition>(&node.spec);
  if (recognition == nullptr) return std::nullopt;
  const pattern::Definition& definition = pattern::definition_of(*recognition->program);
  if (!definition.gives_all_rows() || position < input.key_count + definition.measures.size())
    return std::nullopt;
  return position - definition.measures.size();
}

bool holds_time(const std::vector<Branch>& branches, std::size_t position, const Plan& plan);

bool holds_time(const Branch& branch, std::size_t position, const Plan& plan) {
  for (const auto& operation : std::views::reverse(branch.operations)) {
    const auto* split = std::get_if<Split>(operation.get());
    if (split != nullptr && position >= split->width) return false;
    const auto* project = std::get_if<Project>(operation.get());
    if (project == nullptr) continue;
    const expr::Expression& code = *project->columns[position].code;
    const std::optional<std::size_t> copied = expr::copied_column(code);
    if (!copied) return reads_row_time(code);
    position = *copied;
  }
  if (branch.node) {
    const std::optional<std::size_t> before = position_before(*branch.node, position);
    return before && holds_time(branch.node->inputs.front().branches, *before, plan);
  }
  const Stream& stream = plan.streams[branch.source];
  return stream.event_time && stream.event_time->label == printable(spell_name(stream.column(position).name));
}

bool holds_time(const std::vector<Branch>& branches, std::size_t position, const Plan& plan) {
  return std::ranges::all_of(branches,
                             [&](const Branch& branch) { return holds_time(branch, position, plan); });
}

}  // namespace

void require_time_order(const sql::Expr& order_by, const Scope& scope) {
  if (order_by.kind != sql::ExprKind::column) {
    throw ScriptError(order_by.span, "a stream can only be ordered by its time, and not by an expression",
                      "write ORDER BY ROWTIME");
  }
  // In a join each side has a ROWTIME, and so has the joined row.
  if (order_by.text == "ROWTIME" && !order_by.qualifier && !scope.find(order_by)) return;
  const std::size_t position = scope.resolve(order_by);
  const Relation& relation = scope.relation();
  if (position < relation.columns.size() ? holds_time(relation.branches, position, scope.catalog().plan())
                                         : position >= scope.declared_count() && order_by.text == "ROWTIME")
    return;

  const std::string name = printable(scope.column(position).declared_name());
  throw ScriptError(
      order_by.span,
      fmt::format("a stream can only be ordered by its time, and {} is not that", spell_name(order_by.text)),
      scope.catalog().shows_final_rows()
          ? fmt::format("make it the time with --timestamp {}, or write ORDER BY ROWTIME", name)
          : fmt::format("write ORDER BY ROWTIME, or make it the time with TIMESTAMP='{}' on the source",
                        name));
}

}  // namespace weir::plan
