#include "plan/bind_changes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "plan/bind_source.hpp"
#include "plan/writing.hpp"

namespace weir::plan {
namespace {

const ToStream* sink_into(const Query& query, std::size_t stream) {
  const auto* sink = std::get_if<ToStream>(&query.target);
  return sink != nullptr && sink->stream == stream ? sink : nullptr;
}

/// A query or a view that would be left without the stream.
std::optional<std::string> find_user(std::size_t stream, Catalog& catalog) {
  const Plan& plan = catalog.plan();
  const auto read_it = [&](const std::vector<Branch>& branches) {
    return std::ranges::any_of(sources_of(branches),
                               [&](std::size_t source) { return plan.current(source) == stream; });
  };
  for (const Query& query : plan.queries) {
    const ToStream* sink = sink_into(query, stream);
    if (read_it(query.branches) || (sink != nullptr && !sink->defines_it)) return "the query " + query.name;
  }
  for (const auto& [name, view] : catalog.views()) {
    if (read_it(view.branches)) return "the view " + spell_name(name);
  }
  return std::nullopt;
}

bool starts_with(const std::vector<Field>& columns, const std::vector<Field>& first) {
  return columns.size() >= first.size() &&
         Type::structure(first) == Type::structure({columns.begin(), columns.begin() + std::ssize(first)});
}

bool is_written(std::size_t stream, const Plan& plan) {
  return std::ranges::any_of(plan.queries,
                             [&](const Query& query) { return sink_into(query, stream) != nullptr; }) ||
         std::ranges::contains(plan.literals, stream, &Literals::stream);
}

void require_upgrade(const Stream& earlier, const Stream& later) {
  std::string_view change;
  if (!starts_with(later.value.columns, earlier.value.columns))
    change = "drop, reorder or change value columns";
  if (Type::structure(earlier.key.columns) != Type::structure(later.key.columns) ||
      earlier.window != later.window)
    change = "change the key";
  if (earlier.key.format != later.key.format || earlier.value.format != later.value.format)
    change = "change a format";
  if (!std::ranges::equal(earlier.topics, later.topics, {}, &TopicSettings::name, &TopicSettings::name))
    change = "change the topic";
  if (earlier.table.has_value() != later.table.has_value())
    change = "turn a stream into a table, or a table into a stream";
  if (change.empty()) return;
  throw ScriptError(later.span, fmt::format("CREATE OR REPLACE cannot {}", change),
                    "edit the earlier statement instead");
}

/// `statement` is DROP or ALTER, with TABLE after it if `says_table`.
void require_kind(const Stream& stream, bool says_table, std::string_view statement, Span span) {
  if (stream.table.has_value() == says_table) return;
  throw ScriptError(span, fmt::format("{} is a {}", spell_name(stream.name), kind_name(!says_table)),
                    fmt::format("write {} {}", statement, says_table ? "STREAM" : "TABLE"));
}

}  // namespace

void retire_stream(std::size_t position, Catalog& catalog) {
  std::erase_if(catalog.plan().queries, [&](const Query& query) {
    const ToStream* sink = sink_into(query, position);
    return sink != nullptr && sink->defines_it;
  });
  catalog.forget(catalog.plan().streams[position].name);
}

void bind_drop(const sql::Drop& statement, Catalog& catalog) {
  const sql::Name& name = statement.name;
  if (catalog.views().contains(name.text)) {
    catalog.forget(name.text);
    return;
  }
  if (statement.if_exists && !catalog.find(name.text)) return;
  const std::size_t position = catalog.resolve_stream(name);
  require_kind(catalog.plan().streams[position], statement.is_table, "DROP", name.span);
  if (const std::optional<std::string> user = find_user(position, catalog)) {
    throw ScriptError(name.span,
                      fmt::format("{} cannot be dropped while {} uses it", spell_name(name.text), *user),
                      "drop that first, or remove its statement");
  }
  if (statement.delete_topic && catalog.plan().streams[position].is_read_only)
    throw ScriptError(*statement.delete_topic, spell_name(name.text) + " is read-only",
                      "remove DELETE TOPIC");
  if (statement.delete_topic)
    catalog.warn({.span = *statement.delete_topic, .message = "weir never deletes a topic"});
  retire_stream(position, catalog);
}

void bind_alter(const sql::AlterStream& statement, Catalog& catalog) {
  const std::size_t position = catalog.resolve_stream(statement.name);
  Plan& plan = catalog.plan();
  Stream& stream = plan.streams[position];
  require_kind(stream, statement.is_table, "ALTER", statement.name.span);
  if (stream.is_read_only || is_written(position, plan) || stream.inferred) {
    const std::string_view why =
        stream.is_read_only ? "is read-only" : "has its columns from a query or a schema";
    throw ScriptError(statement.name.span,
                      fmt::format("{} {}, so it cannot be altered", spell_name(stream.name), why),
                      "edit the statement that creates it");
  }
  declare_columns(statement.added, stream);
  stream.value.wrapped = traits_of(stream.value.format).wraps;
  stream.used.resize(stream.column_count());
  if (const std::optional<std::string> objection = find_unsupported(stream.value, formats::Direction::read))
    throw ScriptError(statement.name.span, *objection);
  prepare_writing(catalog.settings().preserves_case, stream);
}

void upgrade_stream(std::size_t from, std::size_t to, Catalog& catalog) {
  Plan& plan = catalog.plan();
  Stream& earlier = plan.streams[from];
  Stream& later = plan.streams[to];
  require_upgrade(earlier, later);
  if (is_written(from, plan)) {
    throw ScriptError(later.span, spell_name(later.name) + " cannot be replaced after an INSERT INTO it",
                      "edit the earlier statement instead");
  }
  // Those that read it are already planned by the earlier rules.
  if (earlier.table && (earlier.table->ttl_millis != later.table->ttl_millis ||
                        earlier.table->is_global != later.table->is_global)) {
    if (const std::optional<std::string> user = find_user(from, catalog)) {
      throw ScriptError(
          later.span,
          fmt::format("CREATE OR REPLACE cannot change TTL or GLOBAL while {} uses the table", *user),
          "edit the earlier statement instead");
    }
  }
  for (std::size_t column = 0; column < earlier.used.size(); ++column)
    later.used[column] = later.used[column] || earlier.used[column];
  earlier.replaced_by = to;
}

}  // namespace weir::plan
