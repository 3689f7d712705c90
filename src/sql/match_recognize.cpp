#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "sql/grammar.hpp"
#include "sql/row_pattern.hpp"

namespace weir::sql::grammar {
namespace {

constexpr std::string_view clause_form =
    "write MATCH_RECOGNIZE ([PARTITION BY ...] [ORDER BY ROWTIME] [MEASURES ...] [ONE ROW | ALL ROWS PER "
    "MATCH] "
    "[AFTER MATCH SKIP ...] PATTERN (...) [WITHIN ...] [SUBSET ...] [DEFINE ...]), in that order";

/// A list's trailing comma would make the first word of one of these an item.
constexpr auto clause_starts =
    std::to_array<std::string_view>({"ORDER BY", "ONE ROW", "ALL ROWS", "AFTER MATCH", "PATTERN (", ")"});

bool next_item(Cursor& cursor) {
  const auto* next =
      std::ranges::find_if(clause_starts, [&](std::string_view phrase) { return cursor.at(phrase, 1); });
  return cursor.next_item(next == clause_starts.end() ? ")" : *next);
}

/// Of MEASURES or DEFINE.
Expr expression_over_match(Cursor& cursor) {
  const bool outer = cursor.set_in_match(true);
  Expr parsed = expression(cursor);
  cursor.set_in_match(outer);
  return parsed;
}

Expr order(Cursor& cursor) {
  cursor.expect("BY", "write ORDER BY ROWTIME");
  Expr time = expression(cursor);
  if (cursor.at("DESC")) {
    throw ScriptError(cursor.peek().span, "a stream cannot be read backwards",
                      "remove DESC, and write the pattern from its first row to its last");
  }
  cursor.accept("ASC");
  if (cursor.at(",")) {
    throw ScriptError(
        cursor.peek().span, "a stream can only be ordered by its time",
        "remove the further sort keys: rows of the same time stay in the order of their arrival");
  }
  return time;
}

MatchRecognize::Named measure(Cursor& cursor) {
  constexpr std::string_view form = "each measure needs a name: MEASURES LAST(a.price) AS price, ...";
  MatchRecognize::Named named;
  named.expression = expression_over_match(cursor);
  cursor.expect("AS", form);
  named.name = cursor.name("the measure's name", form);
  return named;
}

RowsPerMatch rows_per_match(Cursor& cursor) {
  constexpr std::string_view one_form = "write ONE ROW PER MATCH [SHOW TIMEOUT MATCHES]";
  constexpr std::string_view all_form =
      "write ALL ROWS PER MATCH [SHOW EMPTY MATCHES | OMIT EMPTY MATCHES | WITH UNMATCHED ROWS]";
  if (cursor.accept("ONE")) {
    cursor.expect("ROW PER MATCH", one_form);
    if (!cursor.accept("SHOW")) return RowsPerMatch::one;
    cursor.expect("TIMEOUT MATCHES", one_form);
    return RowsPerMatch::one_or_timeout;
  }
  if (!cursor.accept("ALL")) return RowsPerMatch::one;
  cursor.expect("ROWS PER MATCH", all_form);
  if (cursor.accept("WITH")) {
    cursor.expect("UNMATCHED ROWS", all_form);
    return RowsPerMatch::all_and_unmatched;
  }
  if (cursor.at("SHOW TIMEOUT")) {
    throw ScriptError({cursor.peek().span.begin, cursor.peek(1).span.end},
                      "SHOW TIMEOUT MATCHES goes only with ONE ROW PER MATCH",
                      "COLLECT_LIST in MEASURES gives a value of each row");
  }
  const bool omits = cursor.accept("OMIT");
  if (omits || cursor.accept("SHOW")) cursor.expect("EMPTY MATCHES", all_form);
  return omits ? RowsPerMatch::all_but_empty : RowsPerMatch::all;
}

void skip(Cursor& cursor, MatchRecognize& clause) {
  constexpr std::string_view form =
      "write AFTER MATCH SKIP PAST LAST ROW, TO NEXT ROW, TO FIRST variable or TO LAST variable";
  cursor.expect("MATCH SKIP", form);
  if (cursor.accept("PAST")) {
    cursor.expect("LAST ROW", form);
    return;
  }
  cursor.expect("TO", form);
  if (cursor.accept("NEXT ROW")) {
    clause.skip = Skip::to_next_row;
    return;
  }
  // FIRST or LAST may itself be the variable.
  const bool has_one_word = cursor.at("PATTERN (", 1);
  clause.skip = !has_one_word && cursor.accept("FIRST") ? Skip::to_first : Skip::to_last;
  if (!has_one_word && clause.skip == Skip::to_last) cursor.accept("LAST");
  clause.skip_target = cursor.name("a pattern variable", form);
}

std::int64_t time_bound(Cursor& cursor) {
  const Span begin = cursor.take().span;
  const std::int64_t millis = interval(cursor);
  if (millis == 0) {
    throw ScriptError(cursor.since(begin), "WITHIN must be more than 0",
                      "a match's last row must come less than this long after its first");
  }
  return millis;
}

MatchRecognize::Subset subset(Cursor& cursor) {
  constexpr std::string_view form = "write SUBSET name = (variable, ...), ...";
  MatchRecognize::Subset named;
  named.name = cursor.name("the subset's name", form);
  cursor.expect("= (", form);
  do {
    named.variables.push_back(cursor.name("a pattern variable", form));
  } while (cursor.next_item(")"));
  cursor.close_list(")", "variables");
  return named;
}

MatchRecognize::Named definition(Cursor& cursor) {
  constexpr std::string_view form = "write DEFINE variable AS condition, ...";
  MatchRecognize::Named named;
  named.name = cursor.name("a pattern variable", form);
  cursor.expect("AS", form);
  named.expression = expression_over_match(cursor);
  return named;
}

template <class Item>
std::vector<Item> list_of(Cursor& cursor, Item (*item)(Cursor&)) {
  std::vector<Item> items;
  do {
    items.push_back(item(cursor));
  } while (next_item(cursor));
  return items;
}

}  // namespace

std::shared_ptr<const MatchRecognize> match_recognize(Cursor& cursor, std::optional<Name> input_alias) {
  MatchRecognize clause{.span = cursor.peek().span, .input_alias = std::move(input_alias)};
  cursor.expect("MATCH_RECOGNIZE (", clause_form);
  if (cursor.accept("PARTITION")) {
    cursor.expect("BY", "write PARTITION BY column, ...");
    clause.partition_by = list_of(cursor, expression);
  }
  if (cursor.accept("ORDER")) clause.order_by = order(cursor);
  if (cursor.accept("MEASURES")) clause.measures = list_of(cursor, measure);
  clause.rows_span = cursor.peek().span;
  const bool says_rows = cursor.at("ONE") || cursor.at("ALL");
  clause.rows = rows_per_match(cursor);
  if (says_rows) clause.rows_span = cursor.since(clause.rows_span);
  if (cursor.accept("AFTER")) skip(cursor, clause);
  cursor.expect("PATTERN", clause_form);
  clause.pattern = row_pattern(cursor);
  if (cursor.at("WITHIN")) clause.within = time_bound(cursor);
  if (cursor.accept("SUBSET")) clause.subsets = list_of(cursor, subset);
  if (cursor.accept("DEFINE")) clause.definitions = list_of(cursor, definition);
  if (!cursor.accept(")")) {
    const bool at_definition = !clause.definitions.empty() && cursor.at_name() && cursor.at("AS", 1);
    cursor.fail(R"x(")")x", at_definition ? "put a comma between definitions" : clause_form);
  }
  clause.span = cursor.since(clause.span);
  return std::make_shared<const MatchRecognize>(std::move(clause));
}

