#include "plan/bind_select.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace weir::plan {
namespace {

class QueryBinder {
 public:
  explicit QueryBinder(Catalog& catalog) : catalog_(catalog) {}

  Result bind(const sql::Query& query) {
    const std::size_t outer = named_.size();
    for (const sql::NamedQuery& named : query.named) {
      if (std::ranges::contains(std::span(named_).subspan(outer), named.name.text, &Relation::name)) {
        throw ScriptError(named.name.span, fmt::format("WITH names {} twice", spell_name(named.name.text)),
                          "give one of them another name");
      }
      Relation relation = bind_relation(named.name.text, *named.query);
      named_.push_back(std::move(relation));
    }
    std::vector<Result::Part> parts;
    parts.reserve(query.branches.size());
    for (const sql::Select& select : query.branches) parts.push_back(bind_part(select));
    named_.resize(outer);
    return Result(std::move(parts));
  }

  Relation bind_relation(std::string name, const sql::Query& query) {
    refuse_limit(query, "a view or a subquery");
    Result result = bind(query);
    result.move_keys_first(Result::Keys::optional);
    Relation relation{.name = std::move(name),
                      .columns = result.fields(),
                      .key_count = result.key_count(),
                      .window = result.window()};
    relation.branches = std::move(result).project(/*keeps_null_values=*/true);
    return relation;
  }

 private:
  Relation resolve(const sql::Source& source) {
    if (source.subquery)
      return bind_relation(source.alias ? source.alias->text : "SUBQUERY", *source.subquery);
    if (source.is_file && !catalog_.find(source.name.text)) {
      throw ScriptError(
          source.name.span, "a script selects from streams, not from files",
          "weir query reads a file by its name; in a script, declare a stream and give --input");
    }
    for (const Relation& named : std::views::reverse(named_)) {
      if (named.name == source.name.text) return named;
    }
    return catalog_.resolve(source.name);
  }

  Result::Part bind_part(const sql::Select& select) {
    Relation source = resolve(select.source);
    std::vector<bool>* used =
        source.is_stream ? &catalog_.plan().streams[source.branches.front().source].used : nullptr;
    Scope scope(catalog_, source, select.source.alias.value_or(select.source.name).text, used);

    Result::Part part{.span = select.span, .window = source.window};
    catalog_.count_columns(source.columns.size() * source.branches.size(), select.span);
    part.list = bind_select_list(select, scope, catalog_);
    catalog_.count_columns(part.list.columns.size() * (source.branches.size() - 1), select.span);

    Chain added;
    if (select.where) {
      added.push_back(std::make_shared<const Operation>(
          Filter{scope.compile_condition(*select.where, "WHERE", expr::NullLogic::ksqldb)}));
    }
    if (std::optional<Split> split = scope.take_split())
      added.push_back(std::make_shared<const Operation>(std::move(*split)));
    part.branches = std::move(source.branches);
    for (Branch& branch : part.branches)
      branch.operations.insert(branch.operations.end(), added.begin(), added.end());
    catalog_.count_operations(part.branches, select.span);
    return part;
  }

  Catalog& catalog_;
  std::vector<Relation> named_;  // by WITH, the innermost last
};

}  // namespace

Result bind_select(const sql::Query& query, Catalog& catalog) { return QueryBinder(catalog).bind(query); }

Relation bind_view(std::string name, const sql::Query& query, Catalog& catalog) {
  return QueryBinder(catalog).bind_relation(std::move(name), query);
}

void refuse_limit(const sql::Query& query, std::string_view statement) {
  if (!query.limit) return;
  throw ScriptError(query.limit->span, fmt::format("{} does not take LIMIT", statement),
                    "a bare SELECT does, and writes to standard output");
}

}  // namespace weir::plan
