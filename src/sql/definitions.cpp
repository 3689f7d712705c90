#include <fmt/format.h>

#include <array>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "sql/grammar.hpp"

namespace weir::sql::grammar {
namespace {

constexpr std::string_view stream_form =
    "write CREATE STREAM name (columns) WITH (...), or CREATE STREAM name AS SELECT ...";
constexpr std::string_view table_form =
    "write CREATE TABLE name (columns) WITH (...), or CREATE TABLE name AS SELECT ...";
constexpr std::string_view column_form = "a column is a name and a type, as in amount DECIMAL(9, 2)";
constexpr std::string_view property_form = "write WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON')";

constexpr std::string_view objects = "a script has streams, tables, views and types";
constexpr auto unsupported_creations = std::to_array<Unsupported>({
    {"CONNECTOR", objects, "CREATE SOURCE CONNECTOR"},
    {"SINK CONNECTOR", objects, "CREATE SINK CONNECTOR"},
});
constexpr auto unsupported_drops = std::to_array<Unsupported>({
    {"CONNECTOR", objects, "DROP CONNECTOR"},
});
constexpr auto unsupported_alterations = std::to_array<Unsupported>({
    {"SYSTEM", "write SET 'name'='value'", "ALTER SYSTEM"},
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
  return !at_type(cursor, 1) || (cursor.at("CONSTRAINT") && cursor.at("CHECK (", 2));
}

ColumnDefinition name_and_type(Cursor& cursor) {
  ColumnDefinition definition;
  definition.name = cursor.name("a column name", column_form);
  if (cursor.at("-") || cursor.at("."))
    cursor.fail("a type", "put a name with hyphens or dots in `backticks`");
  definition.type = type(cursor);
  return definition;
}

/// Takes KEY or PRIMARY KEY, if one is there.
bool key_words(Cursor& cursor, ColumnOf owner) {
  const Span begin = cursor.peek().span;
  if (cursor.accept("PRIMARY KEY")) {
    if (owner != ColumnOf::stream) return true;
    throw ScriptError(cursor.since(begin), "a stream has no PRIMARY KEY",
                      "write KEY; PRIMARY KEY is for tables");
  }
  if (!cursor.accept("KEY")) return false;
  if (owner != ColumnOf::table) return true;
  throw ScriptError(begin, "a table's key is a PRIMARY KEY", "write PRIMARY KEY; KEY is for streams");
}

/// Takes the words of a key, HEADERS or HEADER('name'), if they are there.
bool role(Cursor& cursor, ColumnOf owner, ColumnDefinition& definition) {
  const Span begin = cursor.peek().span;
  const bool had_role = definition.is_key || definition.is_header;
  if (key_words(cursor, owner)) {
    definition.is_key = true;
  } else if (cursor.accept("HEADERS")) {
    definition.is_header = true;
  } else if (cursor.accept("HEADER")) {
    constexpr std::string_view form = "write HEADER('name') for one header, or HEADERS for all";
    cursor.expect("(", form);
    if (!cursor.at(TokenKind::string)) cursor.fail("the header's name", form);
    definition.is_header = true;
    definition.header_name = cursor.take().text;
    cursor.expect(")", form);
  } else {
    return false;
  }
  if (had_role) {
    throw ScriptError(cursor.since(begin), "a column can have only one of KEY, HEADER and HEADERS",
                      "declare a column for each");
  }
  return true;
}

void columns_and_checks(Cursor& cursor, CreateStream& stream) {
  do {
    if (at_check(cursor)) {
      stream.checks.push_back(check(cursor));
    } else {
      stream.columns.push_back(
          column(cursor, stream.is_table ? ColumnOf::table : ColumnOf::stream, stream.checks));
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
  const std::string_view text = token.declared.empty() ? token.text : token.declared;
  cursor.fail("a value", fmt::format("a string takes single quotes: '{}'", printable(text, longest_example)));
}

bool if_not_exists(Cursor& cursor) {
  if (!cursor.accept("IF NOT")) return false;
  cursor.expect("EXISTS", "write IF NOT EXISTS");
  return true;
}

CreateStream create_stream(Cursor& cursor, bool or_replace) {
  CreateStream stream;
  stream.or_replace = or_replace;
  stream.is_source = cursor.accept("SOURCE");
  cursor.refuse(unsupported_creations);
  stream.is_table = cursor.accept("TABLE");
  if (!stream.is_table && !cursor.accept("STREAM")) cursor.fail("STREAM or TABLE", stream_form);
  const std::string_view form = stream.is_table ? table_form : stream_form;
  const std::string_view noun = stream.is_table ? "table" : "stream";
  stream.if_not_exists = if_not_exists(cursor);
  stream.name = object_name(cursor, fmt::format("the {}'s name", noun), form);

  const bool has_list = cursor.accept("(");
  if (has_list) columns_and_checks(cursor, stream);
  if (cursor.accept("WITH")) stream.properties = properties(cursor);

  const Span as = cursor.peek().span;
  if (!has_list && cursor.at("SELECT")) cursor.fail("AS", form);
  if (!cursor.accept("AS")) return stream;
  if (has_list) {
    throw ScriptError(as, fmt::format("a {} cannot have both a column list and a query", noun),
                      "remove the list; the query decides the columns");
  }
  if (stream.is_source)
    throw ScriptError(as, fmt::format("a SOURCE {} cannot have a query", noun), "remove SOURCE");
  stream.query = query(cursor);
  return stream;
}

CreateView create_view(Cursor& cursor) {
  constexpr std::string_view form = "write CREATE VIEW name AS SELECT ...";
  CreateView view;
  view.if_not_exists = if_not_exists(cursor);
  view.name = object_name(cursor, "the view's name", form);
  if (cursor.at("WITH ("))
    cursor.fail("AS", "a view has no topic, and so no properties; for those, create a stream");
  cursor.expect("AS", form);
  view.query = query(cursor);
  return view;
}

void create_type(Cursor& cursor) {
  constexpr std::string_view form = "write CREATE TYPE name AS type";
  const bool may_exist = if_not_exists(cursor);
  const Name name = object_name(cursor, "the type's name", form);
  if (is_built_in_type(name.text))
    throw ScriptError(name.span, fmt::format("{} is a built-in type", name.text), "choose another name");
  cursor.expect("AS", form);
  if (!cursor.macros().add_type(name.text, type(cursor)) && !may_exist) {
    throw ScriptError(name.span, fmt::format("the type {} already exists", quote(name.text)),
                      "choose another name, or DROP TYPE first");
  }
}

void drop_type(Cursor& cursor) {
  const bool may_be_missing = cursor.accept("IF EXISTS");
  const Name name = object_name(cursor, "the type's name", "write DROP TYPE name");
  if (!cursor.macros().drop_type(name.text) && !may_be_missing) {
    throw ScriptError(name.span, fmt::format("there is no type named {}", quote(name.text)),
                      "check the name, or write DROP TYPE IF EXISTS");
  }
}

}  // namespace

Name object_name(Cursor& cursor, std::string_view what, std::string_view hint) {
  Name name = cursor.name(what, hint);
  if (cursor.at("-") || cursor.at("."))
    cursor.fail("the end of the name", "put a name with hyphens or dots in `backticks`");
  return name;
}

ColumnDefinition column(Cursor& cursor, ColumnOf owner, std::vector<Check>& checks) {
  ColumnDefinition definition = name_and_type(cursor);
  while (true) {
    if (!definition.not_null && cursor.accept("NOT")) {
      cursor.expect("NULL", "write NOT NULL");
      definition.not_null = true;
    } else if (at_check(cursor)) {
      checks.push_back(check(cursor));
    } else if (!role(cursor, owner, definition)) {
      return definition;
    }
  }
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

std::optional<Statement> create(Cursor& cursor) {
  cursor.expect("CREATE", stream_form);
  if (cursor.accept("VIEW")) return create_view(cursor);
  if (cursor.accept("TYPE")) {
    create_type(cursor);
    return std::nullopt;
  }
  const bool or_replace = cursor.accept("OR");
  if (or_replace) cursor.expect("REPLACE", "write CREATE OR REPLACE STREAM");
  if (or_replace && (cursor.at("VIEW") || cursor.at("TYPE")))
    cursor.fail("STREAM or TABLE", "only those can be replaced; DROP a view or a type, and create it again");
  return create_stream(cursor, or_replace);
}

std::optional<Statement> drop(Cursor& cursor) {
  constexpr std::string_view form = "write DROP STREAM, DROP TABLE, DROP VIEW or DROP TYPE, and a name";
  cursor.expect("DROP", form);
  cursor.refuse(unsupported_drops);
  if (cursor.accept("TYPE")) {
    drop_type(cursor);
    return std::nullopt;
  }
  Drop statement{.is_table = cursor.accept("TABLE")};
  if (!statement.is_table && !cursor.accept("STREAM") && !cursor.accept("VIEW"))
    cursor.fail("STREAM, TABLE, VIEW or TYPE", form);
  statement.if_exists = cursor.accept("IF EXISTS");
  statement.name = object_name(cursor, "a name", form);
  const Span begin = cursor.peek().span;
  if (cursor.accept("DELETE")) {
    cursor.expect("TOPIC", "write DELETE TOPIC");
    statement.delete_topic = cursor.since(begin);
  }
  return statement;
}

AlterStream alter(Cursor& cursor) {
  constexpr std::string_view form = "write ALTER STREAM name ADD COLUMN column type, ADD COLUMN ...";
  cursor.expect("ALTER", form);
  cursor.refuse(unsupported_alterations);
  AlterStream statement{.is_table = cursor.accept("TABLE")};
  if (!statement.is_table && !cursor.accept("STREAM")) cursor.fail("STREAM or TABLE", form);
  statement.name = object_name(cursor, statement.is_table ? "the table's name" : "the stream's name", form);
  do {
    cursor.expect("ADD", form);
    // COLUMN is not reserved: in ADD COLUMN INT, it is the name.
    if (cursor.at("COLUMN") && (!at_type(cursor, 1) || at_type(cursor, 2))) cursor.take();
    statement.added.push_back(name_and_type(cursor));
  } while (cursor.next_item(";"));
  return statement;
}

}  // namespace weir::sql::grammar
