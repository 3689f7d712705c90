#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/topology.hpp"
#include "runtime/wiring.hpp"
#include "transport/kafka/cluster.hpp"

namespace weir::kafka {

/// What a topic is to the cluster.
struct PlacedTopic {
  std::string name;
  /// None for what only stands for rows from a file or the script, or for a repartition topic not in use.
  Partitions partitions;
  bool is_consumed = false;
  bool is_written = false;
  /// A Loader feeds its task. It is consumed too only if the script writes to it.
  bool is_loaded = false;
  /// The one consumed input of its stage that the group assigns, the same in every process. Whoever has one
  /// of its partitions reads that of the stage's other inputs too.
  bool is_lead = false;
  /// For a changelog: the topic's UUID, which differs if it is deleted and made again.
  std::string log_id;
  /// For a changelog: how long it keeps a deletion.
  std::int64_t tombstone_millis = 0;
  /// The age, by their own timestamps, at which it deletes records.
  std::optional<std::int64_t> retention_millis;
  /// How a topic like it is created.
  NewTopic recipe;

  [[nodiscard]] bool is_real() const { return is_consumed || is_written; }
};

/// A script's topics as they are on the cluster.
struct Layout {
  /// By TopicId, and then the topic of the bookmarks, if anything is loaded.
  std::vector<PlacedTopic> topics;
  std::optional<runtime::TopicId> bookmarks;
  /// The name of the group's manifest, which need not exist.
  std::string manifest;
  /// A run with --close has already finished the group.
  bool is_finished = false;
  runtime::Wiring wiring;
  BatchLimits batch_limits;

  StartPolicy start_policy = StartPolicy::earliest;
  /// Where to begin without a committed offset, if not at the start. They are found before the script writes
  /// anything, so that no stage skips what an earlier one sends it.
  Offsets first_offsets;

  [[nodiscard]] Partitions consumed() const {
    Partitions all;
    for (const PlacedTopic& topic : topics) {
      if (topic.is_consumed) all.insert(all.end(), topic.partitions.begin(), topic.partitions.end());
    }
    return all;
  }

  /// What the group hands out.
  [[nodiscard]] Partitions leads() const {
    Partitions all;
    for (const PlacedTopic& topic : topics) {
      if (topic.is_lead) all.insert(all.end(), topic.partitions.begin(), topic.partitions.end());
    }
    return all;
  }
};

}  // namespace weir::kafka
