#include "plan/look_back_scope.hpp"

#include <tuple>
#include <utility>

namespace weir::plan {

LookBackScope::LookBackScope(Relation rows, Added added, const Scope& source, const LookBackCalls& calls)
    : Scope(source.catalog(), std::move(rows), "", nullptr),
      added_(std::move(added)),
      source_(source),
      calls_(calls) {}

std::optional<std::size_t> LookBackScope::find(const sql::Expr& reference) const {
  if (const std::optional<std::size_t> number = LookBackCalls::number_of(reference)) {
    const auto found = added_.results.find(*number);
    return found == added_.results.end() ? std::nullopt : std::optional(found->second);
  }
  const std::optional<std::size_t> position = source_.find(reference);
  const std::size_t source_columns = source_.relation().columns.size();
  if (!position || *position < source_columns) return position;
  if (added_.row_value && *position >= source_.declared_count() && reference.text == "ROWVALUE")
    return added_.row_value;
  return *position - source_columns + relation().columns.size();
}

ScriptError LookBackScope::explain_missing(const sql::Expr& reference) const {
  // The source throws its own explanation.
  if (!LookBackCalls::number_of(reference)) std::ignore = source_.resolve(reference);
  return {reference.span, "OVER cannot stand here", "it belongs in the SELECT list or in QUALIFY"};
}

expr::Labelled LookBackScope::compile_as(const sql::Expr& expression, expr::NullLogic nulls) {
  sql::Expr rewritten = expression;
  calls_.rewrite(rewritten);
  return Scope::compile_as(rewritten, nulls);
}

}  // namespace weir::plan
