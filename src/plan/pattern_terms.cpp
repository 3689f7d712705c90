#include "plan/pattern_terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "expr/call.hpp"
#include "expr/column.hpp"
#include "functions/catalog.hpp"
#include "plan/group_scope.hpp"
#include "plan/syntax.hpp"
#include "types/number_text.hpp"

namespace weir::plan {
namespace {

using pattern::Term;
using sql::ExprKind;

constexpr auto pattern_functions = std::to_array<std::string_view>(
    {"FIRST", "LAST", "PREV", "NEXT", "CLASSIFIER", "MATCH_NUMBER", "TIMED_OUT"});

bool calls(const sql::Expr& expression, std::string_view function) {
  return expression.kind == ExprKind::call && equals_ignoring_case(expression.text, function);
}
bool finds_row(const sql::Expr& expression) {
  return calls(expression, "FIRST") || calls(expression, "LAST");
}
bool shifts(const sql::Expr& expression) { return calls(expression, "PREV") || calls(expression, "NEXT"); }
bool is_term(const sql::Expr& call) {
  return std::ranges::contains(pattern_functions, to_upper(call.text)) || is_aggregate_call(call);
}

void require_no_arguments(const sql::Expr& call) {
  if (!call.operands.empty())
    throw ScriptError(call.span, call.text + " takes no arguments", fmt::format("write {}()", call.text));
}

/// Of FIRST, LAST, PREV or NEXT.
std::int64_t offset_of(const sql::Expr& call, std::int64_t usual) {
  const std::string form = fmt::format("write {0}(variable.column) or {0}(variable.column, 2)", call.text);
  if (call.operands.empty() || call.operands.size() > 2)
    throw ScriptError(call.span, call.text + " takes a value, and perhaps a number of rows", form);
  if (call.operands.size() == 1) return usual;
  const sql::Expr& written = call.operands.back();
  if (written.kind != ExprKind::integer_literal || written.text.starts_with('-')) {
    throw ScriptError(written.span,
                      fmt::format("the offset of {} must be written as a whole number, 0 or more", call.text),
                      form);
  }
  const std::optional<std::int64_t> offset = parse_integer(written.text);
  if (offset && *offset <= limits::pattern_offset) return *offset;
  throw ScriptError(
      written.span,
      fmt::format("the offset is larger than the limit of {}", with_commas(limits::pattern_offset)),
      "write a smaller one");
}

std::optional<sql::Name> classified_variable(const sql::Expr& call) {
  if (call.operands.empty()) return std::nullopt;
  const sql::Expr& name = call.operands.front();
  if (call.operands.size() > 1 || name.kind != ExprKind::column || name.qualifier) {
    throw ScriptError(call.span, "CLASSIFIER takes nothing, or the name of a variable or a subset",
                      "write CLASSIFIER()");
  }
  return sql::Name{.text = name.text, .span = name.span};
}

void check_call(const sql::Expr& call, FormulaOf use) {
  if (call.over || calls(call, "LAG")) {
    throw ScriptError(call.span,
                      fmt::format("{} cannot stand in MATCH_RECOGNIZE", call.over ? "OVER" : "LAG"),
                      "PREV reads an earlier row; or look back in a view or a subquery, and match that");
  }
  if (calls(call, "MATCH_ROWTIME") || calls(call, "MATCH_PROCTIME")) {
    throw ScriptError(call.span, "unknown function " + quote(call.text),
                      "the result's ROWTIME is the time of the match's last row");
  }
  if (const functions::Function* function = functions::find(to_upper(call.text));
      function != nullptr && function->is_table) {
    throw ScriptError(call.span, call.text + " makes rows, so it cannot stand in MATCH_RECOGNIZE",
                      "split in a view or a subquery, and match that");
  }
  if (call.reach != sql::Reach::unsaid && !finds_row(call) && !is_aggregate_call(call)) {
    throw ScriptError(call.span, "RUNNING and FINAL stand only before FIRST, LAST or an aggregate function",
                      shifts(call) ? "write it inside, as in PREV(FINAL LAST(a.price))" : "remove the word");
  }
  if (call.reach == sql::Reach::final && use == FormulaOf::condition) {
    throw ScriptError(call.span, "FINAL cannot stand in DEFINE",
                      "a condition sees only the rows so far; test the measure in WHERE instead");
  }
}

/// Refuses what no formula may hold. A term is computed beforehand, so it cannot read the `parameters` of the
/// lambdas around it.
void check(const sql::Expr& expression, FormulaOf use, std::vector<std::string>& parameters) {
  if (expression.kind == ExprKind::call) check_call(expression, use);
  if (expression.kind == ExprKind::call && !parameters.empty() && is_term(expression)) {
    for_each_reference(expression, [&](const sql::Expr& reference) {
      if (reference.qualifier || !std::ranges::contains(parameters, reference.text)) return;
      throw ScriptError(reference.span, expression.text + " cannot read the parameter of a lambda around it",
                        "put the whole lambda inside it");
    });
  }
  const std::size_t outer = parameters.size();
  if (expression.kind == ExprKind::lambda) {
    for (std::size_t i = 0; i + 1 < expression.operands.size(); ++i)
      parameters.push_back(expression.operands[i].text);
  }
  for (const sql::Expr& operand : expression.operands) check(operand, use, parameters);
  parameters.resize(outer);
}

/// The position of the input's column, whatever variable qualifies it.
std::size_t position_of(const sql::Expr& reference, const Scope& rows) {
  return rows.resolve(reference_to(reference.text, reference.span));
}

/// Compiles the arguments of one term, which all read the same row.
class ArgumentBinder {
 public:
  ArgumentBinder(const MatchScope& scope, const StoredColumns& stored, std::set<std::size_t>& reads,
                 Term& term)
      : scope_(scope), stored_(stored), reads_(reads), term_(term) {
    term.of = scope.variables.all();
  }

