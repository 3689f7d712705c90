#include "plan/look_back_subquery.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "plan/bind_windows.hpp"
#include "plan/group_scope.hpp"
#include "plan/syntax.hpp"
#include "sql/lengths.hpp"

namespace weir::plan {
namespace {

using sql::ExprKind;
using WindowKind = sql::WindowClause::Kind;

constexpr std::string_view form =
    "write (SELECT MAX(column) FROM the same stream WINDOW SESSION (30 SECONDS)), or use OVER or a JOIN";

std::string spell_length(std::int64_t millis) {
  const auto units = std::views::reverse(sql::time_units);
  const sql::TimeUnit& unit =
      *std::ranges::find_if(units, [&](const sql::TimeUnit& any) { return millis % any.millis == 0; });
  return fmt::format("{} {}", millis / unit.millis, millis == unit.millis ? unit.one : unit.many);
}

bool is_named_plainly(const sql::Source& source) { return !source.subquery && !source.recognize; }

/// The clause that the subquery must not have, if it has one.
std::string_view extra_clause(const sql::Query& query) {
  const sql::Select& select = query.branches.front();
  if (!query.named.empty()) return "WITH";
  if (query.branches.size() > 1) return "UNION ALL";
  if (query.limit) return "LIMIT";
  if (!select.joins.empty()) return "JOIN";
  if (!select.group_by.empty()) return "GROUP BY";
  if (!select.partition_by.empty()) return "PARTITION BY";
  if (select.having) return "HAVING";
  if (select.qualify) return "QUALIFY";
  return select.emit == sql::Emit::unsaid ? "" : "EMIT";
}

void check_window(const sql::WindowClause& window) {
  if (window.kind == WindowKind::hopping) {
    throw ScriptError(window.span, "a row lies in several HOPPING windows, so the subquery has no one value",
                      "for the last 30 seconds, write MAX(column) OVER (RANGE 30 SECONDS PRECEDING)");
  }
  if (window.grace || window.retention) {
    throw ScriptError(window.span, "the window of a subquery takes neither GRACE PERIOD nor RETENTION",
                      "its rows are taken in order: set ALLOWED_LATENESS on the source to wait for them");
  }
  bind_windows(window, /*emits_final=*/false);
}

class Subquery {
 public:
  Subquery(const sql::Expr& written, const sql::Select& outer, const Scope& rows, Catalog& catalog)
      : written_(written),
        inner_(written.subquery->branches.front()),
        outer_(outer),
        rows_(rows),
        catalog_(catalog),
        inner_name_(inner_.source.alias.value_or(inner_.source.name).text),
        outer_name_(outer.source.alias.value_or(outer.source.name).text) {
    check_form();
    shared_.frame = frame();
    shared_.excludes_current_row = shared_.precedes_where = true;
    shared_.asked_by = "the subquery";
    if (inner_.where) add_condition(*inner_.where);
    if (filters_.size() == 1) shared_.filter = filters_.front();
    if (filters_.size() > 1)
      shared_.filter =
          sql::Expr{.kind = ExprKind::logical_and, .span = inner_.where->span, .operands = filters_};
  }

  sql::Expr translate(LookBackCalls& calls) {
    sql::Expr value = *inner_.items.front().expression;
    if (inner_.window->kind == WindowKind::session) point_to_sliding_form(*find_aggregate_call(value));
    replace_aggregates(value, calls);
    for_each_reference(value, [&](const sql::Expr& reference) {
      if (!is_inner(reference)) return;
      throw ScriptError(
          reference.span,
          fmt::format("in the subquery, {} is not inside an aggregate function", spell_name(reference.text)),
          "write MAX(...) or LATEST_BY_OFFSET(...) around it");
    });
    return value;
  }

 private:
  void check_form() const {
    const auto refuse = [](Span span, const std::string& message) {
      throw ScriptError(span, message, std::string(form));
    };
    if (const std::string_view clause = extra_clause(*written_.subquery); !clause.empty()) {
      throw ScriptError(
          written_.span, fmt::format("a subquery in an expression cannot have {}", clause),
          std::string(clause == "GROUP BY" ? "for a value of each key, give both streams an alias "
                                             "and write WHERE inner.key = outer.key"
                                           : form));
    }
    const sql::SelectItem& item = inner_.items.back();
    if (inner_.items.size() > 1 || !item.expression || item.expands_struct)
      refuse(item.span, "a subquery in an expression must select one value");
    if (find_aggregate_call(*item.expression) == nullptr)
      refuse(item.span, "a subquery in an expression needs an aggregate function");
    if (!outer_.joins.empty() || !is_named_plainly(outer_.source)) {
      throw ScriptError(written_.span,
                        "a subquery in an expression needs a SELECT from one stream, by its name",
                        "name the rows with CREATE VIEW or WITH, and select from that in both places");
    }
    if (!is_named_plainly(inner_.source) || inner_.source.name.text != outer_.source.name.text) {
      refuse(inner_.source.name.span,
             fmt::format("a subquery in an expression can only read {}, as the SELECT around it does",
                         printable(spell_name(outer_.source.name.text))));
    }
    if (!inner_.window)
      refuse(written_.span, "a subquery in an expression needs a WINDOW, since a stream has no end");
  }

  [[nodiscard]] LookBackFrame frame() const {
    const sql::WindowClause& window = *inner_.window;
    check_window(window);
    if (outer_.window) {
      check_window(*outer_.window);
      if (outer_.window->kind != window.kind || outer_.window->size != window.size) {
        throw ScriptError(window.span, "the subquery has another WINDOW than the SELECT around it",
                          "write the same in both, or leave the outer one out");
      }
    }
    return {.kind = window.kind == WindowKind::session ? LookBackFrame::Kind::session
                                                       : LookBackFrame::Kind::tumbling,
            .length = window.size};
  }

