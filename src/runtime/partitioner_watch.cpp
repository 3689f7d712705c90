#include "runtime/partitioner_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"

namespace weir::runtime {

PartitionerWatch::PartitionerWatch(const Topology& topology, const Stage& stage, std::int32_t partition,
                                   std::int32_t partitions)
    : topology_(topology), partition_(partition), partitions_(partitions) {
  if (partitions == 1 || stage.inputs.size() == 1) return;
  for (const TopicId topic : stage.inputs) {
    if (!topology.topics[topic].is_written() && !topology.topics[topic].is_windowed) topics_[topic] = {};
  }
  if (topics_.size() > 1) unsettled_ = topics_.size();
}

void PartitionerWatch::note(TopicId topic, std::string_view key) {
  const auto is_trusted = [](const auto& entry) { return entry.second.fitting == keys_to_trust; };
  const auto has_stray = [](const auto& entry) { return entry.second.has_stray; };
  const auto found = topics_.find(topic);
  if (found == topics_.end() || is_trusted(*found) || has_stray(*found)) return;
  Evidence& evidence = found->second;
  const std::size_t hash = std::hash<std::string_view>()(key);
  if (std::exchange(evidence.last_hash, hash) == hash) return;
  evidence.has_stray = partition_of_key(key, partitions_) != partition_;
  if (!evidence.has_stray && ++evidence.fitting < keys_to_trust) return;

  --unsettled_;
  const auto trusted = std::ranges::find_if(topics_, is_trusted);
  const auto strayed = std::ranges::find_if(topics_, has_stray);
  if (trusted == topics_.end() || strayed == topics_.end()) return;
  unsettled_ = 0;
  log::warn(fmt::format(
      "partition {} of {} has the keys that Java's partitioner puts there, and that of {} has others, so a "
      "join "
      "of the two misses matches; write both with one partitioner (murmur2_random in librdkafka), or join "
      "ON AS_VALUE(a.key) = b.key to have weir repartition them",
      partition_, quote(topology_.topics[trusted->first].name),
      quote(topology_.topics[strayed->first].name)));
}

}  // namespace weir::runtime
