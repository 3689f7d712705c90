#include "runtime/topology.hpp"

#include <algorithm>

namespace weir::runtime {

std::optional<TopicId> Topology::find_topic(std::string_view name) const {
  const auto found = std::ranges::find(topics, name, &Topic::name);
  if (found == topics.end()) return std::nullopt;
  return static_cast<TopicId>(found - topics.begin());
}

}  // namespace weir::runtime
