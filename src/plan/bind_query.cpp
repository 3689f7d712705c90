#include "plan/bind_query.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "plan/assignment.hpp"
#include "plan/bind_select.hpp"
#include "plan/format_settings.hpp"
#include "plan/properties.hpp"
#include "plan/pseudo_columns.hpp"
#include "plan/schema_settings.hpp"
#include "plan/stream_settings.hpp"
#include "plan/writing.hpp"

namespace weir::plan {
namespace {

/// Adds a query for each stream that the branches read, so that a record fails whole within it.
void add_queries(const Query& model, std::vector<Branch> branches, const Properties* properties,
                 Catalog& catalog) {
  Plan& plan = catalog.plan();
  std::map<std::size_t, std::size_t> by_source;
  for (Branch& branch : branches) {
    const auto [entry, is_new] = by_source.emplace(branch.source, plan.queries.size());
    Query& query = is_new ? plan.queries.emplace_back(model) : plan.queries[entry->second];
    query.source = branch.source;
    query.chains.push_back(std::move(branch.operations));
    query.dead_letters = plan.streams[branch.source].dead_letters;
    if (properties == nullptr) continue;
    apply_dead_letters(*properties, query.dead_letters);
    query.rejects_failures = properties->choice("ON_ERROR", {"NULL", "DEAD_LETTER"}) == "DEAD_LETTER";
  }
}

/// The result of a query that writes to a topic, with its key first.
Result bind_written(const sql::Query& query, std::string_view statement, Catalog& catalog) {
  refuse_limit(query, statement);
  Result result = bind_select(query, catalog);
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

bool rekeys(const std::shared_ptr<const Operation>& operation) {
  const auto* project = std::get_if<Project>(operation.get());
  return project != nullptr && project->rekeys;
}

void add_sink_queries(std::string name, ToStream sink, Result result, const Properties& properties,
                      Catalog& catalog) {
  const Stream& stream = catalog.plan().streams[sink.stream];
  const Writing& writing = stream.writing;
  sink.lineage = properties.flag("LINEAGE").value_or(writing.lineage);
  const bool is_untouched = result.is_untouched_value();
  // The JSON text `null` counts as a null value, but an untouched value must keep even those bytes.
  const bool is_copy = is_untouched && stream.value.is_raw();
  const std::size_t routing_columns = (writing.topic_column ? 1U : 0U) + (writing.headers_column ? 1U : 0U);
  std::vector<Branch> branches = std::move(result).project(!is_copy, routing_columns);
  const auto has_key_as_it_came = [&](const Branch& branch) {
    return catalog.plan().streams[branch.source].key.columns.empty() &&
           std::ranges::none_of(branch.operations, rekeys);
  };
  sink.keeps_key_bytes = is_untouched && std::ranges::all_of(branches, has_key_as_it_came);
  add_queries({.name = std::move(name), .target = sink}, std::move(branches), &properties, catalog);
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

void append_sources(const sql::Query& query, std::vector<std::string>& names) {
  for (const sql::Select& select : query.branches) {
    if (select.source.subquery) {
      append_sources(*select.source.subquery, names);
    } else if (!std::ranges::contains(names, select.source.name.text)) {
      names.push_back(select.source.name.text);
    }
  }
}

std::string sources_of(const sql::Query& query, std::string_view separator) {
  std::vector<std::string> names;
  append_sources(query, names);
  return fmt::to_string(fmt::join(names, separator));
}

/// Not by its position in the script, so that editing one statement renames only those that are like it.
std::string name_insert(const sql::InsertSelect& statement, const Properties& properties, Catalog& catalog) {
  const std::optional<std::string> id = properties.text("QUERY_ID");
  std::string name =
      id ? to_upper(*id) : fmt::format("{}-from-{}", statement.target.text, sources_of(statement.query, "-"));
  if (trim(name).empty())
    throw ScriptError(properties.span("QUERY_ID"), "QUERY_ID is empty", "give the query a name");
  const std::size_t earlier = catalog.claim_query_name(name);
  if (earlier == 0) return name;
  if (!id) return fmt::format("{}-{}", name, earlier + 1);
  throw ScriptError(properties.span("QUERY_ID"),
                    fmt::format("another query is already named {}", quote(name)),
                    "give one of them another name");
}

}  // namespace

std::size_t bind_persistent_query(const sql::CreateStream& statement, Catalog& catalog) {
  const Properties properties(statement.properties, statement.name.span, Properties::Of::query);
  Result result = bind_written(*statement.query, "CREATE STREAM ... AS SELECT", catalog);
  const Stream& source = catalog.plan().streams[result.first_source()];

  Stream stream{.name = statement.name.text, .span = statement.name.span, .window = result.window()};
  stream.is_result = true;
  stream.dead_letters = source.dead_letters;
  for (Field& field : result.fields()) {
    const bool is_key = stream.key.columns.size() < result.key_count();
    (is_key ? stream.key : stream.value).columns.push_back(without_spellings(std::move(field)));
  }
  take_routing_columns(properties, stream);
  move_routing_last(stream.writing, result);
  apply_topics(properties, catalog.settings(), stream);
  inherit_formats(properties, catalog.settings(), source, result.drops_key(), stream);
  apply_sink_schemas(properties, catalog, source, stream);
  finish_stream(properties, catalog, stream);
  open_for_writing(stream, properties.span(properties.has("FORMAT") ? "FORMAT" : "VALUE_FORMAT"));

  const std::size_t position = catalog.add(std::move(stream));
  add_sink_queries(statement.name.text, {.stream = position, .defines_it = true}, std::move(result),
                   properties, catalog);
  return position;
}

void bind_insert(const sql::InsertSelect& statement, Catalog& catalog) {
  const Properties properties(statement.properties, statement.target.span, Properties::Of::insert);
  const std::size_t position = catalog.resolve_stream(statement.target);
  Stream& stream = catalog.plan().streams[position];
  open_for_writing(stream, statement.target.span);
  if (!stream.headers.empty()) {
    throw ScriptError(
        statement.target.span,
        fmt::format("a query cannot insert into {}, which has header columns", spell_name(stream.name)),
        "declare another stream on its topic without them; HEADERS_COLUMN writes headers");
  }
  Result result = bind_written(statement.query, "INSERT INTO", catalog);
  move_routing_last(stream.writing, result);
  fit_to_stream(stream, statement.query.span, result);
  add_sink_queries(name_insert(statement, properties, catalog), {.stream = position}, std::move(result),
                   properties, catalog);
}

void bind_console_query(const sql::Query& query, Catalog& catalog) {
  Result result = bind_select(query, catalog);
  ToConsole console{.statement = query.span};
  for (Field& field : result.fields()) {
    Field plain = without_spellings(std::move(field));
    console.layout.columns.push_back(catalog.settings().preserves_case ? spelled_as_declared(plain) : plain);
  }
  if (query.limit) console.sampling.limit = query.limit->rows;
  add_queries({.name = "SELECT FROM " + sources_of(query, ", "), .target = std::move(console)},
              std::move(result).project(/*keeps_null_values=*/false), nullptr, catalog);
}

}  // namespace weir::plan
