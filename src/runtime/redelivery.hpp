#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.hpp"
#include "base/record.hpp"
#include "runtime/topology.hpp"

namespace weir::plan {
struct Plan;
}

namespace weir::runtime {

/// A dead letter's record on its way back to the step that rejected it. It borrows all its bytes.
struct Redelivery {
  Record record;
  /// The step's name.
  std::string_view query;
  /// As role_of() gave it for the letter.
  std::string_view role;
  /// The step that is to have it instead. The letter is still known by `query`.
  std::string_view to;
  /// How often the record has been redriven, this time included.
  int attempt = 1;
};

/// A copy whose bytes all lie in the arena.
Redelivery copy_of(const Redelivery& again, Arena& arena);

/// What tells a step from the others of its topic that have its name: "types", "source" or "query of STREAM".
/// Empty if there are none. For a query that is named by its place among its like, it ends in " by position".
/// Letters keep it, so it must never change.
std::string role_of(const Topology& topology, StepId step);

/// Whether any stream reads the topic, so that it has steps that can reject a record.
bool takes_redeliveries(const Topology& topology, TopicId topic);

/// The steps that are to have the record, all of one kind, or why none may.
std::expected<std::vector<StepId>, std::string> find_recipients(const plan::Plan& plan,
                                                                const Topology& topology,
                                                                const Redelivery& again);

}  // namespace weir::runtime
