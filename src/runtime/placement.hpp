#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/topology.hpp"

namespace weir::runtime {

/// An index into Placement::stages.
using StageId = std::uint32_t;

/// How an external topic that is read is divided.
struct Partitioning {
  std::int32_t count = 1;
  /// Its rows come from a file, through the task of partition 0, which can have no state. They are
  /// repartitioned, over at least `count` partitions, before they meet any.
  bool is_loaded = false;
};

/// Topics that are read together: one task takes the same partition of each.
struct Stage {
  /// In the order of the topology. They have the same number of partitions.
  std::vector<TopicId> inputs;
  /// The inputs that the stage's own output may reach. To wait for their records might be to wait for ever.
  std::vector<TopicId> fed_back;
  std::vector<TopicId> changelogs;
  /// It has state, or sends watermarks. If not, its tasks need only process() and reject(), and any number of
  /// them may share a partition.
  bool keeps_time = false;
};

/// How a script runs on topics with given numbers of partitions. A repartition topic is used only where rows
/// must change their partition, so with one partition everywhere there is none.
struct Placement {
  std::vector<Stage> stages;
  /// By TopicId, for topics that are read or internal. 0 for a repartition topic that is not used.
  std::vector<std::int32_t> partitions;
  /// By TopicId. Absent for a topic that no task reads.
  std::vector<std::optional<StageId>> stage_of;
  /// By TopicId, for a repartition topic that is used: how many tasks send to it, counted for each way in.
  std::vector<std::vector<std::int32_t>> senders;
};

/// Where Kafka's Java producer puts a key.
std::int32_t partition_of_key(std::string_view key, std::int32_t partitions);

}  // namespace weir::runtime
