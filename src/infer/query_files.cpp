#include "infer/query_files.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <variant>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sql/over.hpp"

namespace weir::infer {
namespace {

bool looks_back_in_time(const sql::Expr& expression) {
  const sql::Over* over = expression.over.get();
  return expression.subquery ||
         (over != nullptr && over->unit == sql::Over::Unit::range && over->preceding) ||
         std::ranges::any_of(expression.operands, looks_back_in_time);
}

bool goes_by_time(const sql::Select& select) {
  const auto in_item = [](const sql::SelectItem& item) {
    return item.expression && looks_back_in_time(*item.expression);
  };
  return select.window || std::ranges::any_of(select.items, in_item) ||
         (select.where && looks_back_in_time(*select.where)) ||
         std::ranges::any_of(select.partition_by, looks_back_in_time) ||
         (select.qualify && looks_back_in_time(*select.qualify));
}

void collect(const sql::Query& query, QueryFiles& found, std::vector<sql::Name>& others) {
  const auto add = [&](const sql::Source& source) {
    if (source.recognize) found.goes_by_time = true;
    if (source.subquery) {
      collect(*source.subquery, found, others);
    } else if (!source.is_file) {
      others.push_back(source.name);
    } else if (!std::ranges::contains(found.files, source.name.text, &sql::Name::text)) {
      found.files.push_back(source.name);
    }
  };
  for (const sql::NamedQuery& named : query.named) collect(*named.query, found, others);
  for (const sql::Select& select : query.branches) {
    add(select.source);
    if (goes_by_time(select)) found.goes_by_time = true;
    for (const sql::Join& join : select.joins) {
      add(join.source);
      (join.within ? found.goes_by_time : found.joins_without_time) = true;
    }
  }
}

}  // namespace

QueryFiles find_files(std::string_view text, const sql::Variables& variables) {
  const std::string example = "write SELECT * FROM 'events.jsonl'";
  const Span whole{.end = static_cast<std::uint32_t>(text.size())};
  QueryFiles found;
  std::vector<sql::Name> others;
  for (const sql::Statement& statement : sql::parse_script(text, variables)) {
    if (const auto* query = std::get_if<sql::Query>(&statement)) {
      collect(*query, found, others);
    } else if (!std::holds_alternative<sql::Set>(statement)) {
      throw ScriptError(whole, "weir query runs only SELECT",
                        "put other statements in a script, for weir run");
    }
  }
  if (!found.files.empty()) return found;
  if (others.empty()) throw ScriptError(whole, "there is no query", example);
  const sql::Name& name = others.front();
  throw ScriptError(name.span, "a file's name goes in single quotes",
                    "write FROM '" + printable(name.declared.empty() ? name.text : name.declared) + "'");
}

}  // namespace weir::infer
