#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sql/ast.hpp"

/// MATCH_RECOGNIZE, as it is written.
namespace weir::sql {

/// What stands in PATTERN (...). No tree is deeper than limits::sql_depth.
struct Pattern {
  enum class Kind : std::uint8_t {
    variable,
    start,        ///< ^
    end,          ///< $
    sequence,     ///< With no parts, it is the empty pattern.
    alternation,  ///< The earlier part is preferred.
    permutation,
    repetition,  ///< Of its one part.
    exclusion,   ///< {- part -}
    // These are parts of a sequence, but never the first, and have one part each. `a FOLLOWED BY b+ c` is
    // the sequence of a, followed_by(b+) and c.
    followed_by,
    not_followed_by,
  };
  Kind kind = Kind::sequence;
  Span span;
  Name variable;
  std::vector<Pattern> parts;

  // Of a repetition.
  std::int64_t least = 0;
  std::optional<std::int64_t> most;
  bool is_reluctant = false;
};

enum class RowsPerMatch : std::uint8_t {
  one,
  one_or_timeout,  ///< ONE ROW PER MATCH SHOW TIMEOUT MATCHES
  all,             ///< ALL ROWS PER MATCH [SHOW EMPTY MATCHES]
  all_but_empty,
  all_and_unmatched,
};

/// AFTER MATCH SKIP ... `TO v` is `TO LAST v`.
enum class Skip : std::uint8_t { past_last_row, to_next_row, to_first, to_last };

struct MatchRecognize {
  struct Named {
    Name name;
    Expr expression;
  };
  struct Subset {
    Name name;
    std::vector<Name> variables;
  };

  Span span;
  /// What PARTITION BY and ORDER BY call the input, if not by its name.
  std::optional<Name> input_alias;
  std::vector<Expr> partition_by;
  std::optional<Expr> order_by;
  std::vector<Named> measures;
  RowsPerMatch rows = RowsPerMatch::one;
  Span rows_span;
  Skip skip = Skip::past_last_row;
  Name skip_target;
  Pattern pattern;
  /// Milliseconds.
  std::optional<std::int64_t> within;
  std::vector<Subset> subsets;
  std::vector<Named> definitions;
};

}  // namespace weir::sql
