#include <fmt/format.h>

#include <array>
#include <utility>

#include "base/text.hpp"
#include "sql/grammar.hpp"

namespace weir::sql::grammar {
namespace {

constexpr std::string_view stream_form =
    "write CREATE STREAM name (columns) WITH (...), or CREATE STREAM name AS SELECT ...";
constexpr std::string_view column_form = "a column is a name and a type, as in amount DECIMAL(9, 2)";
constexpr std::string_view property_form = "write WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON')";

constexpr std::string_view only_streams = "CREATE STREAM is the one CREATE statement";
constexpr auto unsupported_objects = std::to_array<Unsupported>({
    {"TABLE", only_streams, "CREATE TABLE"},
    {"TYPE", "spell the type out where it is used", "CREATE TYPE"},
    {"VIEW", only_streams, "CREATE VIEW"},
    {"CONNECTOR", only_streams, "CREATE SOURCE CONNECTOR"},
    {"SINK CONNECTOR", only_streams, "CREATE SINK CONNECTOR"},
});

constexpr std::string_view headers_pass = "remove the column; headers reach the output without it";
constexpr auto unsupported_constraints = std::to_array<Unsupported>({
    {"HEADERS", headers_pass},
    {"HEADER (", headers_pass, "HEADER"},
});

Check check(Cursor& cursor) {
  constexpr std::string_view form = "write CONSTRAINT name CHECK (condition), or CHECK (condition)";
  Check rule;
  if (cursor.accept("CONSTRAINT")) {
    if (cursor.at("CHECK (")) cursor.fail("the constraint's name", form);
    rule.name = cursor.name("the constraint's name", form);
  }
  cursor.expect("CHECK (", form);
  rule.condition = expression(cursor);
  cursor.expect(")", form);
  return rule;
}

/// CHECK and CONSTRAINT are not reserved: before a type, they name a column.
bool at_check(Cursor& cursor) {
  if (!cursor.at("CHECK") && !cursor.at("CONSTRAINT")) return false;
  return !is_type_name(cursor.peek(1)) || (cursor.at("CONSTRAINT") && cursor.at("CHECK (", 2));
}

void column(Cursor& cursor, CreateStream& stream) {
  ColumnDefinition definition{.name = cursor.name("a column name", column_form)};
  if (cursor.at("-") || cursor.at("."))
    cursor.fail("a type", "put a name with hyphens or dots in `backticks`");
  definition.type = type(cursor);
  while (true) {
    cursor.refuse(unsupported_constraints);
    if (cursor.at("PRIMARY KEY")) {
      throw ScriptError({cursor.peek().span.begin, cursor.peek(1).span.end}, "a stream has no PRIMARY KEY",
                        "write KEY; PRIMARY KEY is for tables");
    }
    if (!definition.is_key && cursor.accept("KEY")) {
      definition.is_key = true;
    } else if (!definition.not_null && cursor.accept("NOT")) {
      cursor.expect("NULL", "write NOT NULL");
      definition.not_null = true;
    } else if (at_check(cursor)) {
      stream.checks.push_back(check(cursor));
    } else {
      break;
    }
  }
  stream.columns.push_back(std::move(definition));
}

void columns_and_checks(Cursor& cursor, CreateStream& stream) {
  do {
    if (at_check(cursor)) {
      stream.checks.push_back(check(cursor));
    } else {
      column(cursor, stream);
    }
  } while (cursor.next_item(")"));
  cursor.close_list(")", "columns");
}

Name property_name(Cursor& cursor) {
  if (!cursor.at(TokenKind::string)) return cursor.any_name("a property's name", property_form);
  const Token token = cursor.take();
  return {to_upper(token.text), token.span};
}

Expr property_value(Cursor& cursor) {
  if (std::optional<Expr> value = literal(cursor)) return std::move(*value);
  constexpr std::size_t longest_example = 80;
  const Token& token = cursor.peek();
  if (token.kind != TokenKind::quoted_name && token.kind != TokenKind::word)
    cursor.fail("a value", property_form);
  const std::string_view text = token.kind == TokenKind::word ? cursor.written(token.span) : token.text;
  cursor.fail("a value", fmt::format("a string takes single quotes: '{}'", printable(text, longest_example)));
}

std::vector<Property> properties(Cursor& cursor) {
  std::vector<Property> list;
  cursor.expect("(", property_form);
  do {
    Name name = property_name(cursor);
    cursor.expect("=", property_form);
    list.push_back({std::move(name), property_value(cursor)});
  } while (cursor.next_item(")"));
  cursor.close_list(")", "properties");
  return list;
}

}  // namespace

CreateStream create_stream(Cursor& cursor) {
  CreateStream stream;
  cursor.expect("CREATE", stream_form);
  stream.or_replace = cursor.accept("OR");
  if (stream.or_replace) cursor.expect("REPLACE", "write CREATE OR REPLACE STREAM");
  const bool is_source = cursor.accept("SOURCE");
  cursor.refuse(unsupported_objects);
  cursor.expect("STREAM", stream_form);
  stream.if_not_exists = cursor.accept("IF NOT");
  if (stream.if_not_exists) cursor.expect("EXISTS", "write IF NOT EXISTS");
  stream.name = cursor.name("the stream's name", stream_form);
  if (cursor.at("-") || cursor.at(".")) {
    cursor.fail("the end of the name", "put a name with hyphens or dots in `backticks`");
  }

  const bool has_list = cursor.accept("(");
  if (has_list) columns_and_checks(cursor, stream);
  if (cursor.accept("WITH")) stream.properties = properties(cursor);

  const Span as = cursor.peek().span;
  if (!has_list && cursor.at("SELECT")) cursor.fail("AS", stream_form);
  if (!cursor.accept("AS")) return stream;
  if (has_list) {
    throw ScriptError(as, "a stream cannot have both a column list and a query",
                      "remove the list; the query decides the columns");
  }
  if (is_source) throw ScriptError(as, "a SOURCE stream cannot have a query", "remove SOURCE");
  stream.query = select(cursor);
  return stream;
}

}  // namespace weir::sql::grammar
