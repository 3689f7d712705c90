#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/pipeline.hpp"
#include "runtime/run.hpp"
#include "simulation/broker.hpp"
#include "simulation/events.hpp"
#include "simulation/group.hpp"

namespace weir::simulation {

/// A step of the commit that is done wrong on purpose.
enum class Misorder : std::uint8_t {
  none,
  state_saved_before_commit,
  offsets_committed_before_output,
  changelog_outside_transaction,
};

/// How a script is run, which must make no difference to its results.
struct Conditions {
  std::uint64_t seed = 0;
  bool has_faults = false;
  Misorder misorder = Misorder::none;
  /// The workers of each process.
  std::vector<int> processes = {1};
  /// The most that a worker fetches of a partition, and lets a lane do, at a time.
  int batch_records = 1024;
  int slice_steps = 2048;
  /// A partition has its turn in one of up to so many polls.
  int unevenness = 1;
  std::int64_t commit_millis = 100;
  /// For state, and for queued records.
  std::size_t memory_bytes = std::size_t{1} << 30U;
};

/// What the workers of a simulation share.
struct World {
  const runtime::Pipeline& pipeline;
  const runtime::Wiring& wiring;
  const Conditions& conditions;
  runtime::Run& run;
  Random& random;
  Events& events;
  Broker& broker;
  Group& group;

  // Of the present run.
  std::optional<runtime::Ending> ending;
  /// By TopicId and partition. Empty until a topic's end is fixed.
  std::vector<std::vector<std::int64_t>> limits;

  /// The redrive topic, which exists once it has an entry.
  Log entries;

  /// How many crews there have been.
  int crews = 0;
  /// A commit may have taken place that nobody has counted.
  bool may_have_lost_counts = false;

  [[nodiscard]] const runtime::Topic& topic(runtime::TopicId id) const {
    return pipeline.topology().topics[id];
  }
  [[nodiscard]] runtime::TopicId id_of(const std::string& name) const {
    return pipeline.topology().find_topic(name).value();
  }
};

}  // namespace weir::simulation
