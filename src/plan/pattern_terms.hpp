#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>

#include "pattern/definition.hpp"
#include "plan/pattern_variables.hpp"
#include "plan/scope.hpp"

/// The expressions of DEFINE and MEASURES. Everything here throws ScriptError.
namespace weir::plan {

/// What those expressions can see.
struct MatchScope {
  const sql::MatchRecognize& clause;
  const PatternVariables& variables;
  /// The input.
  Scope& rows;
  const functions::AggregateSettings& aggregates;
};

/// Which of the input's columns the matcher's rows have.
struct StoredColumns {
  /// Positions in MatchScope::rows. These come first.
  std::vector<std::size_t> positions;
  /// With those that are computed.
  std::size_t count = 0;
};

enum class FormulaOf : std::uint8_t { condition, measure };

/// What must be known of every formula before any is compiled, since it decides what a row holds.
struct FormulaSurvey {
  /// Positions in MatchScope::rows.
  std::set<std::size_t> reads;
  /// The variables in whose condition it would read only the row in hand.
  pattern::Variables row_only_for;
};

FormulaSurvey survey_formula(const sql::Expr& expression, FormulaOf use, const MatchScope& scope);
pattern::Formula compile_formula(const sql::Expr& expression, FormulaOf use, const MatchScope& scope,
                                 const StoredColumns& stored);
/// A condition that reads only the row in hand, over the rows of the input.
expr::Labelled compile_row_condition(const sql::Expr& condition, Scope& rows);

/// Throws if the call is of a function that only MATCH_RECOGNIZE has.
void refuse_pattern_function(const sql::Expr& call);

}  // namespace weir::plan