  /// `owner` is the function whose arguments they are.
  expr::Environment environment(std::string_view owner) {
    owner_ = owner;
    expr::Environment names{.nulls = expr::NullLogic::standard};
    names.column = [this](const sql::Expr& reference) { return column(reference); };
    names.function = [this](expr::Call& call) { return function(call); };
    return names;
  }

 private:
  void note_variable(const std::optional<sql::Name>& variable, Span span) {
    if (variable) term_.of = scope_.variables.resolve(*variable);
    const std::string name = variable ? variable->text : "";
    if (!variable_) variable_ = name;
    if (variable_ == name) return;
    const bool has_both = variable && !variable_->empty();
    throw ScriptError(span, fmt::format("all that stands inside {} must name the same variable", owner_),
                      has_both
                          ? fmt::format("use one {} for each variable, or unite them with SUBSET", owner_)
                          : "a column or CLASSIFIER() without a variable stands for all rows of the match");
  }

  expr::ExpressionPtr column(const sql::Expr& reference) {
    note_variable(reference.qualifier, reference.span);
    const std::size_t position = position_of(reference, scope_.rows);
    reads_.insert(position);
    return expr::make_column(std::ranges::find(stored_.positions, position) - stored_.positions.begin(),
                             scope_.rows.column(position).type);
  }

  expr::ExpressionPtr function(expr::Call& call) {
    const sql::Expr& syntax = call.syntax();
    if (calls(syntax, "CLASSIFIER")) {
      note_variable(classified_variable(syntax), syntax.span);
      term_.reads_classifier = true;
      return expr::make_column(stored_.count, Type(TypeKind::string));
    }
    if (calls(syntax, "MATCH_NUMBER")) {
      require_no_arguments(syntax);
      term_.reads_match_number = true;
      return expr::make_column(stored_.count + 1, Type(TypeKind::bigint));
    }
    if (!is_term(syntax)) return functions::bind(call);
    throw ScriptError(
        syntax.span, fmt::format("{} cannot stand inside {}", syntax.text, owner_),
        "only FIRST or LAST may be nested, as the whole value of PREV or NEXT: PREV(FIRST(a.price), 2)");
  }

  const MatchScope& scope_;
  const StoredColumns& stored_;
  std::set<std::size_t>& reads_;
  Term& term_;
  std::string owner_;
  std::optional<std::string> variable_;  // empty for all rows
};

Type type_of(const Term& term) {
  if (term.aggregate) return term.aggregate->type();
  if (!term.arguments.empty()) return term.arguments.front()->type();
  return Type(term.kind == Term::Kind::timed_out ? TypeKind::boolean : TypeKind::bigint);
}

class FormulaBinder {
 public:
  FormulaBinder(FormulaOf use, const MatchScope& scope, const StoredColumns& stored)
      : use_(use), scope_(scope), stored_(stored) {}

