#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sql/ast.hpp"

namespace weir::sql {

/// `OVER ([PARTITION BY expressions] [ORDER BY time] [ROWS | RANGE ... [EXCLUDE CURRENT ROW]])`
struct Over {
  enum class Unit : std::uint8_t { unsaid, rows, range };
  Span span;
  std::vector<Expr> partition_by;
  std::optional<Expr> order_by;
  Unit unit = Unit::unsaid;
  /// Rows or milliseconds. Absent for UNBOUNDED PRECEDING.
  std::optional<std::int64_t> preceding;
  bool excludes_current_row = false;
};

}  // namespace weir::sql
