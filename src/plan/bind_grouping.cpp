#include "plan/bind_grouping.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "plan/bind_windows.hpp"
#include "plan/group_scope.hpp"
#include "plan/node_input.hpp"
#include "plan/pseudo_columns.hpp"
#include "plan/syntax.hpp"

namespace weir::plan {
namespace {

/// What is computed once the rows are grouped.
std::vector<const sql::Expr*> outputs_of(const sql::Select& select) {
  std::vector<const sql::Expr*> outputs;
  for (const sql::SelectItem& item : select.items) {
    if (item.expression) outputs.push_back(&*item.expression);
  }
  if (select.having) outputs.push_back(&*select.having);
  return outputs;
}

const sql::Expr* first_aggregate_call(const sql::Select& select) {
  for (const sql::Expr* output : outputs_of(select)) {
    if (const sql::Expr* call = find_aggregate_call(*output)) return call;
  }
  return nullptr;
}

void refuse_window_bounds(const sql::Expr& expression) {
  for_each_reference(expression, [](const sql::Expr& reference) {
    if (!is_window_bound(reference.text)) return;
    throw ScriptError(
        reference.span,
        fmt::format("with WINDOW, {} can only be selected, outside aggregate functions", reference.text),
        "each window is already a group of its own; to filter by it, select from a view or a subquery");
  });
}

void collect_calls(const sql::Expr& expression, const Scope& scope, AggregateCalls& calls) {
  if (is_aggregate_call(expression)) {
    // Those that are written alike are not compiled, and yet each must name real columns.
    for_each_reference(expression, [&](const sql::Expr& reference) {
      if (reference.qualifier) std::ignore = scope.resolve(reference);
    });
    calls.emplace(canonical_text(expression, scope), &expression);
    return;
  }
  for (const sql::Expr& operand : expression.operands) collect_calls(operand, scope, calls);
}

class GroupBinder {
 public:
  GroupBinder(const sql::Select& select, Scope& scope, Catalog& catalog)
      : select_(select), scope_(scope), source_(scope.relation()), catalog_(catalog) {}

  void bind(const Destination& destination, Result::Part& part) {
    if (select_.window) bind_window(part);
    // A window that is dropped from the key no longer places the row.
    const bool has_own_key = !select_.group_by.empty() && scope_.is_key(select_.group_by);
    const bool keeps_key = source_.is_table || (has_own_key && !(source_.window && select_.window));
    if (source_.is_table) {
      for (std::size_t position = 0; position < source_.key_count; ++position)
        input_.add(source_.columns[position].name, scope_.read(position));
      input_.end_key(/*is_new=*/false);
    }
    add_key(has_own_key);
    if (!source_.is_table) input_.end_key(!keeps_key);

    for (const sql::Expr* output : outputs_of(select_)) collect_calls(*output, scope_, calls_);
    for (const sql::Expr* call : std::views::values(calls_)) add_call(*call);

    Input rows = std::move(input_).project(std::move(part.rows), keeps_key);
    if (!source_.is_table) admit(key_labels_, "GROUP BY", rows.branches);
    GroupScope groups(catalog_, describe_groups(rows.shape), select_, calls_, scope_);
    part.list = bind_select_list(select_, groups, !destination.is_console, catalog_);
    if (select_.having)
      spec_.having = groups.compile_condition(*select_.having, "HAVING", expr::NullLogic::ksqldb);
    // Only now, so that a misspelt function has been named as that.
    if (calls_.empty()) {
      throw ScriptError(select_.group_by.front().span,
                        "GROUP BY needs an aggregate function in the SELECT list or in HAVING",
                        "add one, such as COUNT(*); PARTITION BY gives a stream another key");
    }
    part.expires = !source_.is_table && !groups.relation().window;
    if (part.expires) spec_.ttl = destination.ttl;
    part.rows = aggregate(std::move(spec_), std::move(rows), select_.group_by.size(), names());
  }

 private:
  void bind_window(Result::Part& part) {
    const sql::WindowClause& clause = *select_.window;
    if (source_.is_table) {
      throw ScriptError(clause.span, "WINDOW groups the rows of a stream, and this is a table",
                        "remove it, or declare a stream on the table's topic");
    }
    spec_.windows = bind_windows(clause, select_.emit == sql::Emit::final);
    part.is_hopping = clause.kind == sql::WindowClause::Kind::hopping;
    part.retention = clause.retention;
  }

  void add_key(bool is_own) {
    const std::vector<sql::Expr>& parts = select_.group_by;
    if (parts.size() > max_key_parts) {
      throw ScriptError(select_.span,
                        fmt::format("the key has more parts than the limit of {}", max_key_parts),
                        "put them in a STRUCT");
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
      expr::Labelled column = is_own ? scope_.read(i) : scope_.compile(parts[i]);
      require_key_type(column.code->type(), "GROUP BY", parts[i].span);
      std::string text = canonical_text(parts[i], scope_);
      if (std::ranges::contains(key_texts_, text))
        throw ScriptError(parts[i].span, "GROUP BY has this twice", "remove one of them");
      key_labels_.push_back(catalog_.excerpt(parts[i].span));
      key_columns_.push_back({.name = text, .type = column.code->type()});
      key_texts_.push_back(text);
      input_.add(std::move(text), std::move(column));
    }
  }

