#include "plan/binder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "plan/bind_changes.hpp"
#include "plan/bind_query.hpp"
#include "plan/bind_select.hpp"
#include "plan/bind_source.hpp"
#include "plan/bind_values.hpp"
#include "plan/catalog.hpp"
#include "plan/stages.hpp"
#include "plan/topic_names.hpp"
#include "sql/parser.hpp"

namespace weir::plan {
namespace {

/// Whether a statement that would create the name is to be carried out.
bool claims(const sql::Name& name, bool if_not_exists, Catalog& catalog) {
  const std::optional<std::size_t> stream = catalog.find(name.text);
  if (!stream && !catalog.views().contains(name.text)) return true;
  const std::string_view kind =
      stream ? kind_name(catalog.plan().streams[*stream].table.has_value()) : "view";
  const std::string taken = fmt::format("a {} named {} already exists", kind, spell_name(name.text));
  if (!if_not_exists) throw ScriptError(name.span, taken, "give one of them another name");
  catalog.warn({.span = name.span, .message = taken + ", so this statement does nothing"});
  return false;
}

void bind_statement(const sql::CreateStream& statement, Catalog& catalog) {
  const std::optional<std::size_t> replaced =
      statement.or_replace && !statement.if_not_exists ? catalog.find(statement.name.text) : std::nullopt;
  if (statement.or_replace &&
      (statement.is_source || (replaced && catalog.plan().streams[*replaced].is_read_only)))
    throw ScriptError(statement.name.span,
                      fmt::format("a SOURCE {} cannot be replaced", kind_name(statement.is_table)),
                      "remove OR REPLACE");
  if (replaced) retire_stream(*replaced, catalog);
  if (!claims(statement.name, statement.if_not_exists, catalog)) return;

  const std::size_t position = statement.query ? bind_persistent_query(statement, catalog)
                                               : catalog.add(bind_source(statement, catalog));
  if (replaced) upgrade_stream(*replaced, position, catalog);
}

void bind_statement(const sql::CreateView& statement, Catalog& catalog) {
  if (claims(statement.name, statement.if_not_exists, catalog))
    catalog.add_view(bind_view(statement.name.text, statement.query, catalog));
}

void bind_statement(const sql::InsertSelect& statement, Catalog& catalog) { bind_insert(statement, catalog); }
void bind_statement(const sql::InsertValues& statement, Catalog& catalog) { bind_values(statement, catalog); }
void bind_statement(const sql::Drop& statement, Catalog& catalog) { bind_drop(statement, catalog); }
void bind_statement(const sql::AlterStream& statement, Catalog& catalog) { bind_alter(statement, catalog); }

void bind_statement(const sql::Set& statement, Catalog& catalog) {
  const std::optional<std::string> value =
      statement.value.transform([](const sql::Name& name) { return name.text; });
  if (std::optional<Warning> warning =
          catalog.settings().set(statement.name.text, value, statement.name.span))
    catalog.warn(std::move(*warning));
}

void bind_statement(const sql::Query& statement, Catalog& catalog) { bind_console_query(statement, catalog); }

void bind_statement(const sql::Print& statement, Catalog& catalog) {
  Print print{.topic = topic_named(statement.topic.text, statement.topic.span),
              .sampling = {.interval = statement.interval}};
  if (statement.limit) print.sampling.limit = statement.limit->rows;
  catalog.plan().prints.push_back(std::move(print));
}

void bind_script(const Script& script, const sql::Variables& variables, Catalog& catalog) {
  catalog.read_from(script);
  for (const sql::Statement& statement : sql::parse_script(script.text, variables))
    std::visit([&](const auto& known) { bind_statement(known, catalog); }, statement);
}

/// The user wrote neither the settings nor the prelude in the script, so their errors have no place in it.
void bind_surroundings(const Script& prelude, const Surroundings& surroundings, Catalog& catalog) {
  try {
    for (const auto& [name, value] : surroundings.settings) catalog.settings().set(name, value, Span());
    bind_script(prelude, {}, catalog);
  } catch (const ScriptError& error) {
    throw UsageError(error.what(), error.hint());
  }
  catalog.plan().warnings.clear();
  for (Stream& stream : catalog.plan().streams) {
    stream.span = {};
    stream.is_sampled = true;
  }
}

/// PRINT takes a topic, and people often give it the name of a stream.
void warn_of_printed_streams(Catalog& catalog) {
  const Plan& plan = catalog.plan();
  for (const Print& print : plan.prints) {
    const std::optional<std::size_t> stream = catalog.find(to_upper(print.topic.name));
    if (!stream) continue;
    const std::vector<TopicSettings>& topics = plan.streams[*stream].topics;
    if (std::ranges::contains(topics, print.topic.name, &TopicSettings::name)) continue;
    catalog.warn({.span = print.topic.span,
                  .message = "PRINT reads a topic, and this is the name of a stream",
                  .hint = fmt::format("its topic is printed by PRINT '{}'", topics.front().name)});
  }
}

}  // namespace

void bind_statements(const Script& script, Catalog& catalog,
                     const std::map<std::string, std::string>& variables) {
  bind_script(script, variables, catalog);
}

Plan bind(const Script& script, const Surroundings& surroundings) {
  Catalog catalog(surroundings.group, surroundings.shows_final_rows);
  if (surroundings.registry)
    catalog.plan().schemas = std::make_shared<formats::SchemaStore>(surroundings.registry);
  const Script prelude{.text = surroundings.prelude, .folder = script.folder};
  bind_surroundings(prelude, surroundings, catalog);
  bind_script(script, surroundings.variables, catalog);
  if (surroundings.extension != nullptr) surroundings.extension->add_queries(catalog);
  catalog.plan().offset_reset = catalog.settings().offset_reset;
  warn_of_printed_streams(catalog);
  Plan plan = std::move(catalog.plan());
  cut_into_stages(plan);
  return plan;
}

}  // namespace weir::plan
