#include <fmt/format.h>

#include "base/text.hpp"
#include "sql/grammar.hpp"
#include "sql/lengths.hpp"
#include "types/number_text.hpp"

namespace weir::sql::grammar {
namespace {

constexpr std::string_view length_form =
    "write a whole number and MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS";

/// `count` of the unit at the cursor, in milliseconds.
std::int64_t in_unit(Cursor& cursor, std::int64_t count, Span begin) {
  for (const TimeUnit& unit : time_units) {
    if (!cursor.accept(unit.many) && !cursor.accept(unit.one)) continue;
    if (count <= max_length_millis / unit.millis) return count * unit.millis;
    throw ScriptError(cursor.since(begin),
                      fmt::format("this is longer than the limit of {} days", with_commas(max_length_days)),
                      "write a shorter length");
  }
  cursor.fail("a unit of time", length_form);
}

/// `30 SECONDS`, in milliseconds.
std::int64_t length(Cursor& cursor) {
  const Span begin = cursor.peek().span;
  return in_unit(cursor, whole_number(cursor, "a length of time", length_form), begin);
}

std::int64_t grace_period(Cursor& cursor) {
  cursor.expect("GRACE PERIOD", "write GRACE PERIOD 10 SECONDS");
  return length(cursor);
}

/// What follows a window's size, up to the closing parenthesis.
void window_options(Cursor& cursor, WindowClause& clause) {
  constexpr std::string_view form = "a window ends with [, RETENTION length] [, GRACE PERIOD length])";
  bool has_more = cursor.next_item(")");
  if (has_more && cursor.accept("RETENTION")) {
    clause.retention = length(cursor);
    has_more = cursor.next_item(")");
  }
  if (has_more && !cursor.at("GRACE")) cursor.fail(clause.retention ? "GRACE" : "RETENTION or GRACE", form);
  if (has_more) clause.grace = grace_period(cursor);
  cursor.expect(")", form);
}

}  // namespace

WindowClause window(Cursor& cursor) {
  constexpr std::string_view form =
      "write WINDOW TUMBLING (SIZE 1 MINUTE), HOPPING (SIZE 1 MINUTE, ADVANCE BY 10 SECONDS) or "
      "SESSION (5 MINUTES)";
  WindowClause clause{.span = cursor.peek().span};
  cursor.expect("WINDOW", form);
  if (cursor.at("TUMBLING", 1) || cursor.at("HOPPING", 1) || cursor.at("SESSION", 1))
    cursor.name("the window's name", form);
  if (cursor.accept("HOPPING")) {
    clause.kind = WindowClause::Kind::hopping;
  } else if (cursor.accept("SESSION")) {
    clause.kind = WindowClause::Kind::session;
  } else if (!cursor.accept("TUMBLING")) {
    cursor.fail("TUMBLING, HOPPING or SESSION", form);
  }
  cursor.expect(clause.kind == WindowClause::Kind::session ? "(" : "( SIZE", form);
  clause.size = length(cursor);
  if (clause.kind == WindowClause::Kind::hopping) {
    cursor.expect(", ADVANCE BY", form);
    clause.advance = length(cursor);
  }
  window_options(cursor, clause);
  clause.span = cursor.since(clause.span);
  return clause;
}

std::int64_t interval(Cursor& cursor) {
  constexpr std::string_view form = "write a whole number and one unit, as in INTERVAL '90' SECOND";
  if (!cursor.accept("INTERVAL") || !cursor.at(TokenKind::string)) return length(cursor);
  const Token number = cursor.take();
  const std::optional<std::int64_t> count = parse_integer(trim(number.text));
  if (!count || *count < 0)
    throw ScriptError(number.span, quote(number.text) + " is not a number of units", std::string(form));
  const std::int64_t millis = in_unit(cursor, *count, number.span);
  // The standard wants to be told of more than two digits: INTERVAL '100' MINUTE(3).
  if (cursor.accept("(")) {
    whole_number(cursor, "a number of digits", form);
    cursor.expect(")", form);
  }
  if (cursor.at("TO")) cursor.fail("the end of the interval", form);
  return millis;
}

Within within(Cursor& cursor) {
  constexpr std::string_view form = "write WITHIN 1 MINUTE, or WITHIN (1 MINUTE, 5 MINUTES)";
  Within range{.span = cursor.peek().span};
  cursor.expect("WITHIN", form);
  const bool is_pair = cursor.accept("(");
  range.before = length(cursor);
  range.after = range.before;
  if (is_pair) {
    cursor.expect(",", form);
    range.after = length(cursor);
    cursor.expect(")", form);
  }
  if (cursor.at("GRACE")) range.grace = grace_period(cursor);
  range.span = cursor.since(range.span);
  return range;
}

}  // namespace weir::sql::grammar
