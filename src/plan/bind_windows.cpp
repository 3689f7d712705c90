#include "plan/bind_windows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "sql/lengths.hpp"

namespace weir::plan {
namespace {

using Kind = sql::WindowClause::Kind;

constexpr std::int64_t max_windows_of_a_row = 10'000;

/// Without GRACE PERIOD, state is kept for a day in all.
std::int64_t default_grace(std::int64_t length) {
  return std::max<std::int64_t>(sql::day_millis - length, 0);
}

void check_advance(const sql::WindowClause& clause) {
  if (clause.advance == 0 || clause.advance > clause.size) {
    throw ScriptError(clause.span, "ADVANCE BY must be more than 0, and no more than SIZE",
                      "it is the time between the starts of two windows");
  }
  if ((clause.size - 1) / clause.advance >= max_windows_of_a_row) {
    throw ScriptError(clause.span,
                      fmt::format("each row would be in more windows than the limit of {}",
                                  with_commas(max_windows_of_a_row)),
                      "make ADVANCE BY longer, or SIZE shorter");
  }
}

}  // namespace

operators::Windows bind_windows(const sql::WindowClause& clause, bool emits_final) {
  const std::string_view size_name = clause.kind == Kind::session ? "gap" : "size";
  if (clause.size == 0)
    throw ScriptError(clause.span, fmt::format("a window's {} must be more than 0", size_name),
                      "write a longer one");
  operators::Windows windows{.size = clause.size, .emits_final = emits_final};
  if (clause.kind == Kind::tumbling) windows.advance = clause.size;
  if (clause.kind == Kind::hopping) {
    check_advance(clause);
    windows.advance = clause.advance;
  }
  windows.grace = clause.grace.value_or(emits_final ? 0 : default_grace(clause.size));
  if (clause.retention && *clause.retention < windows.size + windows.grace) {
    throw ScriptError(
        clause.span,
        fmt::format("RETENTION is shorter than the window's {} and its grace period together", size_name),
        clause.grace || emits_final ? "a window must be kept for as long as rows can enter it"
                                    : "without GRACE PERIOD, they come to 24 hours: add one");
  }
  return windows;
}

operators::StreamJoin bind_within(const sql::Within& within, operators::Outer outer) {
  return {.outer = outer,
          .before = within.before,
          .after = within.after,
          .grace = within.grace.value_or(default_grace(within.before + within.after)),
          .is_eager = !within.grace};
}

}  // namespace weir::plan
