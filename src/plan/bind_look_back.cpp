#include "plan/bind_look_back.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <ranges>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "plan/group_scope.hpp"
#include "plan/look_back_step.hpp"
#include "plan/look_back_subquery.hpp"
#include "plan/node_input.hpp"
#include "plan/syntax.hpp"
#include "sql/over.hpp"

namespace weir::plan {
namespace {

using sql::ExprKind;

/// A call with OVER or a subquery, at any depth. Null if there is none.
const sql::Expr* find_look_back(const sql::Expr& expression) {
  if (expression.over || expression.subquery) return &expression;
  for (const sql::Expr& operand : expression.operands) {
    if (const sql::Expr* found = find_look_back(operand)) return found;
  }
  return nullptr;
}

/// Of the clauses that may have one. Elsewhere the compiler refuses it.
const sql::Expr* find_look_back(const sql::Select& select) {
  const sql::Expr* found = nullptr;
  const auto search = [&](const sql::Expr& expression) {
    if (found == nullptr) found = find_look_back(expression);
  };
  for (const sql::SelectItem& item : select.items) {
    if (item.expression) search(*item.expression);
  }
  if (select.where) search(*select.where);
  std::ranges::for_each(select.partition_by, search);
  if (select.qualify) search(*select.qualify);
  return found;
}

std::string_view name_of(const sql::Expr& look_back) { return look_back.over ? "OVER" : "a subquery"; }

void check_clauses(const sql::Select& select, const Scope& source) {
  const sql::Expr* first = find_look_back(select);
  if (first == nullptr) {
    throw ScriptError(select.qualify->span, "QUALIFY needs a call with OVER, in it or in the SELECT list",
                      "WHERE filters rows, and HAVING groups");
  }
  const bool aggregates = std::ranges::any_of(select.items, [](const sql::SelectItem& item) {
    return item.expression && find_aggregate_call(*item.expression) != nullptr;
  });
  if (aggregates || !select.group_by.empty() || select.having) {
    throw ScriptError(first->span,
                      fmt::format("{} cannot stand in a SELECT that groups its rows", name_of(*first)),
                      "give each aggregate function an OVER, or look back in a view and group that");
  }
  if (source.relation().is_table) {
    throw ScriptError(
        first->span,
        fmt::format("{} looks back over the rows of a stream, and this is a table", name_of(*first)),
        "declare a stream on the table's topic");
  }
  if (select.emit == sql::Emit::final) {
    throw ScriptError(select.emit_span, "EMIT FINAL needs GROUP BY and a WINDOW",
                      "remove it: a row that looks back is given once, and never changes");
  }
}

/// In QUALIFY, a name that is no column may be an alias of the select list.
class Aliases {
 public:
  Aliases(const sql::Select& select, const Scope& source, Catalog& catalog)
      : source_(source), catalog_(catalog) {
    for (const sql::SelectItem& item : select.items) {
      if (item.alias) items_.emplace(item.alias->text, &*item.expression);
    }
  }

  void put_into(sql::Expr& expression) {
    if (expression.kind == ExprKind::column) {
      if (const sql::Expr* item = item_for(expression)) {
        const Span span = expression.span;
        // Each use has the whole item compiled again.
        catalog_.count_columns(item->span.end - item->span.begin, span);
        expression = *item;
        expression.span = span;
      }
      return;
    }
    if (expression.over) {
      sql::Over over = *expression.over;
      for (sql::Expr& part : over.partition_by) put_into(part);
      if (over.order_by) put_into(*over.order_by);
      expression.over = std::make_shared<const sql::Over>(std::move(over));
    }
    const std::size_t outer = parameters_.size();
    if (expression.kind == ExprKind::lambda) {
      for (std::size_t i = 0; i + 1 < expression.operands.size(); ++i)
        parameters_.push_back(expression.operands[i].text);
    }
    for (sql::Expr& operand : expression.operands) put_into(operand);
    parameters_.resize(outer);
  }

 private:
  [[nodiscard]] bool is_parameter(const sql::Expr& reference) const {
    return !reference.qualifier && std::ranges::contains(parameters_, reference.text);
  }

