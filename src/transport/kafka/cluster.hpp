#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "transport/kafka/client.hpp"

namespace weir::kafka {

struct NewTopic {
  std::string name;
  int partitions = 1;
  std::optional<int> replicas;
  Properties config;
  /// More of it, which the topic can do without. `config` wins.
  Properties wishes;
};

/// A place in a partition's log.
enum class Mark : std::uint8_t {
  start,
  /// Where the first open transaction begins, or else the end.
  stable_end,
  /// The high watermark.
  end,
};

/// By topic.
using PartitionCounts = std::map<std::string, int>;

struct Rights {
  bool read = false;
  bool write = false;
};
using TopicRights = std::map<std::string, Rights>;

/// Questions to the cluster about topics and the group's offsets. Each is one try, which ends within
/// seconds. Safe to use from any thread.
class Cluster {
 public:
  Cluster(const Settings& settings, Diagnostics& diagnostics)
      : client_(RD_KAFKA_CONSUMER, settings.for_cluster(), diagnostics) {}

  /// Succeeds if any broker answers.
  [[nodiscard]] Attempt<void> ping(Millis timeout) const;
  [[nodiscard]] Attempt<std::vector<std::string>> topic_names() const;
  /// Leaves out the topics that do not exist.
  [[nodiscard]] Attempt<PartitionCounts> partition_counts(const std::vector<std::string>& topics) const;
  [[nodiscard]] Attempt<Properties> config_of(const std::string& topic) const;
  [[nodiscard]] Attempt<void> create(const NewTopic& topic) const;
  /// The topic's UUID. Empty on brokers that have none.
  [[nodiscard]] Attempt<std::string> id_of(const std::string& topic) const;
  /// Leaves out the topics that do not exist, and those of which the brokers do not tell.
  [[nodiscard]] Attempt<TopicRights> rights_on(const std::vector<std::string>& topics) const;
  /// Succeeds also if there is no such topic.
  [[nodiscard]] Attempt<void> delete_topic(const std::string& topic) const;
  [[nodiscard]] Attempt<void> delete_records(const Offsets& before) const;

  [[nodiscard]] Attempt<Offsets> offsets_at(Mark mark, const Partitions& partitions) const;
  /// Those of the first committed records with this timestamp or a later one, where there are any.
  [[nodiscard]] Attempt<Offsets> offsets_since(std::int64_t millis, const Partitions& partitions) const;
  /// Waits for transactions that hold offsets to end. Leaves out the partitions that have none.
  [[nodiscard]] Attempt<Offsets> committed(const Partitions& partitions) const;

  /// Those of `partitions` that no member has. None while the group is rebalancing or empty.
  [[nodiscard]] Attempt<Partitions> unassigned(const std::string& group, Partitions partitions) const;
  /// The group.instance.id of each member, or the broker's id for one that has none.
  [[nodiscard]] Attempt<std::vector<std::string>> members(const std::string& group) const;
  /// All that the group has committed. Unlike committed() it does not wait for open transactions.
  [[nodiscard]] Attempt<Offsets> offsets_of(const std::string& group) const;
  /// The group has no members. Both succeed also if there is nothing to delete.
  [[nodiscard]] Attempt<void> delete_offsets(const std::string& group, const Partitions& partitions) const;
  [[nodiscard]] Attempt<void> delete_group(const std::string& group) const;

  /// Empties the client's queue of error events. To be called now and then.
  void serve_events() const { rd_kafka_poll(client_.get(), 0); }

 private:
  Client client_;
};

}  // namespace weir::kafka