  pattern::Formula bind(const sql::Expr& expression) {
    expr::Environment names{.nulls = expr::NullLogic::standard};
    names.column = [this](const sql::Expr& reference) { return add(reference); };
    names.function = [this](expr::Call& call) {
      return is_term(call.syntax()) ? add(call.syntax()) : functions::bind(call);
    };
    if (use_ == FormulaOf::condition) note_compared(expression);
    expr::ExpressionPtr code = expr::compile(expression, names);
    return {.terms = std::move(terms_),
            .value = expr::Labelled{.code = std::move(code),
                                    .label = scope_.rows.catalog().excerpt(expression.span)}};
  }

  [[nodiscard]] const std::set<std::size_t>& reads() const { return reads_; }

 private:
  /// A count that is only compared with numbers need go no further than the greatest. Starts that have all
  /// come so far can then share their threads.
  void note_compared(const sql::Expr& expression) {
    for (const sql::Expr& operand : expression.operands) note_compared(operand);
    const bool compares =
        expression.kind >= sql::ExprKind::equal && expression.kind <= sql::ExprKind::greater_or_equal;
    if (!compares && expression.kind != sql::ExprKind::between) return;
    std::vector<const sql::Expr*> others;
    std::int64_t greatest = 1;
    for (const sql::Expr& operand : expression.operands) {
      const std::optional<std::int64_t> number =
          operand.kind == sql::ExprKind::integer_literal ? parse_integer(operand.text) : std::nullopt;
      if (!number) others.push_back(&operand);
      greatest = std::max(greatest, number.value_or(0));
    }
    if (others.size() == 1) compared_[others.front()] = greatest;
  }

  /// Gives what reads the term's value. Terms that mean the same are one.
  expr::ExpressionPtr add(const sql::Expr& written) {
    Term term{.span = written.span};
    const sql::Expr& value = fill(term, written);
    if (const auto found = compared_.find(&written);
        found != compared_.end() && term.kind == Term::Kind::count)
      term.skip = found->second;
    if (term.arguments.size() == 1 && !term.reads_classifier && !term.reads_match_number)
      term.column = expr::copied_column(*term.arguments.front());
    const std::string key =
        fmt::format("{} {} {} {} {} {}", std::to_underlying(term.kind), term.of.to_string(), term.skip,
                    term.shift, term.is_final, canonical_text(value, scope_.rows));
    const auto [place, is_new] = positions_.emplace(key, terms_.size());
    if (is_new) terms_.push_back(std::move(term));
    return expr::make_column(place->second, type_of(terms_[place->second]));
  }

  /// Gives the part of the syntax that the term's own fields do not describe.
  const sql::Expr& fill(Term& term, const sql::Expr& written) {
    ArgumentBinder arguments(scope_, stored_, reads_, term);
    if (is_aggregate_call(written)) {
      fill_aggregate(term, written, arguments.environment(written.text));
    } else if (calls(written, "MATCH_NUMBER")) {
      require_no_arguments(written);
      term.kind = Term::Kind::match_number;
    } else if (calls(written, "TIMED_OUT")) {
      check_timed_out(written);
      term.kind = Term::Kind::timed_out;
    } else {
      return fill_navigation(term, written, arguments);
    }
    return written;  // NOLINT(bugprone-return-const-ref-from-parameter): the syntax outlives the binder
  }

  static const sql::Expr& fill_navigation(Term& term, const sql::Expr& written, ArgumentBinder& arguments) {
    const sql::Expr* value = &written;
    std::string_view owner;
    if (shifts(*value)) {
      term.shift = offset_of(*value, 1) * (calls(*value, "PREV") ? -1 : 1);
      owner = value->text;
      value = &value->operands.front();
    }
    if (finds_row(*value)) {
      if (calls(*value, "FIRST")) term.kind = Term::Kind::first;
      term.skip = offset_of(*value, 0);
      term.is_final = value->reach == sql::Reach::final;
      owner = value->text;
      value = &value->operands.front();
    }
    term.arguments.push_back(expr::compile(*value, arguments.environment(owner)));
    return *value;
  }

