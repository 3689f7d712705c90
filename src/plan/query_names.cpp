#include "plan/query_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"

namespace weir::plan {
namespace {

void append_sources(const sql::Query& query, std::vector<std::string>& names);

void append_source(const sql::Source& source, std::vector<std::string>& names) {
  if (source.subquery) {
    append_sources(*source.subquery, names);
  } else if (!std::ranges::contains(names, source.name.text)) {
    names.push_back(source.name.text);
  }
}

void append_sources(const sql::Query& query, std::vector<std::string>& names) {
  for (const sql::Select& select : query.branches) {
    append_source(select.source, names);
    for (const sql::Join& join : select.joins) append_source(join.source, names);
  }
}

std::string list_sources(const sql::Query& query, std::string_view separator) {
  std::vector<std::string> names;
  append_sources(query, names);
  return fmt::to_string(fmt::join(names, separator));
}

/// The name itself if it is free, else the name and the first number that is.
std::string claim_numbered(const std::string& name, Catalog& catalog) {
  while (const std::size_t earlier = catalog.claim_query_name(name)) {
    std::string numbered = fmt::format("{}-{}", name, earlier + 1);
    if (catalog.claim_query_name(numbered) == 0) return numbered;
  }
  return name;
}

std::string already_named(const std::string& name) { return "another query is already named " + quote(name); }

}  // namespace

void require_free_query_name(const sql::Name& name, const Catalog& catalog) {
  if (catalog.is_claimed(name.text))
    throw ScriptError(name.span, already_named(name.text), "give the INSERT INTO another QUERY_ID");
}

std::string name_insert(const sql::InsertSelect& statement, const Properties& properties, bool has_state,
                        Catalog& catalog) {
  const std::optional<std::string> id = properties.text("QUERY_ID");
  std::string name =
      id ? to_upper(*id)
         : fmt::format("{}-from-{}", statement.target.text, list_sources(statement.query, "-"));
  if (trim(name).empty())
    throw ScriptError(properties.span("QUERY_ID"), "QUERY_ID is empty", "give the query a name");
  if (!id && !has_state) return claim_numbered(name, catalog);
  if (catalog.claim_query_name(name) == 0) return name;
  throw ScriptError(properties.span("QUERY_ID"), already_named(name),
                    id ? "give one of them another name"
                       : "this one's state is stored under its name: add WITH (QUERY_ID='...')");
}

std::string name_console_query(const sql::Query& query, bool has_state, Catalog& catalog) {
  const std::string name = "SELECT FROM " + list_sources(query, ", ");
  return has_state ? claim_numbered(name, catalog) : name;
}

}  // namespace weir::plan
