#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sql/ast.hpp"

namespace weir::sql {

/// `[IGNORE | RESPECT NULLS] OVER ([PARTITION BY expressions] [ORDER BY time] [frame])`
struct Over {
  enum class Unit : std::uint8_t { unsaid, rows, range };
  Span span;
  std::vector<Expr> partition_by;
  std::optional<Expr> order_by;
  Unit unit = Unit::unsaid;
  /// Rows or milliseconds. Absent for UNBOUNDED PRECEDING.
  std::optional<std::int64_t> preceding;
  /// `EXCLUDE CURRENT ROW`, or `ROWS BETWEEN ... AND 1 PRECEDING`.
  bool excludes_current_row = false;
  /// Absent if neither is written.
  std::optional<bool> ignores_nulls;
};

}  // namespace weir::sql
