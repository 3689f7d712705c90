#include "plan/look_back_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "plan/assignment.hpp"
#include "plan/time_order.hpp"
#include "sql/over.hpp"
#include "types/number_text.hpp"

namespace weir::plan {
namespace {

using sql::ExprKind;

constexpr std::int64_t max_lag = 1000;

constexpr auto over_functions =
    std::to_array<std::string_view>({"FIRST_VALUE", "LAG", "LAST_VALUE", "ROW_NUMBER"});

bool needs_over(std::string_view name) { return std::ranges::contains(over_functions, name); }

const void* identity_of(const sql::Expr& written) {
  return written.over ? static_cast<const void*>(written.over.get()) : written.subquery.get();
}

[[noreturn]] void refuse_function(const sql::Expr& call, std::string_view name) {
  if (name == "LEAD") {
    throw ScriptError(call.span, "LEAD needs a later row, and OVER looks only back",
                      "use LAG on the later row, or NEXT in MATCH_RECOGNIZE");
  }
  constexpr auto rankings =
      std::to_array<std::string_view>({"RANK", "DENSE_RANK", "PERCENT_RANK", "CUME_DIST", "NTILE"});
  if (std::ranges::contains(rankings, name)) {
    throw ScriptError(call.span, fmt::format("{} cannot rank the rows of a stream", name),
                      "ROW_NUMBER numbers them in the order of time, and TOPK keeps the greatest values");
  }
  throw ScriptError(call.span, fmt::format("{} does not take OVER", printable(call.text)),
                    "LAG, ROW_NUMBER, FIRST_VALUE, LAST_VALUE and the aggregate functions do");
}

LookBackFrame frame_of(const sql::Over& over) {
  if (!over.preceding) return {};
  return {.kind = over.unit == sql::Over::Unit::rows ? LookBackFrame::Kind::rows : LookBackFrame::Kind::range,
          .length = *over.preceding};
}

class OverCall {
 public:
  OverCall(const sql::Expr& call, Scope& rows, LookBackCalls& calls)
      : call_(call), over_(*call.over), name_(to_upper(call.text)), rows_(rows), calls_(calls) {}

  sql::Expr translate() {
    if (!needs_over(name_) && !functions::is_aggregate(name_)) refuse_function(call_, name_);
    if (over_.order_by) require_time_order(*over_.order_by, rows_);
    if (name_ == "LAG") return lag();
    if (name_ == "FIRST_VALUE" || name_ == "LAST_VALUE") {
      require_arguments(1, 1, "(value)");
      std::ignore = value_type();
      return want(name_ == "LAST_VALUE" ? "LATEST_BY_OFFSET" : "EARLIEST_BY_OFFSET",
                  {call_.operands.front(), ignores_nulls()}, over_.excludes_current_row);
    }
    if (over_.ignores_nulls) {
      throw ScriptError(over_.span, fmt::format("{} takes neither IGNORE NULLS nor RESPECT NULLS", name_),
                        "only LAG, FIRST_VALUE and LAST_VALUE do");
    }
    if (name_ != "ROW_NUMBER") return want(name_, call_.operands, over_.excludes_current_row);
    require_arguments(0, 0, "()");
    if (over_.excludes_current_row) {
      throw ScriptError(over_.span, "ROW_NUMBER needs a frame that has the current row",
                        "end it at CURRENT ROW, or count the earlier rows with COUNT(*)");
    }
    return want("COUNT", {}, /*excludes_current_row=*/false);
  }

 private:
  [[nodiscard]] sql::Expr made(ExprKind kind, std::string text, std::vector<sql::Expr> operands = {}) const {
    return {.kind = kind, .span = call_.span, .text = std::move(text), .operands = std::move(operands)};
  }
  [[nodiscard]] sql::Expr number(std::int64_t value) const {
    return made(ExprKind::integer_literal, std::to_string(value));
  }
  [[nodiscard]] sql::Expr ignores_nulls() const {
    return made(ExprKind::boolean_literal, over_.ignores_nulls == true ? "TRUE" : "FALSE");
  }
  static sql::Expr converted(sql::Expr value, const Type& from, const Type& to) {
    if (from == to) return value;
    sql::Expr cast{.kind = ExprKind::cast, .span = value.span, .type = to};
    cast.operands.push_back(std::move(value));
    return cast;
  }

  sql::Expr want(std::string function, std::vector<sql::Expr> arguments, bool excludes_current_row) {
    WantedAggregate aggregate{
        .frame = frame_of(over_), .excludes_current_row = excludes_current_row, .asked_by = "OVER"};
    aggregate.call = made(ExprKind::call, std::move(function), std::move(arguments));
    aggregate.partition_by = over_.partition_by;
    return calls_.want(std::move(aggregate));
  }

