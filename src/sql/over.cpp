#include "sql/over.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "sql/grammar.hpp"

namespace weir::sql::grammar {
namespace {

constexpr std::string_view form =
    "write OVER (PARTITION BY key ORDER BY ROWTIME ROWS 10 PRECEDING), or RANGE 30 SECONDS PRECEDING";

/// The reserved words that can begin an expression.
constexpr auto expression_words =
    std::to_array<std::string_view>({"NOT", "CASE", "CAST", "TRUE", "FALSE", "NULL"});

/// What can follow a source's alias, and is not reserved.
constexpr auto after_alias = std::to_array<std::string_view>(
    {"EMIT CHANGES", "EMIT FINAL", "PARTITION BY", "UNION ALL", "INNER JOIN", "LEFT JOIN", "LEFT OUTER",
     "RIGHT JOIN", "RIGHT OUTER", "FULL JOIN", "FULL OUTER", "WITHIN", "MATCH_RECOGNIZE ("});

void order_by(Cursor& cursor, Over& clause) {
  cursor.expect("BY", form);
  clause.order_by = expression(cursor);
  if (cursor.at("DESC")) {
    throw ScriptError(cursor.peek().span, "a stream cannot be taken newest first",
                      "remove DESC; for each key's latest row, use GROUP BY with LATEST_BY_OFFSET");
  }
  cursor.accept("ASC");
  if (cursor.at(",")) {
    throw ScriptError(cursor.peek().span, "OVER orders rows by their time alone",
                      "remove the rest: rows of the same time keep the order of their arrival");
  }
}

/// How far back a frame starts or ends. Absent for UNBOUNDED.
std::optional<std::int64_t> bound(Cursor& cursor, Over::Unit unit) {
  const Span begin = cursor.peek().span;
  if (cursor.accept("CURRENT")) {
    cursor.expect("ROW", form);
    return 0;
  }
  std::optional<std::int64_t> distance;
  if (!cursor.accept("UNBOUNDED")) {
    distance = unit == Over::Unit::range ? interval(cursor)
                                         : whole_number(cursor, "a number of rows",
                                                        "ROWS counts rows, and RANGE takes a length of time");
  }
  if (cursor.accept("FOLLOWING")) {
    throw ScriptError(cursor.since(begin), "OVER looks only back, so a frame cannot have FOLLOWING rows",
                      "end it at CURRENT ROW; to wait for later rows, use MATCH_RECOGNIZE or a WINDOW");
  }
  cursor.expect("PRECEDING",
                unit == Over::Unit::rows ? "ROWS counts rows, and RANGE takes a length of time" : form);
  return distance;
}

void frame(Cursor& cursor, Over& clause) {
  const bool has_end = cursor.accept("BETWEEN");
  clause.preceding = bound(cursor, clause.unit);
  if (has_end) {
    cursor.expect("AND", "write BETWEEN 10 PRECEDING AND CURRENT ROW");
    const Span begin = cursor.peek().span;
    const std::optional<std::int64_t> end = bound(cursor, clause.unit);
    clause.excludes_current_row = clause.unit == Over::Unit::rows && end == 1;
    if (end != 0 && !clause.excludes_current_row) {
      throw ScriptError(cursor.since(begin), "a frame must end at the current row, or just before it",
                        "write AND CURRENT ROW, and to leave that row out add EXCLUDE CURRENT ROW");
    }
    if (clause.excludes_current_row && clause.preceding == 0)
      throw ScriptError(cursor.since(begin), "the frame ends before it starts",
                        "write the earlier bound first");
  }
  if (!cursor.accept("EXCLUDE") || cursor.accept("NO OTHERS")) return;
  cursor.expect("CURRENT ROW", "EXCLUDE takes CURRENT ROW or NO OTHERS");
  clause.excludes_current_row = true;
}

}  // namespace

std::shared_ptr<const Over> over(Cursor& cursor) {
  Over clause{.span = cursor.peek().span};
  if (cursor.accept("IGNORE NULLS")) {
    clause.ignores_nulls = true;
  } else if (cursor.accept("RESPECT NULLS")) {
    clause.ignores_nulls = false;
  } else if (cursor.peek().text != "OVER" || !cursor.at("OVER") ||
             !(cursor.at("(", 1) || cursor.at_name(1))) {
    return nullptr;
  }
  cursor.expect("OVER", form);
  cursor.expect("(", "a frame has no name: write it out, as in OVER (PARTITION BY key ORDER BY ROWTIME)");
  if (cursor.accept("PARTITION")) {
    cursor.expect("BY", form);
    do {
      clause.partition_by.push_back(expression(cursor));
    } while (cursor.next_item("ORDER BY"));
  }
  if (cursor.accept("ORDER")) order_by(cursor, clause);
  if (cursor.accept("ROWS")) {
    clause.unit = Over::Unit::rows;
  } else if (cursor.accept("RANGE")) {
    clause.unit = Over::Unit::range;
  }
  if (clause.unit != Over::Unit::unsaid) frame(cursor, clause);
  cursor.expect(")", form);
  clause.span = cursor.since(clause.span);
  return std::make_shared<const Over>(std::move(clause));
}

bool at_qualify(Cursor& cursor) {
  if (!cursor.at("QUALIFY")) return false;
  const auto is_next = [&](std::string_view phrase) { return cursor.at(phrase, 1); };
  if (cursor.peek(1).kind == TokenKind::end || is_next(";") || is_next(")")) return false;
  if (cursor.peek(1).kind == TokenKind::word && !cursor.at_name(1))
    return std::ranges::any_of(expression_words, is_next);
  return std::ranges::none_of(after_alias, is_next);
}

}  // namespace weir::sql::grammar
