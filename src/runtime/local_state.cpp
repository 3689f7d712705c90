#include "runtime/local_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace weir::runtime {

bool has_state(const Topology& topology) {
  return !topology.stateful_queries.empty() || std::ranges::any_of(topology.topics, &Topic::is_global);
}

void LocalPartitions::note(TopicId topic, std::int32_t partition) {
  if (std::cmp_greater_equal(partition, limits::local_partitions)) {
    throw RunError(fmt::format(
        "a record of {} is in partition {}, which makes more partitions than the limit of {}",
        quote(pipeline_.topology().topics[topic].name), partition, with_commas(limits::local_partitions)));
  }
  topics_[topic].count = std::max(topics_[topic].count, partition + 1);
}

Placement LocalPartitions::place() const {
  const std::vector<Topic>& topics = pipeline_.topology().topics;
  const auto is_real = [&](TopicId id) { return !topics[id].is_internal() && !topics[id].is_literal(); };
  std::vector<Partitioning> counts = topics_;
  for (TopicId id = 0; id < topics.size(); ++id) {
    const auto first = std::ranges::find_if(topics[id].upstream, is_real);
    if (first != topics[id].upstream.end())
      counts[id].count = std::max(counts[id].count, counts[*first].count);
  }
  return pipeline_.place(counts);
}

LocalState::LocalState(const Pipeline& pipeline, std::optional<std::size_t> memory_bytes)
    : storage_(state::open_temporary(memory_bytes ? *memory_bytes : state::default_memory_bytes())) {
  if (std::ranges::any_of(pipeline.topology().topics, &Topic::is_global))
    global_tables_ = std::make_unique<GlobalTables>(pipeline, *storage_);
}

}  // namespace weir::runtime