  [[nodiscard]] const sql::Expr* item_for(const sql::Expr& reference) const {
    const auto found = items_.find(reference.text);
    if (found == items_.end() || reference.qualifier || is_parameter(reference) || source_.find(reference))
      return nullptr;
    for_each_reference(*found->second, [&](const sql::Expr& column) {
      if (!is_parameter(column)) return;
      throw ScriptError(reference.span,
                        fmt::format("{} reads the column {}, which a parameter of the lambda hides",
                                    spell_name(reference.text), spell_name(column.text)),
                        "give the parameter another name");
    });
    return found->second;
  }

  const Scope& source_;
  Catalog& catalog_;
  std::map<std::string, const sql::Expr*> items_;
  std::vector<std::string> parameters_;
};

class LookBackBinder {
 public:
  LookBackBinder(const sql::Select& select, Scope& source, Input& rows, Catalog& catalog)
      : select_(select), qualify_(select.qualify), source_(source), rows_(rows), catalog_(catalog) {}

  SelectList bind() {
    collect_all();
    carry_row_value();
    add_steps(/*before_where=*/true);
    if (select_.where) filter(*select_.where, "WHERE");
    add_steps(/*before_where=*/false);
    if (qualify_) filter(*qualify_, "QUALIFY");
    SelectList list = bind_select_list(select_, scope(), /*adds_key=*/false, catalog_);
    if (std::optional<Split> split = scope().take_split()) append(std::move(*split), rows_.branches);
    return list;
  }

 private:
  enum class Place : std::uint8_t { where, after_where };

  Scope& scope() { return scope_ ? *scope_ : source_; }

  /// To be called whenever the rows have gained columns.
  void renew_scope() {
    Relation relation = Relation::of(rows_);
    relation.name = source_.relation().name;
    relation.headers = source_.relation().headers;
    scope_ = std::make_unique<LookBackScope>(std::move(relation), added_, source_, calls_);
  }

  void collect_all() {
    for (const sql::SelectItem& item : select_.items) {
      if (item.expression) collect(*item.expression, Place::after_where);
    }
    if (select_.where) collect(*select_.where, Place::where);
    for (const sql::Expr& part : select_.partition_by) collect(part, Place::after_where);
    if (qualify_) {
      Aliases(select_, source_, catalog_).put_into(*qualify_);
      collect(*qualify_, Place::after_where);
    }
    if (select_.window && std::ranges::none_of(calls_.wanted(), &WantedAggregate::precedes_where)) {
      throw ScriptError(select_.window->span, "WINDOW does not apply to OVER",
                        "remove it, and bound the frame, as in OVER (RANGE 30 SECONDS PRECEDING)");
    }
  }

  void collect(const sql::Expr& expression, Place place) {
    if (calls_.has_replaced(expression)) return;
    if (expression.kind == ExprKind::lambda) {
      refuse_in_lambda(expression);
    } else if (expression.subquery) {
      add_subquery(expression, select_, source_, calls_, catalog_);
    } else if (!expression.over) {
      for (const sql::Expr& operand : expression.operands) collect(operand, place);
    } else if (place == Place::where) {
      throw ScriptError(expression.span,
                        "OVER cannot stand in WHERE, which picks the rows that it looks back over",
                        "write this condition in QUALIFY");
    } else {
      std::ranges::for_each(expression.operands, refuse_in_over);
      std::ranges::for_each(expression.over->partition_by, refuse_in_over);
      add_over_call(expression, source_, calls_);
    }
  }

  static void refuse_in_over(const sql::Expr& part) {
    const sql::Expr* inner = find_look_back(part);
    if (inner == nullptr) return;
    throw ScriptError(inner->span,
                      fmt::format("{} cannot stand inside a call that has OVER", name_of(*inner)),
                      "select it in a view or a subquery, and look back over that column");
  }

  /// What an alias stands for may be there: it is known already, and reads no parameter.
  void refuse_in_lambda(const sql::Expr& expression) const {
    if (calls_.has_replaced(expression)) return;
    if (expression.over || expression.subquery) {
      throw ScriptError(expression.span, fmt::format("{} cannot stand inside a lambda", name_of(expression)),
                        "select it in a view or a subquery, and use that column");
    }
    for (const sql::Expr& operand : expression.operands) refuse_in_lambda(operand);
  }

