#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plan/catalog.hpp"
#include "weir/detail/flow.hpp"

namespace weir::v1 {
class App;
namespace detail {
struct SqlFunction;
}
}  // namespace weir::v1

namespace weir::library {

namespace detail = v1::detail;

/// Where an event's key and value lie in a row. The key, if there is one, is the first column.
struct Packing {
  std::size_t key_count = 0;
  /// The value is a struct whose members are the other columns, as in a source. If not, it is one column.
  bool is_flat = false;
};

/// What leaves a step, in the terms of a plan.
struct Rows {
  plan::Input input;
  bool is_flat = false;
  /// They have no key column, and still belong to the record that they came in.
  bool keeps_key_bytes = false;
  /// Their value is the bytes of that record's.
  bool keeps_value_bytes = false;
  /// They lie where a producer put their key with its window.
  bool is_placed_by_window = false;

  [[nodiscard]] Packing packing() const { return {.key_count = input.shape.key_count, .is_flat = is_flat}; }
};

struct Step {
  /// What messages call it.
  std::string label;
  /// Earlier steps.
  std::vector<std::size_t> inputs;
  /// Of the events that leave it.
  detail::Schema key;
  detail::Schema value;
  /// Gives its rows from those of its inputs. Throws UsageError or ScriptError.
  std::function<Rows(std::vector<Rows> inputs, plan::Catalog& catalog)> bind;
  /// It has one input, and only adds operations to that input's branches.
  bool is_plain = false;
};

/// Where events leave the application: a topic, or else nowhere, after a for_each.
struct Outlet {
  std::size_t step = 0;
  std::optional<std::string> topic;
  v1::SinkOptions options;
};

}  // namespace weir::library

/// An application as the builder leaves it.
struct weir::v1::detail::Graph {
  std::string name;
  /// One without a name has the text of sql().
  std::vector<Script> scripts;
  std::vector<library::Step> steps;
  std::vector<library::Outlet> outlets;
  std::vector<std::shared_ptr<const SqlFunction>> functions;

  static const Graph& of(const App& app);
};

namespace weir::library {

/// Adds the step after those flows, which become its inputs. Throws v1::Error if they are of two
/// applications.
detail::Flow add_step(std::span<const detail::Flow> inputs, Step step);
inline const Step& step_of(const detail::Flow& flow) { return flow.graph->steps[flow.step]; }

}  // namespace weir::library
