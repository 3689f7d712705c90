#include "plan/binder.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "plan/bind_query.hpp"
#include "plan/bind_source.hpp"
#include "plan/catalog.hpp"
#include "plan/stages.hpp"
#include "plan/topic_names.hpp"
#include "sql/parser.hpp"

namespace weir::plan {
namespace {

/// Whether the statement is to be carried out, given the streams that exist.
bool claims_its_name(const sql::CreateStream& statement, Catalog& catalog) {
  if (!catalog.find(statement.name.text)) return true;
  const std::string taken = fmt::format("a stream named {} already exists", spell_name(statement.name.text));
  if (statement.if_not_exists) {
    catalog.warn({.span = statement.name.span, .message = taken + ", so this statement does nothing"});
    return false;
  }
  throw ScriptError(statement.name.span, taken,
                    statement.or_replace ? "a script defines each stream once: edit the earlier statement"
                                         : "give one of them another name");
}

void bind_statement(const sql::CreateStream& statement, Catalog& catalog) {
  if (!claims_its_name(statement, catalog)) return;
  if (statement.query) {
    bind_persistent_query(statement, catalog);
  } else {
    catalog.add(bind_source(statement, catalog));
  }
}

void bind_statement(const sql::Query& statement, Catalog& catalog) { bind_console_query(statement, catalog); }

void bind_statement(const sql::Print& statement, Catalog& catalog) {
  Print print{.topic = topic_named(statement.topic.text, statement.topic.span),
              .sampling = {.interval = statement.interval}};
  if (statement.limit) print.sampling.limit = statement.limit->rows;
  catalog.plan().prints.push_back(std::move(print));
}

void bind_statement(const auto& /*statement*/, Catalog& /*catalog*/) {
  throw UsageError("this statement is not supported yet");
}

/// PRINT takes a topic, and people often give it the name of a stream.
void warn_of_printed_streams(Catalog& catalog) {
  const Plan& plan = catalog.plan();
  for (const Print& print : plan.prints) {
    const std::optional<std::size_t> stream = catalog.find(to_upper(print.topic.name));
    if (!stream || plan.streams[*stream].topic.name == print.topic.name) continue;
    catalog.warn(
        {.span = print.topic.span,
         .message = "PRINT reads a topic, and this is the name of a stream",
         .hint = fmt::format("its topic is printed by PRINT '{}'", plan.streams[*stream].topic.name)});
  }
}

}  // namespace

Plan bind(const Script& script, std::string_view group) {
  Catalog catalog(script, group);
  for (const sql::Statement& statement : sql::parse_script(script.text)) {
    std::visit([&](const auto& known) { bind_statement(known, catalog); }, statement);
  }
  warn_of_printed_streams(catalog);
  Plan plan = std::move(catalog.plan());
  cut_into_stages(plan);
  return plan;
}

}  // namespace weir::plan
