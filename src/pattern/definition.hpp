#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expr/labelled.hpp"
#include "functions/aggregate.hpp"
#include "pattern/limits.hpp"
#include "sql/row_pattern.hpp"

/// A MATCH_RECOGNIZE with its names and types settled.
namespace weir::pattern {

/// A position in Definition::variables.
using Variable = std::uint16_t;
/// One variable, a SUBSET, or all of them where a reference names none.
using Variables = std::bitset<limits::pattern_variables>;

/// A value that a condition or a measure takes from the match.
///
/// | Written                         | kind      | of  | skip | shift |
/// |---------------------------------|-----------|-----|------|-------|
/// | `a.x`, `LAST(a.x)`              | last      | a   | 0    | 0     |
/// | `PREV(x)`                       | last      | all | 0    | -1    |
/// | `NEXT(FIRST(a.x, 2), 3)`        | first     | a   | 2    | 3     |
/// | `CLASSIFIER()`, `CLASSIFIER(s)` | last      | all, s, with the classifier as its argument
/// | `COUNT(*)`, `COUNT(a.*)`        | count     | all, a
/// | `SUM(a.x + 1)`                  | aggregate | a
///
/// `all` has no spelling, and only a measure can have it. It is an ARRAY of `column` in each row of `of`.
struct Term {
  enum class Kind : std::uint8_t { first, last, count, aggregate, match_number, timed_out, all };
  Kind kind = Kind::last;
  Span span;
  Variables of;
  /// Rows of `of` to pass over. At most limits::pattern_offset, as is the size of `shift`.
  /// Of a count in a condition, unless it is 0: all greater counts have the same effect.
  std::int64_t skip = 0;
  /// From there, rows of the partition to go on or back.
  std::int64_t shift = 0;
  /// FINAL, which differs from RUNNING only under ALL ROWS PER MATCH. Never in a condition.
  bool is_final = false;

  /// One for `first` and `last`. They read a row's Definition::columns, and after those its classifier, a
  /// STRING, and the match's number, a BIGINT.
  std::vector<expr::ExpressionPtr> arguments;
  bool reads_classifier = false;
  bool reads_match_number = false;
  /// If the one argument is just this one of Definition::columns.
  std::optional<std::size_t> column;
  std::shared_ptr<const functions::Aggregate> aggregate;
  /// Over no values, whatever the aggregate itself would give.
  bool is_null_if_empty = false;
};

/// An expression whose columns are the values of its terms.
struct Formula {
  std::vector<Term> terms;
  expr::Labelled value;
};

struct Definition {
  /// With neither `column` nor `formula`, every row fits the variable.
  struct Condition {
    std::string name;  ///< As in the pattern, and as CLASSIFIER() gives it.
    /// A BOOLEAN of `columns`, for a condition that reads only its own row and so is computed beforehand.
    std::optional<std::size_t> column;
    std::optional<Formula> formula;
  };

  /// Of the rows that are matched, without the partition's.
  std::vector<Field> columns;
  /// Every one that the pattern names.
  std::vector<Condition> variables;
  std::vector<Formula> measures;
  sql::RowsPerMatch rows = sql::RowsPerMatch::one;
  sql::Skip skip = sql::Skip::past_last_row;
  Variables skip_target;
  sql::Name skip_name;
  /// Milliseconds, and more than 0.
  std::optional<std::int64_t> within;

  [[nodiscard]] bool gives_all_rows() const { return rows >= sql::RowsPerMatch::all; }
};

}  // namespace weir::pattern
