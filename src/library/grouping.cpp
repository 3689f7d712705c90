// count, reduce and aggregate.

#include <utility>

#include "library/accumulator.hpp"
#include "library/cells.hpp"
#include "library/lengths.hpp"
#include "library/operations.hpp"
#include "plan/bind_windows.hpp"
#include "plan/node_input.hpp"

namespace weir::library {
namespace {

using detail::Cell;

detail::Accumulator counter() {
  return {.state = {.kind = detail::Schema::Kind::int64},
          .add = [](Cell count, auto /*arguments*/,
                    auto& /*memory*/) { return Cell::of_integer(count.is_null() ? 1 : count.integer + 1); },
          .merge = [](Cell a, Cell b, auto& /*memory*/) { return Cell::of_integer(a.integer + b.integer); }};
}

operators::Windows windows_of(const v1::Windows& windows) {
  using Kind = sql::WindowClause::Kind;
  return plan::bind_windows(
      {.kind = windows.advance ? Kind::hopping : Kind::session,
       .size = millis_of(windows.size, "a window's size"),
       .advance = millis_of(windows.advance.value_or(v1::Duration()), "a window's advance"),
       .grace = millis_of(windows.grace_period, "a grace period")},
      windows.gives_final_results);
}

struct Grouping {
  std::string label;
  std::optional<v1::Windows> windows;
  detail::Accumulator accumulator;
  /// Of the values, unless they are only counted.
  std::optional<detail::Schema> argument;

  Rows operator()(std::vector<Rows> inputs, plan::Catalog& /*catalog*/) const {
    if (windows && !windows->advance && !accumulator.merge) {
      throw UsageError("an aggregate over sessions must be able to merge two of them",
                       "give aggregate() a third argument: a function of two results");
    }
    Rows& rows = inputs.front();
    plan::Shape& shape = rows.input.shape;
    // The other columns then need not go through a repartition.
    if (!argument) shape.columns.resize(shape.key_count);
    // A window that is dropped from the key no longer places the row.
    if (windows && rows.is_placed_by_window) append_rekeying("drop the earlier window", rows);
    plan::admit({"the key"}, label, rows.input.branches);

    operators::Aggregation spec{.windows = windows.transform(windows_of)};
    spec.calls.push_back(
        {.code = make_aggregate(accumulator, {.argument = argument, .is_flat = rows.is_flat}),
         .argument_count = shape.values().size(),
         .label = label});
    // The signature has the types of the input's columns, and not their names.
    const std::string identity = label + (argument ? " of " + type_of(*argument).to_string() : "") + " as " +
                                 type_of(accumulator.state).to_string();
    Rows groups{.input = plan::aggregate(std::move(spec), std::move(rows.input), 1,
                                         {.label = label, .identity = identity}),
                .is_placed_by_window = rows.is_placed_by_window && !windows};
    const auto delete_if_null = [](Row row, operators::Context& context, operators::Operator& next) {
      row.null_value = row.null_value || row.columns.back().is_null();
      return next.push(row, context);
    };
    if (accumulator.state.is_optional)
      append_action("delete where there is no result", delete_if_null, groups);
    return groups;
  }
};

}  // namespace
}  // namespace weir::library

namespace weir::v1::detail {

Flow add_aggregation(const Flow& from, std::string label, std::optional<Windows> windows,
                     std::optional<Accumulator> accumulator) {
  const library::Step& before = library::step_of(from);
  library::Grouping grouping{.label = label, .windows = windows};
  if (accumulator) grouping.argument = before.value;
  grouping.accumulator = std::move(accumulator).value_or(library::counter());
  library::Step step{.label = std::move(label), .key = before.key, .value = grouping.accumulator.state};
  step.bind = std::move(grouping);
  return library::add_step({&from, 1}, std::move(step));
}

}  // namespace weir::v1::detail