  void add_call(const sql::Expr& call) {
    if (select_.window) refuse_window_bounds(call);
    functions::BoundAggregate bound = scope_.compile_aggregate(call, catalog_.settings().aggregates);
    const std::string name = printable(call.text);
    if (source_.is_table && !bound.code->can_remove()) {
      throw ScriptError(call.span, name + " cannot aggregate a table",
                        "it cannot take back a row that changes; declare a stream on the table's topic");
    }
    if (bound.has_nested_state && reads_delimited()) {
      throw ScriptError(
          call.span, name + " cannot aggregate a source whose VALUE_FORMAT is DELIMITED",
          "ksqlDB refuses this too; select its columns in a view or a subquery, and group that");
    }
    const std::string label = catalog_.excerpt(call.span);
    spec_.calls.push_back({.code = bound.code, .argument_count = bound.arguments.size(), .label = label});
    catalog_.count_columns(bound.arguments.size() * source_.branches.size(), call.span);
    for (expr::ExpressionPtr& argument : bound.arguments)
      input_.add("ARGUMENT OF " + name, {.code = std::move(argument), .label = label});
  }

  [[nodiscard]] bool reads_delimited() const {
    const Stream& first = catalog_.plan().streams[source_.branches.front().source];
    const bool is_named =
        !select_.source.subquery && !select_.source.recognize && select_.source.name.text == first.name;
    return is_named && first.value.format == formats::Format::delimited && !first.is_sampled;
  }

  /// The node's rows. HAVING must be compiled over them before there can be a node.
  [[nodiscard]] Relation describe_groups(const Shape& input) const {
    Relation groups{.columns = key_columns_, .key_count = key_columns_.size(), .is_table = true};
    for (const operators::Aggregation::Call& call : spec_.calls)
      groups.columns.push_back({.name = call.label, .type = call.code->type()});
    if (!input.is_table) groups.window = input.window;
    if (spec_.windows) groups.window.emplace();
    return groups;
  }

  [[nodiscard]] NodeNames names() const {
    return {.span = select_.span,
            .label = key_labels_.empty() ? "aggregate all rows"
                                         : fmt::format("group by {}", fmt::join(key_labels_, ", ")),
            .identity = fmt::format("{} by {}", fmt::join(std::views::keys(calls_), ", "),
                                    fmt::join(key_texts_, ", "))};
  }

  const sql::Select& select_;
  Scope& scope_;
  const Relation& source_;
  Catalog& catalog_;
  NodeInput input_;
  operators::Aggregation spec_;
  AggregateCalls calls_;
  std::vector<Field> key_columns_;
  std::vector<std::string> key_texts_;   // canonical
  std::vector<std::string> key_labels_;  // as written
};

[[noreturn]] void require_group_by(const sql::Expr& call) {
  const bool compares = (call.text == "MAX" || call.text == "MIN") && call.operands.size() > 1;
  throw ScriptError(call.span, fmt::format("the aggregate function {} needs GROUP BY", printable(call.text)),
                    compares ? "GREATEST and LEAST compare the values of one row"
                             : "to aggregate all rows together, group by a constant: GROUP BY 1");
}

}  // namespace

bool is_grouping(const sql::Select& select, bool may_lack_key) {
  const sql::Expr* call = first_aggregate_call(select);
  if (select.emit == sql::Emit::final && !select.window)
    throw ScriptError(select.emit_span, "EMIT FINAL needs a WINDOW",
                      "only a window comes to an end; write EMIT CHANGES");
  if (select.group_by.empty() && call == nullptr) {
    if (select.window)
      throw ScriptError(select.window->span, "WINDOW needs GROUP BY",
                        "add GROUP BY and an aggregate function, such as COUNT(*)");
    if (select.having) throw ScriptError(select.having->span, "HAVING needs GROUP BY", "WHERE filters rows");
    return false;
  }
  if (select.group_by.empty() && !may_lack_key) require_group_by(*call);
  if (!select.partition_by.empty()) {
    throw ScriptError(select.partition_by.front().span, "a query cannot both aggregate and PARTITION BY",
                      "remove PARTITION BY: GROUP BY sets the key");
  }
  if (select.window) {
    if (select.where) refuse_window_bounds(*select.where);
    for (const sql::Expr& part : select.group_by) refuse_window_bounds(part);
    if (select.having) refuse_window_bounds(*select.having);
  }
  return true;
}

void bind_grouping(const sql::Select& select, const Destination& destination, Scope& scope,
                   Result::Part& part, Catalog& catalog) {
  GroupBinder(select, scope, catalog).bind(destination, part);
}

}  // namespace weir::plan
