#include "sql/parser.hpp"

#include <algorithm>
#include <array>

#include "sql/grammar.hpp"

namespace weir::sql {
namespace {

constexpr std::string_view statement_forms = "the statements are CREATE STREAM, SELECT and PRINT";

constexpr auto unsupported_statements = std::to_array<Unsupported>({
    {"INSERT", statement_forms},
    {"DROP", statement_forms},
    {"ALTER", statement_forms},
    {"SET", statement_forms},
    {"UNSET", statement_forms},
    {"DEFINE", statement_forms},
    {"UNDEFINE", statement_forms},
    {"SHOW", statement_forms},
    {"LIST", statement_forms},
    {"DESCRIBE", statement_forms},
    {"EXPLAIN", "weir check shows a script's plan"},
    {"TERMINATE", statement_forms},
    {"PAUSE", statement_forms},
    {"RESUME", statement_forms},
    {"ASSERT", statement_forms},
    {"RUN SCRIPT", statement_forms},
    {"WITH", "give the inner query a name with CREATE STREAM ... AS SELECT", "WITH before a query"},
});

Statement statement(Cursor& cursor) {
  if (cursor.at("CREATE")) return grammar::create_stream(cursor);
  if (cursor.at("SELECT")) return grammar::select(cursor);
  if (cursor.at("PRINT")) return grammar::print(cursor);
  cursor.refuse(unsupported_statements);
  cursor.fail("a statement", statement_forms);
}

/// Looks without leaving keywords behind to be suggested.
bool starts_statement(const Token& token) {
  if (token.kind != TokenKind::word || token.text == "WITH") return false;
  return token.text == "CREATE" || token.text == "SELECT" || token.text == "PRINT" ||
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

std::vector<Statement> parse_script(std::string_view text, const Variables& /*given*/) {
  Cursor cursor(text);
  std::vector<Statement> statements;
  while (!cursor.at(TokenKind::end)) {
    if (cursor.accept(";")) continue;
    statements.push_back(statement(cursor));
    end_statement(cursor);
  }
  return statements;
}

Expr parse_expression(std::string_view text) {
  Cursor cursor(text);
  Expr expression = grammar::expression(cursor);
  if (!cursor.at(TokenKind::end))
    cursor.fail("the end of the expression", "an operator may be missing before this");
  return expression;
}

}  // namespace weir::sql
