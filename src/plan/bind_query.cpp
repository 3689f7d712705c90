#include "plan/bind_query.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "plan/properties.hpp"
#include "plan/scope.hpp"
#include "plan/select_list.hpp"
#include "plan/stream_settings.hpp"

namespace weir::plan {
namespace {

struct BoundSelect {
  Query query;  ///< Up to, and without, its projection.
  std::vector<Selected> columns;
};

BoundSelect bind_select(const sql::Select& select, Catalog& catalog) {
  const std::size_t position = catalog.resolve(select.source.name);
  Stream& source = catalog.plan().streams[position];
  Scope scope(catalog, source, select.source.alias.value_or(select.source.name).text);

  BoundSelect bound;
  bound.query = {.source = position, .dead_letters = source.dead_letters};
  bound.columns = bind_select_list(select, scope);
  catalog.count_columns(source.column_count() + bound.columns.size(), select.span);
  if (select.where) {
    bound.query.operations.emplace_back(
        Filter{scope.compile_condition(*select.where, "WHERE", expr::NullLogic::ksqldb)});
  }
  return bound;
}

/// Puts the source's key columns first, in their order. As in ksqlDB, each must be selected once.
void move_keys_first(std::vector<Selected>& columns, const Stream& source, Span query) {
  const std::size_t key_count = source.key.columns.size();
  const auto rank = [key_count](const Selected& column) {
    return std::min(column.copies.value_or(key_count), key_count);
  };
  for (std::size_t key = 0; key < key_count; ++key) {
    const std::string name = spell_name(source.column(key).name);
    const auto first = std::ranges::find(columns, key, rank);
    if (first == columns.end()) {
      throw ScriptError(query, fmt::format("the key column {} is missing from the result", name),
                        fmt::format("add {} to the SELECT list", name));
    }
    if (const auto again = std::ranges::find(first + 1, columns.end(), key, rank); again != columns.end()) {
      throw ScriptError(again->span, fmt::format("the key column {} is selected twice", name),
                        fmt::format("to copy it into the value, select CAST({} AS {})", name,
                                    source.column(key).type.to_string()));
    }
    std::rotate(columns.begin() + static_cast<std::ptrdiff_t>(key), first, first + 1);
  }
  if (columns.size() == key_count) {
    throw ScriptError(query, "the result has no value columns",
                      "select at least one column that is not a key");
  }
}

/// A sink writes its own names, whatever spelling a schema gave the source's.
Type without_spellings(const Type& type) {
  if (type.is(TypeKind::array)) return Type::array(without_spellings(type.element()));
  if (type.is(TypeKind::map)) return Type::map(type.key(), without_spellings(type.element()));
  if (!type.is(TypeKind::structure)) return type;
  std::vector<Field> fields;
  for (const Field& field : type.fields())
    fields.push_back({.name = field.name, .type = without_spellings(field.type)});
  return Type::structure(std::move(fields));
}

Stream result_stream(const sql::Name& name, const std::vector<Selected>& columns, const Stream& source) {
  Stream result{.name = name.text,
                .span = name.span,
                .key = {.format = source.key.format},
                .value = {.format = source.value.format},
                .dead_letters = source.dead_letters};
  for (const Selected& column : columns) {
    require_unreserved(column.field.name, column.span);
    formats::Layout& part = result.key.columns.size() < source.key.columns.size() ? result.key : result.value;
    part.columns.push_back({.name = column.field.name, .type = without_spellings(column.field.type)});
  }
  return result;
}

void add_query(BoundSelect bound, std::optional<std::size_t> key_count, Catalog& catalog) {
  Project project{.key_count = key_count};
  for (Selected& column : bound.columns) project.columns.push_back(std::move(column.expression));
  bound.query.operations.emplace_back(std::move(project));
  catalog.plan().queries.push_back(std::move(bound.query));
}

}  // namespace

void bind_persistent_query(const sql::CreateStream& statement, Catalog& catalog) {
  const sql::Select& select = statement.query->branches.front();
  if (statement.query->limit) {
    throw ScriptError(statement.query->limit->span, "CREATE STREAM ... AS SELECT does not take LIMIT",
                      "a bare SELECT does, and writes to standard output");
  }
  const Properties properties(statement, Properties::Of::query);
  BoundSelect bound = bind_select(select, catalog);
  const Stream& source = catalog.plan().streams[bound.query.source];
  move_keys_first(bound.columns, source, select.span);
  Stream result = result_stream(statement.name, bound.columns, source);
  apply_settings(properties, result);

  const bool is_untouched =
      bound.columns.size() == 1 && bound.columns.front().copies == source.position_of(Pseudo::rowvalue);
  // The JSON text `null` counts as a null value, but an untouched value must keep even those bytes.
  const bool is_copy = is_untouched && result.value.is_raw();
  const std::optional<std::size_t> key_count =
      is_copy ? std::nullopt : std::optional(result.key.columns.size());

  bound.query.name = result.name;
  bound.query.dead_letters = result.dead_letters;
  bound.query.rejects_failures = properties.choice("ON_ERROR", {"NULL", "DEAD_LETTER"}) == "DEAD_LETTER";
  bound.query.target = ToStream{.stream = catalog.add(std::move(result)), .keeps_key_bytes = is_untouched};
  add_query(std::move(bound), key_count, catalog);
}

void bind_console_query(const sql::Query& query, Catalog& catalog) {
  const sql::Select& select = query.branches.front();
  BoundSelect bound = bind_select(select, catalog);
  ToConsole console;
  for (const Selected& column : bound.columns) console.layout.columns.push_back(column.field);
  if (query.limit) console.sampling.limit = query.limit->rows;
  bound.query.name = "SELECT FROM " + select.source.name.text;
  bound.query.target = std::move(console);
  add_query(std::move(bound), std::nullopt, catalog);
}

}  // namespace weir::plan
