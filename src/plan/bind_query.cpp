#include "plan/bind_query.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "plan/assignment.hpp"
#include "plan/bind_select.hpp"
#include "plan/format_settings.hpp"
#include "plan/properties.hpp"
#include "plan/pseudo_columns.hpp"
#include "plan/query_names.hpp"
#include "plan/schema_settings.hpp"
#include "plan/stream_settings.hpp"
#include "plan/table_steps.hpp"
#include "plan/writing.hpp"

namespace weir::plan {
namespace {

void refuse_windowed_tables(const Result& result, Span query, const Plan& plan) {
  for (const std::size_t source : result.sources()) {
    const Stream& stream = plan.streams[source];
    if (!stream.table || !stream.window) continue;
    throw ScriptError(
        query, fmt::format("only a bare SELECT can read the windowed table {}", spell_name(stream.name)),
        "declare a stream on its topic, with WINDOW_TYPE, and read that");
  }
}

/// The result of a query that writes to a topic, with its key first.
Result bind_written(const sql::Query& query, std::string_view statement,
                    const std::optional<TableRules>& table, Catalog& catalog) {
  refuse_limit(query, statement);
  Result result = bind_select(query, {.ttl = table ? table->ttl_millis : std::nullopt}, catalog);
  refuse_windowed_tables(result, query.span, catalog.plan());
  if (result.is_table() != table.has_value()) {
    throw ScriptError(
        query.span,
        fmt::format("{} needs a {}, and this query gives a {}", statement, kind_name(table.has_value()),
                    kind_name(result.is_table())),
        table ? "write CREATE STREAM, or make a table with GROUP BY" : "write CREATE TABLE ... AS SELECT");
  }
  for (const Selected& column : result.columns()) {
    if (!column.is_key_of_star) require_unreserved(column.field.name, column.span);
  }
  result.move_keys_first(Result::Keys::required);
  if (result.columns().size() == result.key_count()) {
    throw ScriptError(query.span, "the result has no value columns",
                      "select at least one column that is not a key");
  }
  return result;
}

/// Puts the columns that are not part of the value where Writing has them.
void move_routing_last(const Writing& writing, Result& result) {
  for (const std::optional<Field>& routing : {writing.topic_column, writing.headers_column}) {
    if (!routing) continue;
    const std::vector<Field> fields = result.fields();
    const auto found = std::ranges::find(fields, routing->name, &Field::name);
    if (found != fields.end()) result.move_last(found - fields.begin());
  }
}

/// As the stream that a query writes has it, unless its own statement says otherwise.
TimeRules inherited_time(const Result& result, const Plan& plan) {
  TimeRules time;
  for (const std::size_t source : result.sources()) {
    const TimeRules& given = plan.streams[plan.current(source)].time;
    time.allowed_lateness = std::max(time.allowed_lateness, given.allowed_lateness);
    if (given.idle_timeout)
      time.idle_timeout = std::min(*given.idle_timeout, time.idle_timeout.value_or(*given.idle_timeout));
  }
  return time;
}

std::vector<Branch> project_table(Result result, const TableRules& rules, std::size_t routing_columns) {
  const Span span = result.first().span;
  const bool needs_expiry = rules.ttl_millis && !result.first().expires;
  Input rows{.shape = Shape{.columns = result.fields(),
                            .key_count = result.key_count(),
                            .is_table = true,
                            .window = result.window()}};
  rows.branches = std::move(result).project(/*keeps_null_values=*/true, routing_columns);
  rows = with_presence(std::move(rows), span);
  if (needs_expiry) rows = with_expiry(std::move(rows), *rules.ttl_millis, span);
  return std::move(rows.branches);
}

/// `query` has its name and its place in the script.
void add_sink_query(Query query, ToStream sink, Result result, const Properties& properties,
                    Catalog& catalog) {
  const Stream& stream = catalog.plan().streams[sink.stream];
  const Writing& writing = stream.writing;
  sink.lineage = properties.flag("LINEAGE").value_or(writing.lineage);
  const bool is_untouched = result.is_untouched_value();
  // The JSON text `null` counts as a null value, but an untouched value must keep even those bytes.
  const bool is_copy = is_untouched && stream.value.is_raw();
  const std::size_t routing_columns = (writing.topic_column ? 1U : 0U) + (writing.headers_column ? 1U : 0U);
  query.branches = stream.table ? project_table(std::move(result), *stream.table, routing_columns)
                                : std::move(result).project(!is_copy, routing_columns);
  const auto has_key_as_it_came = [&](const Branch& branch) {
    return !branch.node && catalog.plan().streams[branch.source].key.columns.empty() &&
           !rekeys(branch.operations);
  };
  sink.keeps_key_bytes = is_untouched && std::ranges::all_of(query.branches, has_key_as_it_came);
  sink.keeps_value_bytes = sink.keeps_key_bytes;
  query.target = sink;
  query.dead_letter_choices = dead_letter_choices(properties);
  query.rejects_failures = properties.choice("ON_ERROR", {"NULL", "DEAD_LETTER"}) == "DEAD_LETTER";
  if (stream.table) {
    apply_time_rules(properties, query.time);
    query.time.max_future_skew.reset();
  }
  catalog.plan().queries.push_back(std::move(query));
}

std::string describe_columns(const std::vector<Field>& columns, std::size_t key_count) {
  constexpr std::size_t shown_characters = 400;
  std::vector<std::string> parts;
  parts.reserve(columns.size());
  for (const Field& column : columns) {
    parts.push_back(fmt::format("{} {}{}", spell_name(column.name), column.type.to_string(),
                                parts.size() < key_count ? " KEY" : ""));
  }
  return printable(fmt::format("({})", fmt::join(parts, ", ")), shown_characters);
}

/// As in ksqlDB, only a DECIMAL takes anything but its own type: a narrower one, or a number as written.
bool fits(const Selected& given, const Type& wanted) {
  const Type& type = given.field.type;
  if (type == wanted || is_wider_decimal(wanted, type)) return true;
  return wanted.is(TypeKind::decimal) && given.expression.code->constant() && is_assignable(type, wanted);
}

void fit_to_stream(const Stream& stream, Span query, Result& result) {
  const std::vector<Field> wanted = written_columns(stream);
  const std::string name = spell_name(stream.name);
  const std::string both =
      fmt::format("the query gives {}, and {} has {}", describe_columns(result.fields(), result.key_count()),
                  name, describe_columns(wanted, stream.key.columns.size()));
  if (result.key_count() != stream.key.columns.size() || result.window() != stream.window)
    throw ScriptError(query, fmt::format("the query's key is not that of {}", name),
                      both + "; PARTITION BY sets a key");
  if (result.columns().size() != wanted.size())
    throw ScriptError(query, fmt::format("the query's columns are not those of {}", name), both);

  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const Selected& given = result.columns()[i];
    if (given.field.name != wanted[i].name) {
      throw ScriptError(given.span,
                        fmt::format("{} has the column {} in this place, not {}", name,
                                    spell_name(wanted[i].name), spell_name(given.field.name)),
                        both);
    }
    if (!fits(given, wanted[i].type)) {
      throw ScriptError(given.span,
                        fmt::format("the column {} of {} is {}, and this is {}", spell_name(wanted[i].name),
                                    name, wanted[i].type.to_string(), given.field.type.to_string()),
                        fmt::format("write CAST(... AS {})", wanted[i].type.to_string()));
    }
    result.convert(i, wanted[i].type);
  }
}

}  // namespace

