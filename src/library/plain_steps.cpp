// The steps that have no state.

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "library/callers.hpp"
#include "library/cells.hpp"
#include "library/operations.hpp"
#include "library/rejoin.hpp"

namespace weir::library {
namespace {

FunctionPtr function_after(const detail::Flow& from, std::string label, detail::Code code) {
  return std::make_shared<const Function>(std::move(label), std::move(code), step_of(from).key,
                                          step_of(from).value);
}

/// `change` adds the operations. Unless it says otherwise, the events keep their types.
template <class Change>
Step plain_step(const detail::Flow& from, std::string label, Change change) {
  return {.label = std::move(label),
          .key = step_of(from).key,
          .value = step_of(from).value,
          .bind =
              [change = std::move(change)](std::vector<Rows> inputs, plan::Catalog& /*catalog*/) {
                change(inputs.front());
                return std::move(inputs.front());
              },
          .is_plain = true};
}

/// Where rows meet others that keep more of their records' bytes, a sink must not find those in their own.
void forget_bytes(Rows& rows, const Rows& others) {
  const bool forgets_key = others.keeps_key_bytes && !rows.keeps_key_bytes;
  const bool forgets_value = others.keeps_value_bytes && !rows.keeps_value_bytes;
  if (!forgets_key && !forgets_value) return;
  const auto forget = [=](Row row, operators::Context& context, operators::Operator& next) {
    Record origin = *row.origin;
    if (forgets_key) origin.key.reset();
    if (forgets_value) origin.value.reset();
    row.origin = &origin;
    return next.push(row, context);
  };
  append_action("forget the record's bytes", forget, rows);
}

Rows merged(std::vector<Rows> inputs, plan::Catalog& /*catalog*/) {
  forget_bytes(inputs.front(), inputs.back());
  forget_bytes(inputs.back(), inputs.front());
  const bool is_flat = std::ranges::all_of(inputs, &Rows::is_flat);
  Rows first = is_flat ? std::move(inputs.front()) : packed(std::move(inputs.front()));
  const Rows second = is_flat ? std::move(inputs.back()) : packed(std::move(inputs.back()));
  if (first.input.shape.window != second.input.shape.window)
    throw UsageError("merge is given streams with different windows",
                     "key_by() takes a stream's windows away");
  std::vector<plan::Branch>& branches = first.input.branches;
  merge_branches(branches, second.input.branches);
  if (branches.size() > limits::query_operations)
    throw UsageError("more streams are merged than the limit of " + with_commas(limits::query_operations));
  first.keeps_key_bytes |= second.keeps_key_bytes;
  first.keeps_value_bytes |= second.keeps_value_bytes;
  first.is_placed_by_window |= second.is_placed_by_window;
  return first;
}

}  // namespace
}  // namespace weir::library

namespace weir::v1::detail {

using library::add_step;
using library::append_action;
using library::plain_step;
using library::Rows;
using operators::Context;
using operators::Operator;

Flow add_filter(const Flow& from, std::string label, Code code) {
  const auto function = library::function_after(from, label, std::move(code));
  return add_step({&from, 1}, plain_step(from, std::move(label), [function](Rows& rows) {
                    append_operation({.maker = filtering(function, rows), .label = function->label}, rows);
                  }));
}

Flow add_transform(const Flow& from, std::string label, std::optional<Schema> key, Schema value, Code code) {
  const auto function = library::function_after(from, label, std::move(code));
  const bool rekeys = key.has_value();
  const Schema new_key = std::move(key).value_or(function->key);
  library::Step step = plain_step(from, std::move(label), [=](Rows& rows) {
    plan::Shape shape = library::shape_of(new_key, value);
    shape.is_table = rows.input.shape.is_table;
    if (!rekeys) shape.window = rows.input.shape.window;
    const std::size_t members = value.kind == Schema::Kind::structure ? value.members.size() : 0;
    if (members > 0) library::flatten(shape);
    append_operation({.maker = transforming(function, rows, {shape.key_count, rekeys, members}),
                      .label = function->label,
                      .rekeys = rekeys},
                     rows);
    rows.input.shape = std::move(shape);
    rows.is_flat = members > 0;
    rows.keeps_key_bytes = rows.keeps_key_bytes && !rekeys;
    rows.keeps_value_bytes = false;
    rows.is_placed_by_window = rows.is_placed_by_window && !rekeys;
  });
  step.key = new_key;
  step.value = std::move(value);
  return add_step({&from, 1}, std::move(step));
}

Flow add_choice(const Flow& from, Code code) {
  const auto function = library::function_after(from, "branch", std::move(code));
  return add_step({&from, 1}, plain_step(from, "branch", [function](Rows& rows) {
                    append_operation({.maker = choosing(function, rows), .label = "branch"}, rows);
                  }));
}

Flow add_way(const Flow& choice, Way way) {
  const auto take = [way](Row row, Context& context, Operator& next) -> Verdict {
    if (std::cmp_not_equal(row.columns.back().as_integer(), way)) return std::nullopt;
    row.columns = row.columns.first(row.columns.size() - 1);
    return next.push(row, context);
  };
  return add_step({&choice, 1}, plain_step(choice, "branch", [=](Rows& rows) {
                    append_action("take way " + std::to_string(way + 1), take, rows);
                  }));
}

Flow add_changes(const Flow& table) {
  const auto drop_deletion = [](const Row& row, Context& context, Operator& next) {
    return row.null_value ? std::nullopt : next.push(row, context);
  };
  return add_step({&table, 1}, plain_step(table, "to_stream", [=](Rows& rows) {
                    append_action("to_stream", drop_deletion, rows);
                    rows.input.shape.is_table = false;
                  }));
}

Flow add_merge(const Flow& first, const Flow& second) {
  const library::Step& like = library::step_of(first);
  return add_step(std::array{first, second},
                  {.label = "merge", .key = like.key, .value = like.value, .bind = library::merged});
}

void add_for_each(const Flow& from, std::string name, Code code) {
  const Flow called = add_filter(from, "for_each", std::move(code));
  from.graph->outlets.push_back({.step = called.step, .options = SinkOptions{.name = std::move(name)}});
}

void add_sink(const Flow& from, std::string topic, SinkOptions options) {
  from.graph->outlets.push_back(
      {.step = from.step, .topic = std::move(topic), .options = std::move(options)});
}

}  // namespace weir::v1::detail
