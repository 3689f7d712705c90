#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "expr/labelled.hpp"
#include "formats/common/window_key.hpp"
#include "functions/aggregate.hpp"

namespace weir::pattern {
struct Program;
}

/// What a plan says of each operator that has state. Lengths of time are milliseconds.
namespace weir::operators {

/// The rows that enter or leave an operator. They begin with their key.
struct Shape {
  std::vector<Field> columns;
  std::size_t key_count = 0;
  /// Each row replaces the last of its key, and one with a null value deletes it.
  bool is_table = false;
  /// The row's window is part of its key.
  std::optional<formats::Windowing> window;

  [[nodiscard]] std::span<const Field> keys() const { return std::span(columns).first(key_count); }
  [[nodiscard]] std::span<const Field> values() const { return std::span(columns).subspan(key_count); }
};

struct Windows {
  /// Of a session, its gap.
  std::int64_t size = 0;
  /// Absent for sessions. Tumbling windows advance by their size.
  std::optional<std::int64_t> advance;
  std::int64_t grace = 0;
  bool emits_final = false;
};

/// GROUP BY. It takes the key and then the arguments of each call, and gives the key and each call's result.
struct Aggregation {
  struct Call {
    std::shared_ptr<const functions::Aggregate> code;
    std::size_t argument_count = 0;
    std::string label;
  };
  std::vector<Call> calls;
  std::optional<Windows> windows;
  /// Over the rows that it gives.
  std::optional<expr::Labelled> having;
  std::optional<std::int64_t> ttl;
  /// Its rows come from a Regrouping.
  bool retracts = false;
};

/// Turns the changes of a table into those of its groups. It takes the table's key, the group's key and the
/// arguments. It gives the group's key, the arguments to add, those to remove, and which of those it has.
struct Regrouping {
  static constexpr std::int64_t adds = 1;
  static constexpr std::int64_t removes = 2;
  std::size_t group_key_count = 0;
};

// A join gives its key, the other columns of the left side and the other columns of the right side.

/// Which sides' rows a join gives even if they have no match.
struct Outer {
  bool left = false;
  bool right = false;
};

/// Two streams. A right row matches from `before` a left row's time to `after` it.
struct StreamJoin {
  Outer outer;
  std::int64_t before = 0;
  std::int64_t after = 0;
  std::int64_t grace = 0;
  /// As ksqlDB does without GRACE PERIOD, it gives a row that has no match at once, and any matches later.
  bool is_eager = false;
};

/// A stream and a table.
struct Lookup {
  bool keeps_unmatched = false;
  std::optional<std::int64_t> ttl;
  /// Each process has the whole table, so the stream stays where it is.
  bool is_global = false;
};

/// Two tables, on their keys.
struct TableJoin {
  Outer outer;
};

// Two tables, on a foreign key: three operators, since rows must go to the partition of the foreign key and
// come back. The first takes the left key, the foreign key and the left side's other columns.
struct ForeignKeySend {};
struct ForeignKeyMatch {
  std::size_t left_key_count = 0;
  bool keeps_unmatched = false;
};
struct ForeignKeyResolve {};

/// Passes a table on, but for deletions of keys that it has not passed.
struct Presence {};

/// Passes a table on, and deletes each row once it is as old as `ttl`.
struct Expiry {
  std::int64_t ttl = 0;
};

/// Holds a table back until time runs out, and then gives its rows in the order of their keys.
struct FinalRows {};

/// MATCH_RECOGNIZE. It takes the partition's key and the definition's columns. It gives the key, the
/// measures, and under ALL ROWS PER MATCH those columns.
struct Recognition {
  std::shared_ptr<const pattern::Program> program;
};

struct LookBackPlan;
/// The calls of one OVER, or a subquery. It gives the columns that it takes, and each call's result.
struct LookBack {
  std::shared_ptr<const LookBackPlan> plan;
};

class StatefulMaker;
/// One that an embedding program brings.
struct Custom {
  std::shared_ptr<const StatefulMaker> maker;
  /// It is part of the names of internal topics.
  std::string name;
  /// It needs its rows to have times.
  bool is_timed = false;
};

using Spec =
    std::variant<Aggregation, Regrouping, StreamJoin, Lookup, TableJoin, ForeignKeySend, ForeignKeyMatch,
                 ForeignKeyResolve, Presence, Expiry, FinalRows, Recognition, LookBack, Custom>;

}  // namespace weir::operators
