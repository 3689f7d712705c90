// Joins of streams and tables.

#include <array>
#include <utility>

#include "library/lengths.hpp"
#include "library/operations.hpp"
#include "plan/node_input.hpp"

namespace weir::library {
namespace {

struct Joining {
  operators::Outer outer;
  std::optional<v1::JoinWindow> window;

  Rows operator()(std::vector<Rows> inputs, plan::Catalog& catalog) const {
    if (inputs.front().input.shape.window != inputs.back().input.shape.window)
      throw UsageError("a join's sides have different windows", "key_by() takes a stream's windows away");
    operators::Spec spec = spec_for(inputs.front().input, inputs.back().input, catalog.plan());
    const bool is_placed_by_window = inputs.front().is_placed_by_window || inputs.back().is_placed_by_window;
    plan::Input left = entering(std::move(inputs.front()), "left", outer.left);
    plan::Input right = entering(std::move(inputs.back()), "right", outer.right);
    return {
        .input = plan::join(std::move(spec), std::move(left), std::move(right), {.label = "join on the key"}),
        .is_flat = true,
        .is_placed_by_window = is_placed_by_window};
  }

  [[nodiscard]] operators::Spec spec_for(const plan::Input& left, const plan::Input& right,
                                         const plan::Plan& plan) const {
    if (left.shape.is_table) {
      refuse_ttl(left, plan);
      refuse_ttl(right, plan);
      return operators::TableJoin{.outer = outer};
    }
    if (window) {
      return operators::StreamJoin{.outer = outer,
                                   .before = millis_of(window->before, "a join's window"),
                                   .after = millis_of(window->after, "a join's window"),
                                   .grace = millis_of(window->grace_period, "a grace period")};
    }
    const plan::Branch& table = right.branches.front();
    if (table.node) return operators::Lookup{.keeps_unmatched = outer.left};
    const plan::TableRules& rules = *plan.streams[table.source].table;
    // Its copy is fed apart from any task, where an exception could not become a dead letter.
    if (rules.is_global && !table.operations.empty())
      throw UsageError("a GLOBAL table cannot be filtered or mapped before its join",
                       "do that in the join's function");
    return operators::Lookup{
        .keeps_unmatched = outer.left, .ttl = rules.ttl_millis, .is_global = rules.is_global};
  }

  /// The value is one column, so that an absent side differs from one whose members are all null.
  static plan::Input entering(Rows rows, std::string side, bool keeps_unmatched) {
    plan::Input input = packed(std::move(rows)).input;
    input.shape.columns.back().name = std::move(side);
    if (!input.shape.is_table)
      plan::admit(keeps_unmatched ? std::vector<std::string>() : std::vector<std::string>{"the key"},
                  "the join", input.branches);
    return input;
  }
};

detail::Schema side_of(const detail::Flow& flow, std::string name, bool may_be_absent) {
  detail::Schema side = step_of(flow).value;
  side.name = std::move(name);
  side.is_optional = side.is_optional || may_be_absent;
  return side;
}

}  // namespace
}  // namespace weir::library

namespace weir::v1::detail {

Flow add_join(const Flow& left, const Flow& right, JoinKind kind, std::optional<JoinWindow> window) {
  const operators::Outer outer{.left = kind != JoinKind::inner, .right = kind == JoinKind::outer};
  library::Step step{.label = "join", .key = library::step_of(left).key};
  step.value = {
      .kind = Schema::Kind::structure,
      .members = {library::side_of(left, "left", outer.right), library::side_of(right, "right", outer.left)}};
  step.bind = library::Joining{.outer = outer, .window = window};
  return library::add_step(std::array{left, right}, std::move(step));
}

}  // namespace weir::v1::detail
