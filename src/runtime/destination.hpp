#pragma once

#include <string_view>

#include "runtime/topology.hpp"
#include "runtime/wiring.hpp"

namespace weir::runtime {

/// A topic that a task writes to.
struct Destination {
  Destination(const Topology& topology, const Wiring& all, std::string_view topic)
      : id(topology.find_topic(topic).value()), name(topology.topics[id].name), wiring(all.topics[id]) {}

  TopicId id;
  std::string_view name;
  TopicWiring wiring;
};

}  // namespace weir::runtime
