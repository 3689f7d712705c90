#include "plan/node.hpp"

#include <algorithm>
#include <utility>

#include "operators/look_back_plan.hpp"

namespace weir::plan {
namespace {

void append(std::vector<Field>& columns, std::span<const Field> more) {
  columns.insert(columns.end(), more.begin(), more.end());
}

Shape keyed_by(std::span<const Field> key, bool is_table) {
  return {.columns = {key.begin(), key.end()}, .key_count = key.size(), .is_table = is_table};
}

Field number_named(std::string name) { return {.name = std::move(name), .type = Type(TypeKind::bigint)}; }

Input add_node(operators::Spec spec, Input first, std::optional<Input> second, const Shape& output,
               const NodeNames& names) {
  const std::size_t source = first.branches.front().source;
  auto node = std::make_shared<Node>(std::move(spec), std::vector<Input>(), output, names.span, names.label,
                                     names.identity);
  node->inputs.push_back(std::move(first));
  if (second) node->inputs.push_back(std::move(*second));
  Input rows{.shape = output};
  rows.branches.push_back({.source = source, .node = std::move(node)});
  return rows;
}

Input regroup(Input table, std::size_t group_key_count, const NodeNames& names) {
  const std::span<const Field> arguments = table.shape.values().subspan(group_key_count);
  Shape changes = keyed_by(table.shape.values().first(group_key_count), /*is_table=*/false);
  append(changes.columns, arguments);
  for (Field argument : arguments) {
    argument.name.insert(0, "OLD ");
    changes.columns.push_back(std::move(argument));
  }
  changes.columns.push_back(number_named("CHANGE"));
  return add_node(operators::Regrouping{.group_key_count = group_key_count}, std::move(table), std::nullopt,
                  changes, names);
}

/// What the three steps of a foreign-key join tell one another, at the end of each row.
void append_versions(Shape& shape) {
  for (const char* name : {"MESSAGE", "VERSION", "OTHER VERSION"})
    shape.columns.push_back(number_named(name));
}

}  // namespace

bool rekeys(const Chain& operations) {
  return std::ranges::any_of(operations, [](const std::shared_ptr<const Operation>& operation) {
    const auto* project = std::get_if<Project>(operation.get());
    const auto* custom = std::get_if<Custom>(operation.get());
    return (project != nullptr && project->rekeys) || (custom != nullptr && custom->rekeys);
  });
}

Input aggregate(operators::Aggregation spec, Input rows, std::size_t group_key_count,
                const NodeNames& names) {
  spec.retracts = rows.shape.is_table;
  if (spec.retracts) rows = regroup(std::move(rows), group_key_count, names);
  Shape output = keyed_by(rows.shape.keys(), /*is_table=*/true);
  for (const operators::Aggregation::Call& call : spec.calls)
    output.columns.push_back({.name = call.label, .type = call.code->type()});
  output.window = rows.shape.window;
  if (spec.windows) {
    output.window.emplace();
    if (spec.windows->advance) output.window->size_millis = spec.windows->size;
  }
  return add_node(std::move(spec), std::move(rows), std::nullopt, output, names);
}

Input join(operators::Spec spec, Input left, Input right, const NodeNames& names) {
  Shape output = left.shape;
  append(output.columns, right.shape.values());
  return add_node(std::move(spec), std::move(left), std::move(right), output, names);
}

Input join_on_foreign_key(Input left, Input right, bool keeps_unmatched, const NodeNames& names) {
  Shape joined = keyed_by(left.shape.keys(), /*is_table=*/true);
  append(joined.columns, left.shape.values().subspan(1));
  Shape requests = keyed_by(left.shape.values().first(1), /*is_table=*/true);
  append(requests.columns, joined.columns);
  append_versions(requests);
  append(joined.columns, right.shape.values());
  Shape answers = joined;
  append_versions(answers);

  Input sent = add_node(operators::ForeignKeySend{}, std::move(left), std::nullopt, requests, names);
  Input matched = add_node(
      operators::ForeignKeyMatch{.left_key_count = joined.key_count, .keeps_unmatched = keeps_unmatched},
      std::move(sent), std::move(right), answers, names);
  return add_node(operators::ForeignKeyResolve{}, std::move(matched), std::nullopt, joined, names);
}

Input pass_through(operators::Spec spec, Input table, const NodeNames& names) {
  const Shape output = table.shape;
  return add_node(std::move(spec), std::move(table), std::nullopt, output, names);
}

Input recognize(operators::Recognition spec, Input rows, const Shape& output, const NodeNames& names) {
  return add_node(std::move(spec), std::move(rows), std::nullopt, output, names);
}

Input look_back(operators::LookBack spec, Input rows, const NodeNames& names) {
  Shape output = rows.shape;
  output.columns.resize(spec.plan->kept_columns);
  for (const operators::LookBackPlan::Frame& frame : spec.plan->frames) {
    for (const operators::LookBackPlan::Call& call : frame.calls) {
      const std::size_t number = output.columns.size() - spec.plan->kept_columns + 1;
      output.columns.push_back({.name = "RESULT " + std::to_string(number), .type = call.code->type()});
    }
  }
  return add_node(std::move(spec), std::move(rows), std::nullopt, output, names);
}

Input custom_node(operators::Custom spec, Input rows, const Shape& output, const NodeNames& names) {
  return add_node(std::move(spec), std::move(rows), std::nullopt, output, names);
}

std::vector<std::size_t> sources_of(const std::vector<Branch>& branches) {
  std::vector<std::size_t> sources;
  for (const Branch& branch : branches) {
    if (!branch.node) {
      sources.push_back(branch.source);
      continue;
    }
    for (const Input& input : branch.node->inputs)
      std::ranges::copy(sources_of(input.branches), std::back_inserter(sources));
  }
  return sources;
}

std::size_t count_steps(const std::vector<Branch>& branches, std::size_t limit) {
  std::size_t count = 0;
  for (const Branch& branch : branches) {
    count += branch.operations.size();
    if (!branch.node) continue;
    ++count;
    for (const Input& input : branch.node->inputs) {
      if (count >= limit) return limit;
      count += count_steps(input.branches, limit - count);
    }
  }
  return std::min(count, limit);
}

bool has_state(const std::vector<Branch>& branches) {
  return std::ranges::any_of(branches, [](const Branch& branch) { return branch.node != nullptr; });
}

}  // namespace weir::plan
