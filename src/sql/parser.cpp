#include "sql/parser.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "sql/grammar.hpp"

namespace weir::sql {
namespace {

constexpr std::string_view statement_forms =
    "the statements are CREATE, INSERT INTO, SELECT, PRINT, ALTER, DROP, SET and DEFINE";

constexpr auto first_words = std::to_array<std::string_view>(
    {"CREATE", "INSERT", "SELECT", "PRINT", "ALTER", "DROP", "SET", "UNSET", "DEFINE", "UNDEFINE"});

constexpr auto unsupported_statements = std::to_array<Unsupported>({
    {"SHOW", statement_forms},
    {"LIST", statement_forms},
    {"DESCRIBE", statement_forms},
    {"EXPLAIN", "weir check shows a script's plan"},
    {"TERMINATE", statement_forms},
    {"PAUSE", statement_forms},
    {"RESUME", statement_forms},
    {"ASSERT TOPIC", statement_forms},
    {"ASSERT SCHEMA", statement_forms},
    {"ASSERT NOT EXISTS", statement_forms},
    {"RUN SCRIPT", statement_forms},
});

/// Nothing, for a statement that takes effect in the parser.
std::optional<Statement> statement(Cursor& cursor) {
  if (cursor.at("CREATE")) return grammar::create(cursor);
  if (cursor.at("INSERT")) return grammar::insert(cursor);
  if (cursor.at("SELECT") || cursor.at("WITH") || cursor.at("( SELECT")) return grammar::query(cursor);
  if (cursor.at("PRINT")) return grammar::print(cursor);
  if (cursor.at("ALTER")) return grammar::alter(cursor);
  if (cursor.at("DROP")) return grammar::drop(cursor);
  if (cursor.at("SET") || cursor.at("UNSET")) return grammar::set(cursor);
  if (cursor.at("DEFINE") || cursor.at("UNDEFINE")) {
    grammar::define(cursor);
    return std::nullopt;
  }
  cursor.refuse(unsupported_statements);
  cursor.fail("a statement", statement_forms);
}

/// Looks without leaving keywords behind to be suggested.
bool starts_statement(const Token& token) {
  if (token.kind != TokenKind::word) return false;
  return std::ranges::contains(first_words, token.text) ||
         std::ranges::contains(unsupported_statements, token.text, &Unsupported::phrase);
}

void end_statement(Cursor& cursor) {
  if (cursor.at(TokenKind::end) || cursor.accept(";")) return;
  if (starts_statement(cursor.peek()))
    cursor.fail(R"(";")", "end the statement before this one with a semicolon");
  cursor.fail("the end of the statement",
              cursor.at(")") ? "this ) has no (" : "remove this, or put a semicolon before it");
}

}  // namespace

std::vector<Statement> parse_script(std::string_view text, const Variables& given) {
  Macros macros(given);
  Cursor cursor(text, macros);
  std::vector<Statement> statements;
  while (!cursor.at(TokenKind::end)) {
    if (cursor.accept(";")) continue;
    if (std::optional<Statement> next = statement(cursor)) statements.push_back(std::move(*next));
    end_statement(cursor);
  }
  return statements;
}

std::vector<ColumnDefinition> parse_columns(std::string_view text) {
  Macros macros(Variables{});
  Cursor cursor(text, macros);
  std::vector<ColumnDefinition> columns;
  if (cursor.at(TokenKind::end)) return columns;
  std::vector<Check> checks;
  do {
    columns.push_back(grammar::column(cursor, grammar::ColumnOf::either, checks));
  } while (cursor.accept(","));
  if (!checks.empty())
    throw ScriptError(checks.front().condition.span, "a CHECK cannot stand here", "list only the columns");
  if (!cursor.at(TokenKind::end)) cursor.fail("the end of the list", "put a comma between columns");
  return columns;
}

bool is_plain_name(std::string_view name) { return is_word(name) && !is_reserved_word(to_upper(name)); }

Expr parse_expression(std::string_view text) {
  Macros macros(Variables{});
  Cursor cursor(text, macros);
  Expr expression = grammar::expression(cursor);
  if (!cursor.at(TokenKind::end))
    cursor.fail("the end of the expression", "an operator may be missing before this");
  return expression;
}

}  // namespace weir::sql
