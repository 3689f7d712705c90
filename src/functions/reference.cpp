#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "functions/aggregates/definition.hpp"
#include "functions/budget.hpp"
#include "functions/catalog.hpp"

namespace weir::functions {
namespace {

constexpr std::string_view preface = R"(# Functions

<!-- Generated from src/functions. To rewrite it, run functions_tests with WEIR_UPDATE_DOCS=1. -->

Functions follow ksqlDB, except where an entry says otherwise. Their names take any letter case. A test runs
every example on this page.

- **Types.** `T`, `K` and `V` each stand for one type throughout a call, so `IFNULL(a_bigint, 0)` needs
  `CAST(0 AS BIGINT)`. `DECIMAL` is any decimal. `UNIT` is `DAYS`, `HOURS`, `MINUTES`, `SECONDS`, `MILLISECONDS`,
  `MICROSECONDS` or `NANOSECONDS`, with or without the S. `...` takes one or more.
- **Conversions.** Where a parameter needs it, an `INT` becomes a `BIGINT`, any number a `DOUBLE`, and a `STRING` a
  `DATE`, `TIME` or `TIMESTAMP`.
- **NULL.** A NULL argument gives NULL, unless the entry says otherwise.
- **Failures.** A call that fails is a [failure of its expression](expressions.md#failures). But a call that is
  itself an argument gives NULL to the call around it, so `COALESCE` can try several in turn. That failure is
  still counted.

| Family | Functions |
|---|---|
)";

constexpr std::string_view aggregates_introduction = R"(
## Aggregate functions

An aggregate function makes one value of all the rows in a group. It stands in the `SELECT` list or `HAVING` of a
query with `GROUP BY`.

- It skips rows where `x` is NULL, unless its entry says otherwise.
- `k`, `n` and `ignore_nulls` are constants.
- Over a table, a row that changes or is deleted is taken back out. Those marked "Streams only" cannot do that,
  and are refused there.
- When two sessions merge, the values of the one that starts first come first in `COLLECT_LIST`, `COLLECT_SET`
  and `HISTOGRAM`.
)";

std::string limits_section() {
  return fmt::format(R"(
## Limits

Beyond one of these, the call fails.

| What | Limit |
|---|---|
| Text or bytes that a function makes | {} |
| Elements of an array that it makes, or keys and values of a map | {} |
| Steps in one evaluation of an expression: results of lambdas, and elements that array and map functions go through | {} |
| The results of a lambda in one call, with 16 bytes for each value, and each copy counted | {} |
| Memory that array, map and lambda functions may bring one record to | {} |
| What one call of an aggregate function keeps for one group | {} |
| `k` and `n` of an aggregate function; a larger one is an error in the script | {} |
)",
                     describe_bytes(limits::record_bytes), with_commas(limits::record_values),
                     with_commas(step_limit), describe_bytes(result_limit), describe_bytes(memory_limit),
                     describe_bytes(limits::aggregate_state_bytes), with_commas(limits::aggregate_items));
}

std::vector<const Function*> sorted_functions(const Family& family) {
  std::vector<const Function*> functions;
  functions.reserve(family.functions.size());
  for (const Function& function : family.functions) functions.push_back(&function);
  std::ranges::sort(functions, {}, &Function::name);
  return functions;
}

void add_link(std::string& links, std::string_view name) {
  links += fmt::format("{}[{}](#{})", links.empty() ? "" : ", ", name, to_lower(name));
}

std::string contents_row(const Family& family) {
  std::string links;
  for (const Function* function : sorted_functions(family)) add_link(links, function->name);
  return fmt::format("| {} | {} |\n", family.title, links);
}

std::string aggregates_row() {
  std::string links;
  for (const AggregateFunction& function : aggregate_functions()) add_link(links, function.name);
  return fmt::format("| Aggregate functions | {} |\n", links);
}

std::string table_cell(std::string_view code) {
  const std::string_view mark = code.contains('`') ? "`` " : "`";
  std::string cell(mark);
  for (const char c : code) {
    if (c == '|') cell += '\\';
    cell += c;
  }
  return cell.append(mark.rbegin(), mark.rend());
}

std::string entry(const Function& function) {
  std::string text = fmt::format("\n### {}\n\n```text\n", function.name);
  for (const Overload& overload : function.overloads)
    text += fmt::format("{}{}\n", function.name, overload.signature);
  text += fmt::format("```\n\n{}\n\n| Example | {} |\n|---|---|\n", function.summary,
                      function.is_table ? "Rows" : "Result");
  for (const Example& example : function.examples) {
    text += fmt::format("| {} | {} |\n", table_cell(example.call),
                        example.result.empty() ? "differs from run to run" : table_cell(example.result));
  }
  return text;
}

std::string entry(const AggregateFunction& function) {
  std::string text = fmt::format("\n### {}\n\n```text\n", function.name);
  for (const std::string_view signature : function.signatures)
    text += fmt::format("{}{}\n", function.name, signature);
  text += fmt::format("```\n\n{}\n\n| Example | Rows | Result |\n|---|---|---|\n", function.summary);
  for (const AggregateExample& example : function.examples) {
    text += fmt::format("| {} | x: {}{} | {} |\n", table_cell(example.call), table_cell(example.x),
                        example.y.empty() ? "" : "; y: " + table_cell(example.y), table_cell(example.result));
  }
  return text;
}

}  // namespace

std::string reference_page() {
  std::string page(preface);
  for (const Family& family : families()) page += contents_row(family);
  page += aggregates_row();
  for (const Family& family : families()) {
    page += fmt::format("\n## {}\n", family.title);
    if (!family.introduction.empty()) page += fmt::format("\n{}\n", family.introduction);
    for (const Function* function : sorted_functions(family)) page += entry(*function);
  }
  page += aggregates_introduction;
  for (const AggregateFunction& function : aggregate_functions()) page += entry(function);
  return page + limits_section();
}

}  // namespace weir::functions