  void fill_aggregate(Term& term, const sql::Expr& call, const expr::Environment& names) const {
    term.is_final = call.reach == sql::Reach::final;
    if (calls(call, "COUNT") && call.operands.empty()) {
      term.kind = Term::Kind::count;
      if (call.qualifier) term.of = scope_.variables.resolve(*call.qualifier);
      return;
    }
    expr::Call compiling(call, names, nullptr);
    functions::BoundAggregate bound = functions::bind_aggregate(compiling, scope_.aggregates);
    term.kind = Term::Kind::aggregate;
    term.is_null_if_empty = is_null_if_empty(call, bound.code->type());
    term.aggregate = std::move(bound.code);
    term.arguments = std::move(bound.arguments);
  }

  void check_timed_out(const sql::Expr& call) const {
    require_no_arguments(call);
    if (use_ == FormulaOf::condition)
      throw ScriptError(call.span, "TIMED_OUT cannot stand in DEFINE", "it belongs in MEASURES");
    if (scope_.clause.rows != sql::RowsPerMatch::one_or_timeout) {
      throw ScriptError(call.span, "TIMED_OUT needs SHOW TIMEOUT MATCHES",
                        "write ONE ROW PER MATCH SHOW TIMEOUT MATCHES after the measures");
    }
  }

  FormulaOf use_;
  const MatchScope& scope_;
  const StoredColumns& stored_;
  std::set<std::size_t> reads_;
  std::vector<Term> terms_;
  std::map<std::string, std::size_t> positions_;
  std::map<const sql::Expr*, std::int64_t> compared_;
};

bool reads_only_last_row(const Term& term) {
  return term.kind == Term::Kind::last && term.skip == 0 && term.shift == 0 && !term.reads_classifier &&
         !term.reads_match_number;
}

}  // namespace

FormulaSurvey survey_formula(const sql::Expr& expression, FormulaOf use, const MatchScope& scope) {
  std::vector<std::string> parameters;
  check(expression, use, parameters);
  // Only the compiler can tell a column from a unit of time. What it makes here is never run.
  const StoredColumns none;
  FormulaBinder binder(use, scope, none);
  const pattern::Formula formula = binder.bind(expression);
  if (const Type& type = formula.value.code->type();
      use == FormulaOf::condition && !type.is(TypeKind::boolean)) {
    throw ScriptError(expression.span, "DEFINE needs a BOOLEAN, and this is " + type.to_string(),
                      "compare it with something, or test it with IS NOT NULL");
  }
  FormulaSurvey survey{.reads = binder.reads(), .row_only_for = scope.variables.all()};
  for (const Term& term : formula.terms)
    survey.row_only_for &= reads_only_last_row(term) ? term.of : pattern::Variables();
  return survey;
}

pattern::Formula compile_formula(const sql::Expr& expression, FormulaOf use, const MatchScope& scope,
                                 const StoredColumns& stored) {
  return FormulaBinder(use, scope, stored).bind(expression);
}

expr::Labelled compile_row_condition(const sql::Expr& condition, Scope& rows) {
  expr::Environment names{.nulls = expr::NullLogic::standard};
  names.column = [&](const sql::Expr& reference) { return rows.read(position_of(reference, rows)).code; };
  names.function = [](expr::Call& call) {
    return is_term(call.syntax()) ? call.argument(0).code : functions::bind(call);
  };
  return {.code = expr::compile(condition, names), .label = rows.catalog().excerpt(condition.span)};
}

void refuse_pattern_function(const sql::Expr& call) {
  if (!std::ranges::contains(pattern_functions, to_upper(call.text))) return;
  std::string_view hint = "make it a measure, and select that by its name";
  if (finds_row(call)) hint = "for a group's first or last value, use EARLIEST_BY_OFFSET or LATEST_BY_OFFSET";
  if (calls(call, "PREV")) hint = "elsewhere, write LAG(column) OVER (PARTITION BY key ORDER BY ROWTIME)";
  throw ScriptError(call.span, call.text + " belongs in the MEASURES or DEFINE of MATCH_RECOGNIZE",
                    std::string(hint));
}

}  // namespace weir::plan
