#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "sql/grammar.hpp"

namespace weir::sql::grammar {
namespace {

constexpr std::string_view insert_form =
    "write INSERT INTO stream SELECT ..., or INSERT INTO stream [(columns)] VALUES (...)";

Name quoted_text(Cursor& cursor, std::string_view what, std::string_view form) {
  if (!cursor.at(TokenKind::string)) cursor.fail(what, form);
  Token token = cursor.take();
  return {std::move(token.text), token.span};
}

InsertValues::Tuple tuple(Cursor& cursor) {
  InsertValues::Tuple row{.span = cursor.peek().span};
  cursor.expect("(", insert_form);
  if (!cursor.accept(")")) {
    do {
      row.values.push_back(expression(cursor));
    } while (cursor.next_item(")"));
    cursor.close_list(")", "values");
  }
  row.span = cursor.since(row.span);
  return row;
}

InsertValues insert_values(Cursor& cursor, Name target) {
  InsertValues statement{.target = std::move(target)};
  if (cursor.accept("(")) {
    do {
      statement.columns.push_back(cursor.name("a column name", insert_form));
    } while (cursor.next_item(")"));
    cursor.close_list(")", "columns");
    if (cursor.at("SELECT"))
      cursor.fail("VALUES", "remove the list; the query must give the stream's columns");
  }
  cursor.expect("VALUES", insert_form);
  do {
    statement.rows.push_back(tuple(cursor));
  } while (cursor.next_item(";"));
  return statement;
}

}  // namespace

Statement insert(Cursor& cursor) {
  cursor.expect("INSERT INTO", insert_form);
  Name target = object_name(cursor, "the stream's name", insert_form);
  const bool at_query =
      cursor.at("SELECT") || cursor.at("WITH") || cursor.at("( SELECT") || cursor.at("( WITH");
  if (!at_query) {
    if (!cursor.at("VALUES") && !cursor.at("(")) cursor.fail("SELECT or VALUES", insert_form);
    return insert_values(cursor, std::move(target));
  }
  InsertSelect statement{.target = std::move(target)};
  if (cursor.at("WITH (")) {
    cursor.take();
    statement.properties = properties(cursor);
  }
  statement.query = query(cursor);
  return statement;
}

Set set(Cursor& cursor) {
  constexpr std::string_view form = "write SET 'name'='value' or UNSET 'name', with single quotes";
  const bool has_value = cursor.take().text == "SET";
  Set statement;
  statement.name = quoted_text(cursor, "a property's name", form);
  if (has_value) {
    cursor.expect("=", form);
    statement.value = quoted_text(cursor, "a value", form);
  }
  if (statement.name.text == "ksql.variable.substitution.enable")
    cursor.macros().enable_variables(!has_value || !equals_ignoring_case(statement.value->text, "false"));
  return statement;
}

void define(Cursor& cursor) {
  constexpr std::string_view form =
      "write DEFINE name = 'value' or UNDEFINE name; even a number takes quotes";
  const bool has_value = cursor.take().text == "DEFINE";
  if (!cursor.at(TokenKind::word)) cursor.fail("a variable's name", form);
  const std::string name = cursor.take().text;
  if (!has_value) {
    cursor.macros().undefine(name);
    return;
  }
  cursor.expect("=", form);
  cursor.macros().define(name, quoted_text(cursor, "a value", form).text);
}

}  // namespace weir::sql::grammar
