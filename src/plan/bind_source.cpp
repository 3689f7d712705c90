#include "plan/bind_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "plan/event_types.hpp"
#include "plan/format_settings.hpp"
#include "plan/properties.hpp"
#include "plan/pseudo_columns.hpp"
#include "plan/schema_settings.hpp"
#include "plan/scope.hpp"
#include "plan/stream_settings.hpp"
#include "plan/writing.hpp"

namespace weir::plan {
namespace {

void declare_header(const sql::ColumnDefinition& column, Field field, Stream& stream) {
  const Span span = column.name.span;
  const Type wanted = column.header_name ? Type(TypeKind::bytes) : headers_type();
  if (column.type != wanted) {
    throw ScriptError(span,
                      fmt::format("a {} column is {}, not {}", column.header_name ? "HEADER" : "HEADERS",
                                  wanted.to_string(), column.type.to_string()),
                      "FROM_BYTES(column, 'utf8') reads a header as text");
  }
  if (column.not_null) throw ScriptError(span, "a header column cannot be NOT NULL", "write a CHECK instead");
  for (const HeaderColumn& other : stream.headers) {
    if (other.name && column.header_name && other.name != column.header_name) continue;
    throw ScriptError(span,
                      fmt::format("the column {} already has this header", spell_name(other.field.name)),
                      "declare one HEADERS column, or a HEADER column for each name");
  }
  stream.headers.push_back({.field = std::move(field), .name = column.header_name});
}

void apply_window(const Properties& properties, Stream& stream) {
  const std::optional<std::string> type =
      properties.choice("WINDOW_TYPE", {"TUMBLING", "HOPPING", "SESSION"});
  if (!type || type == "SESSION")
    properties.refuse("WINDOW_SIZE", "a TUMBLING or HOPPING window", "remove it, or set WINDOW_TYPE");
  if (!type) return;
  if (stream.key.columns.empty()) properties.refuse("WINDOW_TYPE", "a key column", "declare one with KEY");
  stream.window = formats::Windowing{.size_millis = properties.duration("WINDOW_SIZE")};
  stream.is_hopping = type == "HOPPING";
  if (type != "SESSION" && !stream.window->size_millis)
    properties.refuse("WINDOW_TYPE", "a WINDOW_SIZE", "add WINDOW_SIZE='30 SECONDS'");
}

void require_columns(const Stream& stream) {
  if (stream.column_count() == 0 && stream.headers.empty() && !stream.schema) {
    throw ScriptError(stream.span, spell_name(stream.name) + " has no columns",
                      "list them after the name, or infer them with VALUE_SCHEMA_FILE");
  }
  if (stream.table && stream.key.columns.empty()) {
    throw ScriptError(
        stream.span, fmt::format("the table {} has no PRIMARY KEY", spell_name(stream.name)),
        "declare one, as in (id STRING PRIMARY KEY); value columns can still come from a schema");
  }
  for (const HeaderColumn& header : stream.headers) {
    if (!std::ranges::contains(stream.value.columns, header.field.name, &Field::name)) continue;
    throw ScriptError(stream.span,
                      fmt::format("the schema also has a field {}", spell_name(header.field.name)),
                      "give the header column another name");
  }
}

void bind_rules(const sql::CreateStream& statement, const Catalog& catalog, Stream& stream) {
  const Relation relation = Relation::of(stream, 0);
  Scope scope(catalog, relation, stream.name, &stream.used);
  for (const sql::ColumnDefinition& column : statement.columns) {
    if (!column.not_null) continue;
    const std::size_t position =
        scope.resolve({.kind = sql::ExprKind::column, .span = column.name.span, .text = column.name.text});
    stream.not_null.push_back(position);
    stream.used[position] = true;
  }
  std::set<std::string> names;
  for (const sql::Check& check : statement.checks) {
    if (check.name && !names.insert(check.name->text).second) {
      throw ScriptError(check.name->span, "two constraints are named " + spell_name(check.name->text),
                        "dead letters name the one that failed, so give each its own name");
    }
    Check& bound = stream.checks.emplace_back();
    bound.name = check.name ? check.name->text : "";
    bound.condition = scope.compile_condition(check.condition, "CHECK", expr::NullLogic::standard);
    for (const std::size_t position : scope.last_read()) {
      Check::Input& input = bound.inputs.emplace_back(scope.read(position));
      input.read.label = printable(scope.column(position).declared_name());
      if (position < stream.column_count()) input.position = position;
    }
  }
}

}  // namespace

void declare_columns(std::span<const sql::ColumnDefinition> columns, Stream& stream) {
  std::set<std::string> names;
  for (const Field& column : Relation::of(stream, 0).columns) names.insert(column.name);
  for (const HeaderColumn& header : stream.headers) names.insert(header.field.name);
  for (const sql::ColumnDefinition& column : columns) {
    require_unreserved(column.name.text, column.name.span);
    if (!names.insert(column.name.text).second) {
      throw ScriptError(column.name.span,
                        fmt::format("the column {} is declared twice", spell_name(column.name.text)),
                        "names in backticks keep their letter case, if the data has both");
    }
    Field field{.name = column.name.text, .type = column.type, .declared = column.name.declared};
    if (column.is_header) {
      declare_header(column, std::move(field), stream);
    } else {
      (column.is_key ? stream.key : stream.value).columns.push_back(std::move(field));
    }
  }
}

Stream bind_source(const sql::CreateStream& statement, Catalog& catalog) {
  const Properties properties(statement.properties, statement.name.span, Properties::Of::source);
  Stream stream{
      .name = statement.name.text, .span = statement.name.span, .is_read_only = statement.is_source};
  stream.dead_letters = catalog.default_dead_letters();
  stream.table = table_rules(properties, statement.is_table);
  declare_columns(statement.columns, stream);
  apply_topics(properties, catalog.settings(), stream);
  declare_formats(properties, catalog.settings(), stream);
  stream.event_types = bind_event_types(properties, stream);
  apply_source_schemas(properties, catalog, stream);
  require_columns(stream);
  require_event_type_field(properties, stream);
  take_routing_columns(properties, stream);
  apply_window(properties, stream);
  finish_stream(properties, catalog, stream);
  bind_rules(statement, catalog, stream);
  return stream;
}

}  // namespace weir::plan
