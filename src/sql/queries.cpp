#include <algorithm>
#include <array>
#include <utility>

#include "sql/grammar.hpp"

namespace weir::sql::grammar {
namespace {

constexpr std::string_view query_form =
    "a query is SELECT ... FROM stream [WHERE ...] [EMIT CHANGES] [LIMIT n]";

constexpr auto unsupported_sources = std::to_array<Unsupported>({
    {"( SELECT", "give the inner query a name with CREATE STREAM ... AS SELECT", "a subquery"},
});

constexpr auto unsupported_clauses = std::to_array<Unsupported>({
    {"JOIN", query_form},
    {"INNER JOIN", query_form},
    {"LEFT JOIN", query_form},
    {"LEFT OUTER JOIN", query_form},
    {"RIGHT JOIN", query_form},
    {"RIGHT OUTER JOIN", query_form},
    {"FULL JOIN", query_form},
    {"FULL OUTER JOIN", query_form},
    {"WINDOW", query_form},
    {"GROUP BY", query_form},
    {"PARTITION BY", query_form},
    {"HAVING", query_form},
    {"EMIT FINAL", query_form},
    {"UNION ALL", query_form},
    {"MATCH_RECOGNIZE (", query_form, "MATCH_RECOGNIZE"},
});

/// Words that are not reserved, and yet after a source are not its alias.
constexpr auto after_source = std::to_array<std::string_view>({"EMIT", "ORDER BY", "PRINT", "DROP"});

std::optional<Name> alias(Cursor& cursor) {
  if (cursor.accept("AS")) return cursor.name("an alias", "a name follows AS");
  if (cursor.at_name()) return cursor.bare_alias();
  return std::nullopt;
}

SelectItem select_item(Cursor& cursor) {
  SelectItem item{.span = cursor.peek().span};
  if (cursor.at_name() && cursor.at(". *", 1)) {
    item.star_qualifier = cursor.name("a stream", query_form);
    cursor.accept(". *");
  } else if (!cursor.accept("*")) {
    item.expression = expression(cursor);
    item.alias = alias(cursor);
  }
  item.span = cursor.since(item.span);
  return item;
}

void source(Cursor& cursor, Select& query) {
  cursor.refuse(unsupported_sources);
  query.source.name = cursor.name("a stream's name", query_form);
  if (cursor.at("-")) cursor.fail("the end of the name", "put a name with hyphens in `backticks`");
  cursor.refuse(unsupported_clauses);
  if (std::ranges::none_of(after_source, [&](std::string_view phrase) { return cursor.at(phrase); })) {
    query.source.alias = alias(cursor);
  }
}

std::optional<Limit> limit(Cursor& cursor) {
  const Span begin = cursor.peek().span;
  if (!cursor.accept("LIMIT")) return std::nullopt;
  const std::int64_t rows = whole_number(cursor, "a number of rows", "write a whole number, as in LIMIT 10");
  return Limit{static_cast<std::uint64_t>(rows), cursor.since(begin)};
}

Name topic(Cursor& cursor) {
  constexpr std::string_view form = "write PRINT 'topic'";
  if (!cursor.at_name() && !cursor.at(TokenKind::string)) cursor.fail("a topic", form);
  const Token token = cursor.take();
  if (token.text.empty()) throw ScriptError(token.span, "a topic's name cannot be empty", std::string(form));
  if (token.kind != TokenKind::word) return {token.text, token.span};
  if (cursor.at("-") || cursor.at(".")) {
    cursor.fail("the end of the name", "put a topic with hyphens or dots in 'single quotes'");
  }
  return {std::string(cursor.written(token.span)), token.span};
}

}  // namespace

Query select(Cursor& cursor) {
  Select query{.span = cursor.peek().span};
  cursor.expect("SELECT", query_form);
  if (cursor.at("FROM") || cursor.at("DISTINCT")) cursor.fail("columns or *", query_form);
  do {
    query.items.push_back(select_item(cursor));
  } while (cursor.next_item("FROM"));
  if (!cursor.accept("FROM")) {
    const bool at_item =
        cursor.at_name() || cursor.at(TokenKind::string) || cursor.at("CASE") || cursor.at("CAST");
    cursor.fail(R"("," or FROM)", at_item ? "put a comma between columns" : query_form);
  }
  source(cursor, query);
  if (cursor.accept("WHERE")) query.where = expression(cursor);
  cursor.refuse(unsupported_clauses);
  if (cursor.at("ORDER BY")) {
    throw ScriptError(cursor.peek().span, "a stream cannot be sorted",
                      "remove ORDER BY; rows keep their order");
  }
  if (cursor.accept("EMIT")) cursor.expect("CHANGES", query_form);
  const std::optional<Limit> rows = limit(cursor);
  if (cursor.at("WHERE") || cursor.at("EMIT")) cursor.fail("the end of the query", query_form);
  query.span = cursor.since(query.span);
  return {.span = query.span, .branches = {query}, .limit = rows};
}

Print print(Cursor& cursor) {
  constexpr std::string_view form = "write PRINT 'topic' [FROM BEGINNING] [INTERVAL n] [LIMIT n]";
  cursor.expect("PRINT", form);
  Print statement{.topic = topic(cursor)};
  if (cursor.accept("FROM")) cursor.expect("BEGINNING", form);
  if (cursor.accept("INTERVAL") || cursor.accept("SAMPLE")) {
    const Span span = cursor.peek().span;
    statement.interval = whole_number(cursor, "a number of records", form);
    if (statement.interval == 0) {
      throw ScriptError(span, "the interval must be at least 1", "INTERVAL 10 prints every tenth record");
    }
  }
  statement.limit = limit(cursor);
  return statement;
}

}  // namespace weir::sql::grammar