  void require_arguments(std::size_t least, std::size_t most, std::string_view form) const {
    if (call_.operands.size() >= least && call_.operands.size() <= most) return;
    throw ScriptError(call_.span,
                      fmt::format("{} does not take {}", name_, count_of(call_.operands.size(), "argument")),
                      fmt::format("write {}{} OVER (...)", name_, form));
  }

  Type value_type() {
    const sql::Expr& value = call_.operands.front();
    Type type = rows_.compile(value).code->type();
    if (!has_null_type(type)) return type;
    throw ScriptError(value.span, name_ + " needs a type, and NULL has none", "name a column");
  }

  [[nodiscard]] std::int64_t distance() const {
    if (call_.operands.size() < 2) return 1;
    const sql::Expr& written = call_.operands[1];
    const std::int64_t rows =
        written.kind == ExprKind::integer_literal ? parse_integer(written.text).value_or(0) : 0;
    if (rows >= 1 && rows <= max_lag) return rows;
    throw ScriptError(written.span,
                      fmt::format("LAG goes back a whole number of rows, from 1 to {}", with_commas(max_lag)),
                      "write LAG(value, 2) for the row before the last");
  }

  /// The first of the last n values before this row. The default is for a row that is not there, and not for
  /// one whose value is NULL.
  sql::Expr lag() {
    require_arguments(1, 3, "(value [, rows [, default]])");
    const Type type = value_type();
    const sql::Expr& value = call_.operands.front();
    const std::int64_t rows = distance();
    std::vector<sql::Expr> arguments = {value, ignores_nulls()};
    if (rows > 1) arguments.insert(arguments.begin() + 1, number(rows));
    sql::Expr earlier = want("LATEST_BY_OFFSET", std::move(arguments), /*excludes_current_row=*/true);
    if (rows > 1) earlier = made(ExprKind::subscript, "", {earlier, number(-rows)});
    if (call_.operands.size() < 3) return earlier;

    const sql::Expr& otherwise = call_.operands.back();
    const Type other_type = rows_.compile(otherwise).code->type();
    const std::optional<Type> both = common_type(type, other_type);
    if (!both) {
      throw ScriptError(otherwise.span,
                        fmt::format("the default of LAG is {}, and its value is {}", other_type.to_string(),
                                    type.to_string()),
                        fmt::format("write CAST(... AS {})", type.to_string()));
    }
    std::vector<sql::Expr> counted;
    if (over_.ignores_nulls == true) counted.push_back(value);
    const sql::Expr count = want("COUNT", std::move(counted), /*excludes_current_row=*/true);
    return made(ExprKind::searched_case, "",
                {made(ExprKind::greater_or_equal, "", {count, number(rows)}),
                 converted(std::move(earlier), type, *both), converted(otherwise, other_type, *both)});
  }

  const sql::Expr& call_;
  const sql::Over& over_;
  std::string name_;
  Scope& rows_;
  LookBackCalls& calls_;
};

}  // namespace

sql::Expr LookBackCalls::want(WantedAggregate aggregate) {
  const Span span = aggregate.call.span;
  wanted_.push_back(std::move(aggregate));
  // No script can write an empty qualifier, so this reference hides no column.
  return reference_to(fmt::format("#{}", wanted_.size() - 1), span, sql::Name());
}

std::optional<std::size_t> LookBackCalls::number_of(const sql::Expr& reference) {
  if (!reference.qualifier || !reference.qualifier->text.empty() || !reference.text.starts_with('#'))
    return std::nullopt;
  return parse_integer(std::string_view(reference.text).substr(1));
}

void LookBackCalls::replace(const sql::Expr& written, sql::Expr replacement) {
  replacement.span = written.span;
  replacements_.insert_or_assign(identity_of(written), std::move(replacement));
}

bool LookBackCalls::has_replaced(const sql::Expr& written) const {
  return replacements_.contains(identity_of(written));
}

void LookBackCalls::rewrite(sql::Expr& expression) const {
  if (const auto found = replacements_.find(identity_of(expression)); found != replacements_.end()) {
    expression = found->second;
    return;
  }
  for (sql::Expr& operand : expression.operands) rewrite(operand);
}

void add_over_call(const sql::Expr& call, Scope& rows, LookBackCalls& calls) {
  calls.replace(call, OverCall(call, rows, calls).translate());
}

void require_over_if_needed(const sql::Expr& call) {
  const std::string name = to_upper(call.text);
  if (!needs_over(name)) return;
  throw ScriptError(call.span, name + " needs OVER",
                    "add OVER (PARTITION BY key ORDER BY ROWTIME) after the call");
}

}  // namespace weir::plan
