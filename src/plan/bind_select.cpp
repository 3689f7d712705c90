#include "plan/bind_select.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>

#include "plan/bind_grouping.hpp"
#include "plan/bind_join.hpp"
#include "plan/bind_look_back.hpp"
#include "plan/bind_pattern.hpp"
#include "plan/node_input.hpp"
#include "plan/syntax.hpp"
#include "plan/table_steps.hpp"

namespace weir::plan {
namespace {

std::size_t nodes_in(const std::vector<Branch>& branches) {
  std::size_t count = 0;
  for (const Branch& branch : branches) {
    if (!branch.node) continue;
    ++count;
    for (const Input& input : branch.node->inputs) count += nodes_in(input.branches);
  }
  return count;
}

/// The console has no key to show a row's window by, so there `*` alone includes its bounds.
sql::Select with_window_bounds(sql::Select select) {
  if (select.items.size() != 1 || select.items.front().expression) return select;
  const Span span = select.items.front().span;
  for (const char* bound : {"WINDOWSTART", "WINDOWEND"})
    select.items.push_back({.span = span, .expression = reference_to(bound, span)});
  return select;
}

class QueryBinder {
 public:
  /// With `awaits_groups`, a subquery's table is a stream of its last rows, as a database would see it.
  QueryBinder(Catalog& catalog, bool awaits_groups) : catalog_(catalog), awaits_groups_(awaits_groups) {}

  Result bind(const sql::Query& query, const Destination& destination) {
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
    for (const sql::Select& select : query.branches) parts.push_back(bind_part(select, destination));
    named_.resize(outer);
    std::size_t nodes = 0;
    for (const Result::Part& part : parts) nodes += nodes_in(part.rows.branches);
    Catalog::count_nodes(nodes, query.span);
    return Result(std::move(parts));
  }

  Relation bind_relation(std::string name, const sql::Query& query) {
    refuse_limit(query, "a view or a subquery");
    Result result = bind(query, {});
    result.move_keys_first(Result::Keys::optional);
    Relation relation{.name = std::move(name),
                      .columns = result.fields(),
                      .key_count = result.key_count(),
                      .window = result.window(),
                      .is_table = result.is_table(),
                      .is_hopping = result.first().is_hopping};
    relation.branches = std::move(result).project(/*keeps_null_values=*/true);
    if (awaits_groups_ && relation.is_table) {
      Input table{.shape = relation.shape(), .branches = std::move(relation.branches)};
      relation.branches = with_final_rows(std::move(table), query.span).branches;
      relation.is_table = false;
    }
    return relation;
  }

 private:
  Relation resolve(const sql::Source& source) {
    return source.recognize ? bind_pattern(source, resolve_input(source), catalog_) : resolve_input(source);
  }

  Relation resolve_input(const sql::Source& source) {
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

  std::unique_ptr<Scope> bind_from(const sql::Select& select) {
    std::vector<Relation> sources;
    sources.push_back(resolve(select.source));
    Catalog::count_nodes(select.joins.size(), select.span);
    for (const sql::Join& join : select.joins) sources.push_back(resolve(join.source));
    for (const Relation& source : sources)
      catalog_.count_columns(source.columns.size() * source.branches.size(), select.span);
    if (!select.joins.empty()) return bind_joins(select, std::move(sources), catalog_);
    if (!select.group_by.empty())
      refuse_kafka_values(sources.front(), "GROUP BY", select.source.name.span, catalog_);
    return std::make_unique<Scope>(catalog_, with_own_ttl(std::move(sources.front()), select.span, catalog_),
                                   select.source.alias.value_or(select.source.name).text);
  }

  Result::Part bind_part(const sql::Select& select, const Destination& destination) {
    const bool looks = looks_back(select);
    const bool groups = !looks && is_grouping(select, destination.is_console || catalog_.shows_final_rows());
    const std::unique_ptr<Scope> scope = bind_from(select);
    const Relation& source = scope->relation();
    Result::Part part{.span = select.span,
                      .rows = Input{.shape = source.shape(), .branches = source.branches},
                      .is_hopping = source.is_hopping};
    const bool shows_window = destination.is_console && source.window && select.joins.empty();
    if (looks) {
      bind_look_back(shows_window ? with_window_bounds(select) : select, *scope, part, catalog_);
    } else if (!groups) {
      part.list = bind_select_list(shows_window ? with_window_bounds(select) : select, *scope,
                                   /*adds_key=*/false, catalog_);
    }
    if (select.where && !looks) {
      append(Filter{.condition = scope->compile_condition(*select.where, "WHERE", expr::NullLogic::ksqldb),
                    .deletes = source.is_table},
             part.rows.branches);
    }
    if (std::optional<Split> split = scope->take_split()) append(std::move(*split), part.rows.branches);
    if (groups) bind_grouping(select, destination, *scope, part, catalog_);

    if (destination.is_console && part.rows.shape.is_table) {
      const bool waits = catalog_.shows_final_rows() && select.emit == sql::Emit::unsaid;
      part.rows = waits ? with_final_rows(std::move(part.rows), select.span)
                        : with_presence(std::move(part.rows), select.span);
    }
    catalog_.count_columns(part.list.columns.size() * (part.rows.branches.size() - 1), select.span);
    catalog_.count_operations(part.rows.branches, select.span);
    return part;
  }

  Catalog& catalog_;
  bool awaits_groups_;
  std::vector<Relation> named_;  // by WITH, the innermost last
};

}  // namespace

Result bind_select(const sql::Query& query, const Destination& destination, Catalog& catalog) {
  const bool awaits_groups = catalog.shows_final_rows() && query.branches.back().emit == sql::Emit::unsaid;
  return QueryBinder(catalog, awaits_groups).bind(query, destination);
}

Relation bind_view(std::string name, const sql::Query& query, Catalog& catalog) {
  return QueryBinder(catalog, /*awaits_groups=*/false).bind_relation(std::move(name), query);
}

void refuse_limit(const sql::Query& query, std::string_view statement) {
  if (!query.limit) return;
  throw ScriptError(query.limit->span, fmt::format("{} does not take LIMIT", statement),
                    "a bare SELECT does, and writes to standard output");
}

}  // namespace weir::plan
