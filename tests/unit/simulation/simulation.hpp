#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "simulation/world.hpp"

namespace weir::simulation {

/// What is written to the topics, and how the run that follows ends.
struct Instalment {
  std::vector<Message> messages;
  /// For the redrive topic. In a run without an end they come while it goes on.
  std::vector<Message> entries;
  /// Without one, the run is stopped some time after it has read its input.
  std::optional<runtime::Ending> ending;
};

/// What a script is given.
struct Workload {
  /// By TopicId, for external topics.
  std::vector<runtime::Partitioning> topics;
  std::vector<Instalment> instalments;
};

struct Result {
  /// All that is committed to sinks and as dead letters.
  std::vector<Message> output;
  /// How many keys the changelogs have, other than watermarks and sequence numbers.
  std::size_t stored_keys = 0;
  runtime::Tally totals;
  bool may_have_lost_counts = false;
  EventCounts events{};
};

/// Runs the script once for each instalment, as one group. Throws if a run fails or does not end.
Result simulate(const runtime::Pipeline& pipeline, const Workload& workload, const Conditions& conditions);

/// The output of the memory transport for all the input at once, with time run to its end.
std::vector<Message> run_in_memory(const runtime::Pipeline& pipeline, const Workload& workload,
                                   bool keeps_partitions);

}  // namespace weir::simulation