  /// A name that is no column may be a unit of time.
  [[nodiscard]] bool is_inner(const sql::Expr& reference) const {
    return reference.qualifier ? reference.qualifier->text == inner_name_ : rows_.find(reference).has_value();
  }
  [[nodiscard]] bool is_outer(const sql::Expr& reference) const {
    return reference.qualifier && reference.qualifier->text == outer_name_ && !is_inner(reference);
  }

  struct Reads {
    bool inner = false;
    bool outer = false;
  };
  [[nodiscard]] Reads reads_of(const sql::Expr& expression) const {
    Reads reads;
    for_each_reference(expression, [&](const sql::Expr& reference) {
      reads.inner = reads.inner || is_inner(reference);
      reads.outer = reads.outer || is_outer(reference);
    });
    return reads;
  }

  /// Both read the same stream, so the outer scope can compile what is written of the inner rows.
  void use_outer_name(sql::Expr& expression) const {
    if (expression.kind == ExprKind::column && expression.qualifier && is_inner(expression))
      expression.qualifier->text = outer_name_;
    for (sql::Expr& operand : expression.operands) use_outer_name(operand);
  }
  [[nodiscard]] sql::Expr with_outer_name(sql::Expr expression) const {
    use_outer_name(expression);
    return expression;
  }

  /// Whether it is `f(inner) = f(outer)`, either way round.
  [[nodiscard]] bool is_correlation(const sql::Expr& condition) const {
    if (condition.kind != ExprKind::equal) return false;
    const Reads left = reads_of(condition.operands.front());
    const Reads right = reads_of(condition.operands.back());
    if (left.inner == left.outer || right.inner != left.outer || right.outer != left.inner) return false;
    const sql::Expr renamed = with_outer_name(condition);
    for_each_reference(renamed, [&](const sql::Expr& reference) {
      if (reference.qualifier) std::ignore = rows_.resolve(reference);
    });
    return rows_.is_same(renamed.operands.front(), renamed.operands.back());
  }

  void add_condition(const sql::Expr& condition) {
    if (condition.kind == ExprKind::logical_and) {
      for (const sql::Expr& operand : condition.operands) add_condition(operand);
    } else if (!reads_of(condition).outer) {
      filters_.push_back(with_outer_name(condition));
    } else if (is_correlation(condition)) {
      shared_.partition_by.push_back(condition.operands[reads_of(condition.operands.front()).outer ? 0 : 1]);
    } else {
      throw ScriptError(condition.span, "a subquery can only be correlated on equal keys",
                        "write inner.key = outer.key, with the same column on both sides");
    }
  }

  void replace_aggregates(sql::Expr& expression, LookBackCalls& calls) const {
    if (!is_aggregate_call(expression)) {
      if (expression.kind == ExprKind::lambda && find_aggregate_call(expression) != nullptr) {
        throw ScriptError(expression.span,
                          "in a subquery, an aggregate function cannot stand inside a lambda",
                          "put the lambda around the subquery's result, in a SELECT from a view");
      }
      for (sql::Expr& operand : expression.operands) replace_aggregates(operand, calls);
      return;
    }
    if (reads_of(expression).outer) {
      throw ScriptError(expression.span, "an aggregate function of the subquery cannot read the outer row",
                        "move that column out of the call");
    }
    WantedAggregate aggregate = shared_;
    aggregate.call = with_outer_name(expression);
    expression = calls.want(std::move(aggregate));
  }

  void point_to_sliding_form(const sql::Expr& call) const {
    std::vector<std::string> arguments;
    arguments.reserve(call.operands.size());
    for (const sql::Expr& operand : call.operands) {
      const bool is_qualified = operand.kind == ExprKind::column && operand.qualifier;
      const std::string text = catalog_.excerpt(operand.span);
      arguments.push_back(is_qualified ? text.substr(text.find('.') + 1) : text);
    }
    if (arguments.empty()) arguments.emplace_back("*");
    std::string partition;
    for (const sql::Expr& part : shared_.partition_by)
      partition += (partition.empty() ? "PARTITION BY " : ", ") + catalog_.excerpt(part.span);
    const std::string gap = spell_length(inner_.window->size);
    catalog_.warn(
        {.span = inner_.window->span,
         .message = fmt::format(
             "a session lasts until a gap of more than {}, so this may look back much further", gap),
         .hint = fmt::format("for just the last {0}, drop WINDOW and compare in QUALIFY with {1}({2}) OVER "
                             "({3}{4}ORDER BY ROWTIME RANGE {0} PRECEDING EXCLUDE CURRENT ROW)",
                             gap, call.text, fmt::join(arguments, ", "), partition,
                             partition.empty() ? "" : " ")});
  }

  const sql::Expr& written_;
  const sql::Select& inner_;
  const sql::Select& outer_;
  const Scope& rows_;
  Catalog& catalog_;
  std::string inner_name_;
  std::string outer_name_;
  WantedAggregate shared_;  // by all its calls
  std::vector<sql::Expr> filters_;
};

}  // namespace

void add_subquery(const sql::Expr& subquery, const sql::Select& outer, const Scope& rows,
                  LookBackCalls& calls, Catalog& catalog) {
  calls.replace(subquery, Subquery(subquery, outer, rows, catalog).translate(calls));
}

}  // namespace weir::plan
