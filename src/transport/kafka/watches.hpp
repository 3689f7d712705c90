#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "transport/kafka/job.hpp"

// Troubles that no worker would notice. One thread calls check_if_due() often.

namespace weir::kafka {

/// Notices deleted topics, which librdkafka would wait for, and partitions that state does not fit. It also
/// reports outages.
class TopicWatch {
 public:
  explicit TopicWatch(Job& job);

  /// Throws RunError if a topic is gone, or has grown under a query that has state.
  void check_if_due();
  [[nodiscard]] bool is_in_reach() const { return !out_of_reach_; }

 private:
  void check_counts(const PartitionCounts& counts) const;

  Job& job_;
  std::vector<std::string> topics_;
  /// Routed topics can be many, so they take turns.
  std::string routed_;
  std::map<std::string, int> misses_;
  Deadline due_{timing::cluster_check};
  bool out_of_reach_ = false;
};

/// Notices partitions that nobody has, and asks for a rebalance.
///
/// A cooperative rebalance first takes partitions from a member, and gives them out only once that
/// member joins again. If it is killed in between and restarted under its name, the broker hands it
/// its share without a rebalance, and the second round never comes.
class GroupWatch {
 public:
  explicit GroupWatch(Job& job) : job_(job), inputs_(job.layout.leads()) {}

  void check_if_due();

 private:
  Job& job_;
  Partitions inputs_;
  int sightings_ = 0;
  Deadline due_{timing::cluster_check};
};

/// Deletes what the group has read from its repartition topics. Nothing depends on its success.
class Purger {
 public:
  explicit Purger(const Job& job);

  void purge_if_due();
  void purge();

 private:
  const Job& job_;
  std::set<std::string> topics_;
  Deadline due_{timing::cluster_check};  // so that a missing right is told soon
  bool has_warned_ = false;
};

}  // namespace weir::kafka
