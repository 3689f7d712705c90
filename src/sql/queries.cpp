#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "sql/grammar.hpp"

namespace weir::sql::grammar {
namespace {

constexpr std::string_view query_form =
    "a query is SELECT ... FROM source [JOIN ...] [WINDOW ...] [WHERE ...] [GROUP BY ... | PARTITION BY ...] "
    "[HAVING ...] [QUALIFY ...] [EMIT CHANGES | FINAL] [LIMIT n]";

struct JoinWords {
  std::string_view phrase;
  Join::Kind kind;
};

constexpr auto join_words = std::to_array<JoinWords>({
    {"JOIN", Join::Kind::inner},
    {"INNER JOIN", Join::Kind::inner},
    {"LEFT JOIN", Join::Kind::left},
    {"LEFT OUTER JOIN", Join::Kind::left},
    {"RIGHT JOIN", Join::Kind::right},
    {"RIGHT OUTER JOIN", Join::Kind::right},
    {"FULL JOIN", Join::Kind::full},
    {"FULL OUTER JOIN", Join::Kind::full},
});

/// Null if the cursor is not at a join.
const JoinWords* find_join(Cursor& cursor) {
  // As an alias and then JOIN, these would quietly make an inner join.
  if (cursor.at("OUTER JOIN") || cursor.at("CROSS JOIN") || cursor.at("NATURAL JOIN"))
    cursor.fail("a kind of join", "write [INNER] JOIN, LEFT JOIN, RIGHT JOIN or FULL OUTER JOIN");
  const auto* found =
      std::ranges::find_if(join_words, [&](const JoinWords& words) { return cursor.at(words.phrase); });
  return found == join_words.end() ? nullptr : found;
}

/// Words that are not reserved, and yet after a source are not its alias.
constexpr auto after_source = std::to_array<std::string_view>(
    {"EMIT", "ORDER BY", "PARTITION BY", "UNION ALL", "UNION SELECT", "UNION DISTINCT", "PRINT", "DROP",
     "ALTER STREAM", "ALTER TABLE", "WITHIN"});

/// After a query's end, one of these is out of its order.
constexpr auto clause_words = std::to_array<std::string_view>(
    {"JOIN", "WINDOW", "WHERE", "GROUP BY", "PARTITION BY", "HAVING", "QUALIFY", "EMIT"});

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
    item.expression = selected_expression(cursor);
    item.expands_struct = cursor.accept("-> *");
    if (!item.expands_struct) item.alias = alias(cursor);
  }
  item.span = cursor.since(item.span);
  return item;
}

std::shared_ptr<const Query> parenthesised_query(Cursor& cursor, std::string_view form) {
  cursor.expect("(", form);
  auto inner = std::make_shared<const Query>(query(cursor));
  cursor.expect(")", form);
  return inner;
}

Source subquery(Cursor& cursor) {
  const Span begin = cursor.peek().span;
  Source from;
  from.subquery = parenthesised_query(cursor, "a subquery stands in parentheses: (SELECT ... FROM stream)");
  from.name.span = cursor.since(begin);
  return from;
}

std::optional<Name> source_alias(Cursor& cursor) {
  const auto is_next = [&](std::string_view phrase) { return cursor.at(phrase); };
  if (find_join(cursor) != nullptr || std::ranges::any_of(after_source, is_next) ||
      is_next("MATCH_RECOGNIZE (") || at_qualify(cursor))
    return std::nullopt;
  return alias(cursor);
}

Source source(Cursor& cursor) {
  Source from;
  if (cursor.at("(")) {
    from = subquery(cursor);
  } else if (cursor.at(TokenKind::string)) {
    Token path = cursor.take();
    if (path.text.empty())
      throw ScriptError(path.span, "a file's name cannot be empty", "write FROM 'events.jsonl'");
    from.name = {std::move(path.text), path.span};
    from.is_file = true;
  } else {
    from.name = cursor.name("a stream's name", query_form);
    if (cursor.at("-")) cursor.fail("the end of the name", "put a name with hyphens in `backticks`");
    if (cursor.at(".")) cursor.fail("the end of the name", "put a file's name in 'single quotes'");
  }
  from.alias = source_alias(cursor);
  if (cursor.at("MATCH_RECOGNIZE")) {
    from.recognize = match_recognize(cursor, from.alias);
    if (std::optional<Name> own = source_alias(cursor)) from.alias = std::move(own);
  }
  return from;
}

Join join(Cursor& cursor, const JoinWords& words) {
  constexpr std::string_view form = "write JOIN source [WITHIN 1 MINUTE] ON left.column = right.column";
  Join joined{.span = cursor.peek().span, .kind = words.kind};
  cursor.accept(words.phrase);
  joined.source = source(cursor);
  if (cursor.at("WITHIN")) joined.within = within(cursor);
  cursor.expect("ON", form);
  joined.condition = expression(cursor);
  if (cursor.at("WITHIN")) throw ScriptError(cursor.peek().span, "WITHIN comes before ON", std::string(form));
  joined.span = cursor.since(joined.span);
  return joined;
}