  void carry_row_value() {
    const sql::Expr row_value = reference_to("ROWVALUE", select_.span);
    const std::optional<std::size_t> position = source_.find(row_value);
    if (!position || *position < source_.declared_count() || !reads(row_value.text)) return;
    NodeInput wider;
    wider.end_key(/*is_new=*/false);
    for (std::size_t column = 0; column < rows_.shape.columns.size(); ++column)
      wider.add(rows_.shape.columns[column].name, source_.read(column));
    wider.add(row_value.text, source_.read(*position));
    added_.row_value = rows_.shape.columns.size();
    const std::size_t key_count = rows_.shape.key_count;
    rows_ = std::move(wider).project(std::move(rows_), /*keeps_window=*/true);
    rows_.shape.key_count = key_count;
    renew_scope();
  }

  [[nodiscard]] bool reads(const std::string& column) const {
    bool is_read = false;
    const auto search = [&](const sql::Expr& expression) {
      for_each_reference(expression, [&](const sql::Expr& any) { is_read = is_read || any.text == column; });
    };
    for_each_expression(select_, search);
    for (const WantedAggregate& aggregate : calls_.wanted()) {
      search(aggregate.call);
      std::ranges::for_each(aggregate.partition_by, search);
      if (aggregate.filter) search(*aggregate.filter);
    }
    return is_read;
  }

  /// The order of a key's parts does not matter, and neither does one that is there twice.
  [[nodiscard]] std::map<std::string, sql::Expr> parts_of(const std::vector<sql::Expr>& key) const {
    std::map<std::string, sql::Expr> parts;
    for (const sql::Expr& part : key) {
      // One that repeats another is not compiled, and yet must name real columns.
      for_each_reference(part, [&](const sql::Expr& reference) {
        if (reference.qualifier) std::ignore = source_.resolve(reference);
      });
      parts.emplace(canonical_text(part, source_), part);
    }
    if (parts.size() <= max_key_parts) return parts;
    throw ScriptError(key.back().span,
                      fmt::format("the key has more parts than the limit of {}", max_key_parts),
                      "put them in a STRUCT");
  }

  /// One for each partitioning. That by the rows' own key is first, while they are still in place.
  void add_steps(bool before_where) {
    const std::vector<sql::Expr> key = source_.key(select_.span);
    const std::map<std::string, sql::Expr> own = parts_of(key);
    std::map<std::pair<bool, std::vector<std::string>>, LookBackStep> steps;
    for (std::size_t number = 0; number < calls_.wanted().size(); ++number) {
      const WantedAggregate& aggregate = calls_.wanted()[number];
      if (aggregate.precedes_where != before_where) continue;
      const std::map<std::string, sql::Expr> parts = parts_of(aggregate.partition_by);
      const auto texts = std::views::keys(parts);
      const auto written = std::views::values(parts);
      // A windowed stream is placed by its windows too.
      const bool is_own =
          !own.empty() && !source_.relation().window && std::ranges::equal(texts, std::views::keys(own));
      LookBackStep& step = steps[{!is_own, std::vector<std::string>(texts.begin(), texts.end())}];
      if (step.aggregates.empty()) {
        step = {.span = select_.span, .has_own_key = is_own};
        step.partition_by = is_own ? key : std::vector<sql::Expr>(written.begin(), written.end());
      }
      step.aggregates.push_back(number);
    }
    Catalog::count_nodes(steps.size(), select_.span);
    for (const LookBackStep& step : std::views::values(steps)) {
      rows_ = add_look_back(step, calls_, scope(), std::move(rows_), added_, catalog_);
      renew_scope();
    }
  }

  void filter(const sql::Expr& condition, std::string_view clause) {
    append(Filter{.condition = scope().compile_condition(condition, clause, expr::NullLogic::ksqldb)},
           rows_.branches);
  }

  const sql::Select& select_;
  std::optional<sql::Expr> qualify_;  // with its aliases put in
  Scope& source_;
  Input& rows_;
  Catalog& catalog_;
  LookBackCalls calls_;
  LookBackScope::Added added_;
  std::unique_ptr<LookBackScope> scope_;
};

}  // namespace

bool looks_back(const sql::Select& select) { return select.qualify || find_look_back(select) != nullptr; }

void bind_look_back(const sql::Select& select, Scope& source, Result::Part& part, Catalog& catalog) {
  check_clauses(select, source);
  part.list = LookBackBinder(select, source, part.rows, catalog).bind();
}

}  // namespace weir::plan
