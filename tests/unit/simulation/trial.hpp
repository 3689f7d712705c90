#pragma once

#include <cstdint>
#include <string>

#include "simulation/scenarios.hpp"

namespace weir::simulation {

/// What one seed has shown.
struct Findings {
  /// The first way in which the results are not as promised. Empty if there is none.
  std::string difference;
  /// How the runs were made.
  std::string setting;
  EventCounts events{};
  /// How many records the memory transport wrote to each topic.
  std::map<std::string, std::size_t> written;
};

/// For a run with faults.
Conditions draw_conditions(Random& random, Misorder misorder);

/// Runs a seed's input three times: on the memory transport, through the commit protocol without faults, and
/// with them. Throws if a run fails or does not end.
Findings try_seed(const Scenario& scenario, const runtime::Pipeline& pipeline, std::uint64_t seed,
                  Misorder misorder);

}  // namespace weir::simulation
