// Processors, as steps of a plan. processor_run.cpp has what they do.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "library/cells.hpp"
#include "library/keyed_rows.hpp"
#include "library/operations.hpp"
#include "library/processor_run.hpp"

namespace weir::library {
namespace {

constexpr std::size_t max_store_name_length = 64;

void check_store_name(const std::string& name) {
  if (is_valid_topic_name(name) && name.size() <= max_store_name_length) return;
  throw UsageError(
      quote(name) + " cannot be the name of a store",
      fmt::format(R"(it goes into a topic's name: use 1 to {} letters, digits, ".", "_" and "-")",
                  max_store_name_length));
}

struct ProcessorStep {
  ProcessorSpec spec;
  bool is_name_taken = false;

  Rows operator()(std::vector<Rows> inputs, plan::Catalog& /*catalog*/) const {
    const std::string& store = spec.code.store;
    check_store_name(store);
    if (is_name_taken)
      throw UsageError("two processors have a store named " + quote(store), "give each a name of its own");

    const bool has_timers = static_cast<bool>(spec.code.on_timer);
    Rows rows = keyed_rows(std::move(inputs.front()), "the processor", spec.value.is_optional);
    // The signature has the key's type, with the rest of the input's.
    const std::string identity = fmt::format("store {} of {}", store, type_of(spec.code.state).to_string());
    // The suffix keeps it apart from the names of other nodes, and from their numbers.
    operators::Custom node{.maker = make_processor(spec), .name = store + "-store", .is_timed = has_timers};
    Rows results{.input = plan::custom_node(std::move(node), std::move(rows.input),
                                            shape_of(spec.key, spec.code.output),
                                            {.label = spec.label, .identity = identity})};
    // A timer may be for a key of another partition.
    if (has_timers && results.input.shape.key_count > 0)
      append_rekeying("take the key of the event or the timer", results);
    return results;
  }
};

}  // namespace
}  // namespace weir::library

namespace weir::v1::detail {

Flow add_processor(const Flow& from, Processing processing) {
  const library::Step& before = library::step_of(from);
  library::Step step{.label = fmt::format(R"(process("{}"))", printable(processing.store)),
                     .key = before.key,
                     .value = processing.output};
  library::ProcessorSpec spec{
      .label = step.label, .code = std::move(processing), .key = before.key, .value = before.value};
  const bool is_name_taken = std::ranges::contains(from.graph->steps, step.label, &library::Step::label);
  step.bind = library::ProcessorStep{.spec = std::move(spec), .is_name_taken = is_name_taken};
  return library::add_step({&from, 1}, std::move(step));
}

}  // namespace weir::v1::detail
