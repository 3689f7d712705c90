#include "infer/query_files.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <variant>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weir::infer {
namespace {

void collect(const sql::Query& query, std::vector<sql::Name>& files, std::vector<sql::Name>& others) {
  for (const sql::NamedQuery& named : query.named) collect(*named.query, files, others);
  for (const sql::Select& select : query.branches) {
    const sql::Source& source = select.source;
    if (source.subquery) {
      collect(*source.subquery, files, others);
    } else if (!source.is_file) {
      others.push_back(source.name);
    } else if (!std::ranges::contains(files, source.name.text, &sql::Name::text)) {
      files.push_back(source.name);
    }
  }
}

}  // namespace

std::vector<sql::Name> find_files(std::string_view text, const sql::Variables& variables) {
  const std::string example = "write SELECT * FROM 'events.jsonl'";
  const Span whole{.end = static_cast<std::uint32_t>(text.size())};
  std::vector<sql::Name> files;
  std::vector<sql::Name> others;
  for (const sql::Statement& statement : sql::parse_script(text, variables)) {
    if (const auto* query = std::get_if<sql::Query>(&statement)) {
      collect(*query, files, others);
    } else if (!std::holds_alternative<sql::Set>(statement)) {
      throw ScriptError(whole, "weir query runs only SELECT",
                        "put other statements in a script, for weir run");
    }
  }
  if (!files.empty()) return files;
  if (others.empty()) throw ScriptError(whole, "there is no query", example);
  const sql::Name& name = others.front();
  throw ScriptError(name.span, "a file's name goes in single quotes",
                    "write FROM '" + printable(name.declared.empty() ? name.text : name.declared) + "'");
}

}  // namespace weir::infer