/// Tells `(a, b)` from `(a + b) * c`.
bool at_parenthesised_list(Cursor& cursor) {
  if (!cursor.at("(")) return false;
  for (std::size_t ahead = 1, open = 1; open > 0; ++ahead) {
    if (cursor.peek(ahead).kind == TokenKind::end || cursor.at(";", ahead)) break;
    if (open == 1 && cursor.at(",", ahead)) return true;
    if (cursor.at("(", ahead) || cursor.at("[", ahead)) ++open;
    if (cursor.at(")", ahead) || cursor.at("]", ahead)) --open;
  }
  return false;
}

/// What follows GROUP or PARTITION, which is `word`.
std::vector<Expr> key_list(Cursor& cursor, std::string_view word, std::string_view form) {
  cursor.expect("BY", form);
  if (cursor.at("( )")) {
    throw ScriptError({cursor.peek().span.begin, cursor.peek(1).span.end},
                      fmt::format("{} BY needs at least one expression", word), std::string(form));
  }
  const bool parenthesised = at_parenthesised_list(cursor) && cursor.accept("(");
  std::vector<Expr> keys;
  do {
    keys.push_back(expression(cursor));
  } while (cursor.next_item(parenthesised ? ")" : "EMIT CHANGES"));
  if (parenthesised) cursor.close_list(")", "keys");
  return keys;
}

Select select(Cursor& cursor) {
  Select branch{.span = cursor.peek().span};
  cursor.expect("SELECT", query_form);
  if (cursor.at("FROM") || cursor.at("DISTINCT")) cursor.fail("columns or *", query_form);
  do {
    branch.items.push_back(select_item(cursor));
  } while (cursor.next_item("FROM"));
  if (!cursor.accept("FROM")) {
    const bool at_item =
        cursor.at_name() || cursor.at(TokenKind::string) || cursor.at("CASE") || cursor.at("CAST");
    cursor.fail(R"("," or FROM)", at_item ? "put a comma between columns" : query_form);
  }
  branch.source = source(cursor);
  while (const JoinWords* words = find_join(cursor)) branch.joins.push_back(join(cursor, *words));
  if (cursor.at("WINDOW")) branch.window = window(cursor);
  if (cursor.accept("WHERE")) branch.where = expression(cursor);
  if (cursor.accept("GROUP")) branch.group_by = key_list(cursor, "GROUP", "write GROUP BY column, ...");
  if (cursor.accept("PARTITION")) {
    branch.partition_by =
        key_list(cursor, "PARTITION", "write PARTITION BY column, ...; PARTITION BY NULL drops the key");
  }
  if (cursor.accept("HAVING")) branch.having = expression(cursor);
  if (cursor.accept("QUALIFY")) branch.qualify = expression(cursor);
  if (cursor.at("ORDER BY")) {
    throw ScriptError(cursor.peek().span, "a stream cannot be sorted",
                      "remove ORDER BY; rows keep their order");
  }
  branch.span = cursor.since(branch.span);
  return branch;
}

/// `(query)` means `SELECT * FROM (query)`.
Select parenthesised_branch(Cursor& cursor) {
  Select branch;
  branch.source = subquery(cursor);
  branch.span = branch.source.name.span;
  branch.items.push_back({.span = branch.span});
  return branch;
}

Select union_branch(Cursor& cursor) {
  Select branch = cursor.at("(") ? parenthesised_branch(cursor) : select(cursor);
  const Span begin = cursor.peek().span;
  if (cursor.accept("EMIT")) {
    branch.emit = cursor.accept("FINAL") ? Emit::final : Emit::changes;
    if (branch.emit == Emit::changes && !cursor.accept("CHANGES"))
      cursor.fail("CHANGES or FINAL", query_form);
    branch.emit_span = cursor.since(begin);
  }
  branch.span = cursor.since(branch.span);
  return branch;
}

NamedQuery named_query(Cursor& cursor) {
  constexpr std::string_view form = "write WITH name AS (SELECT ...) SELECT ... FROM name";
  NamedQuery named;
  named.name = cursor.name("a name for the query", form);
  cursor.expect("AS", form);
  named.query = parenthesised_query(cursor, form);
  return named;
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
  if (token.declared.empty()) return {token.text, token.span};
  if (cursor.at("-") || cursor.at(".")) {
    cursor.fail("the end of the name", "put a topic with hyphens or dots in 'single quotes'");
  }
  return {token.declared, token.span};
}

}  // namespace

Query query(Cursor& cursor) {
  const Cursor::Level level(cursor);
  Query whole{.span = cursor.peek().span};
  if (cursor.accept("WITH")) {
    do {
      whole.named.push_back(named_query(cursor));
    } while (cursor.next_item("SELECT"));
  }
  whole.branches.push_back(union_branch(cursor));
  while (cursor.accept("UNION")) {
    cursor.expect("ALL", "write UNION ALL; a stream keeps its duplicates");
    whole.branches.push_back(union_branch(cursor));
  }
  whole.limit = limit(cursor);
  if (cursor.at("UNION"))
    cursor.fail("the end of the query", "LIMIT ends the whole query; move it after the last SELECT");
  if (cursor.at("MATCH_RECOGNIZE")) {
    throw ScriptError(cursor.peek().span, "MATCH_RECOGNIZE comes right after a source in FROM or JOIN",
                      "to match the rows of a query, write SELECT * FROM (query) MATCH_RECOGNIZE (...)");
  }
  if (std::ranges::any_of(clause_words, [&](std::string_view phrase) { return cursor.at(phrase); }))
    cursor.fail("the end of the query", query_form);
  whole.span = cursor.since(whole.span);
  return whole;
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
