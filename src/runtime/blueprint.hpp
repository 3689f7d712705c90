#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <vector>

#include "plan/plan.hpp"
#include "runtime/topology.hpp"

namespace weir::runtime {

using Port = plan::Path::Port;

/// One topic of a stream that a query reads.
struct Entry {
  std::size_t read = 0;  ///< Into Query::reads.
  TopicId topic = 0;
  auto operator<=>(const Entry&) const = default;
};

/// Which of a topology's topics and steps belong to which parts of its plan.
struct Numbering {
  struct OfIntake {
    std::size_t position = 0;  ///< Into Plan::intakes.
    StepId first_step = 0;
  };
  struct OfQuery {
    std::map<Entry, StepId> steps;
    // For a query that has nodes.
    StepId repartitioned_step = 0;
    StepId timed_step = 0;
    std::vector<TopicId> changelogs;  ///< By node.
    std::map<Port, TopicId> repartitions;
  };

  std::map<TopicId, OfIntake> intakes;
  std::vector<OfQuery> queries;
  /// The query of each repartition topic.
  std::map<TopicId, std::size_t> owners;
};

/// All that a pipeline knows of its script. It must outlive what is made from it.
struct Blueprint {
  const plan::Plan& plan;
  const Topology& topology;
  const Numbering& numbering;
};

}  // namespace weir::runtime