Reach reach(Cursor& cursor) {
  const Token& word = cursor.peek();
  if (word.kind != TokenKind::word || (word.text != "RUNNING" && word.text != "FINAL") || !cursor.at_name(1))
    return Reach::unsaid;
  if (cursor.is_in_match() && cursor.at(".", 2)) {
    throw ScriptError(word.span, word.text + " stands only before FIRST, LAST or an aggregate function",
                      "write " + word.text + " LAST(variable.column)");
  }
  // A column of this name may stand before a clause.
  if (!cursor.at("(", 2) || cursor.at("PATTERN", 1) || cursor.at("MEASURES", 1) || cursor.at("QUALIFY", 1))
    return Reach::unsaid;
  if (!cursor.is_in_match())
    throw ScriptError(word.span, word.text + " belongs in the MEASURES of MATCH_RECOGNIZE", "remove it");
  return cursor.take().text == "FINAL" ? Reach::final : Reach::running;
}

std::optional<Name> counted_variable(Cursor& cursor, std::string_view function) {
  if (!cursor.at_name() || !cursor.at(". *", 1)) return std::nullopt;
  if (!cursor.is_in_match() || function != "COUNT") {
    throw ScriptError({cursor.peek().span.begin, cursor.peek(2).span.end},
                      "only COUNT in MATCH_RECOGNIZE takes this as its argument",
                      function == "COUNT" ? "write COUNT(*)" : "name a column");
  }
  Name variable = cursor.name("a pattern variable", "write COUNT(variable.*)");
  cursor.accept(". *");
  if (!cursor.at(")")) cursor.fail(R"x(")")x", "write COUNT(variable.*)");
  return variable;
}

}  // namespace weir::sql::grammar