std::size_t bind_persistent_query(const sql::CreateStream& statement, Catalog& catalog) {
  const Properties properties(statement.properties, statement.name.span, Properties::Of::query);
  require_free_query_name(statement.name, catalog);
  const std::optional<TableRules> table = table_rules(properties, statement.is_table);
  Result result = bind_written(
      *statement.query, table ? "CREATE TABLE ... AS SELECT" : "CREATE STREAM ... AS SELECT", table, catalog);
  const Stream& source = catalog.plan().streams[catalog.plan().current(result.sources().front())];

  Stream stream{
      .name = statement.name.text, .span = statement.name.span, .table = table, .window = result.window()};
  stream.time = inherited_time(result, catalog.plan());
  stream.is_hopping = stream.window && result.first().is_hopping;
  stream.is_result = true;
  stream.dead_letters = source.dead_letters;
  for (Field& field : result.fields()) {
    const bool is_key = stream.key.columns.size() < result.key_count();
    (is_key ? stream.key : stream.value).columns.push_back(without_spellings(std::move(field)));
  }
  take_routing_columns(properties, stream);
  move_routing_last(stream.writing, result);
  apply_topics(properties, catalog.settings(), stream);
  if (!properties.has("RETENTION_MS")) stream.topics.front().retention_millis = result.first().retention;
  inherit_formats(properties, catalog.settings(), source, result.drops_key(), stream);
  apply_sink_schemas(properties, catalog, source, stream);
  finish_stream(properties, catalog, stream);
  open_for_writing(stream, properties.span(properties.has("FORMAT") ? "FORMAT" : "VALUE_FORMAT"));

  const std::size_t position = catalog.add(std::move(stream));
  add_sink_query({.name = statement.name.text, .span = statement.name.span},
                 {.stream = position, .defines_it = true}, std::move(result), properties, catalog);
  return position;
}

void bind_insert(const sql::InsertSelect& statement, Catalog& catalog) {
  const Properties properties(statement.properties, statement.target.span, Properties::Of::insert);
  const std::size_t position = catalog.resolve_stream(statement.target);
  Stream& stream = catalog.plan().streams[position];
  if (stream.table) {
    throw ScriptError(
        statement.target.span,
        fmt::format("a query cannot insert into the table {}", spell_name(stream.name)),
        "write CREATE TABLE ... AS SELECT, or declare a stream on its topic and insert into that");
  }
  open_for_writing(stream, statement.target.span);
  if (!stream.headers.empty()) {
    throw ScriptError(
        statement.target.span,
        fmt::format("a query cannot insert into {}, which has header columns", spell_name(stream.name)),
        "declare another stream on its topic without them; HEADERS_COLUMN writes headers");
  }
  Result result = bind_written(statement.query, "INSERT INTO", std::nullopt, catalog);
  move_routing_last(stream.writing, result);
  fit_to_stream(stream, statement.query.span, result);
  Query query{.name = name_insert(statement, properties, result.has_state(), catalog),
              .span = statement.target.span};
  add_sink_query(std::move(query), {.stream = position}, std::move(result), properties, catalog);
}

void bind_console_query(const sql::Query& query, Catalog& catalog) {
  Result result = bind_select(query, {.is_console = true}, catalog);
  ToConsole console{.statement = query.span};
  for (Field& field : result.fields()) {
    Field plain = without_spellings(std::move(field));
    console.layout.columns.push_back(catalog.settings().preserves_case ? spelled_as_declared(plain) : plain);
  }
  if (query.limit) console.sampling.limit = query.limit->rows;
  if (result.is_table()) {
    console.deletion_columns.emplace();
    for (std::size_t column = 0; column < result.columns().size(); ++column) {
      if (result.columns()[column].key) console.deletion_columns->push_back(column);
    }
  }
  Query shown{.name = name_console_query(query, result.has_state(), catalog), .span = query.span};
  shown.target = std::move(console);
  shown.branches = std::move(result).project(/*keeps_null_values=*/false);
  catalog.plan().queries.push_back(std::move(shown));
}

}  // namespace weir::plan
