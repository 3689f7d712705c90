#include "transport/kafka/watches.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace weir::kafka {
namespace {

/// One look proves nothing: a broker may be behind the others, or a rebalance between its rounds.
constexpr int looks_to_be_sure = 3;

}  // namespace

TopicWatch::TopicWatch(Job& job) : job_(job) {
  for (const PlacedTopic& topic : job.layout.topics) {
    if (topic.is_real()) topics_.push_back(topic.name);
  }
}

void TopicWatch::check_if_due() {
  if (!due_.passed()) return;
  if (misses_[routed_] == 0) routed_ = job_.routed.next_after(routed_).value_or("");
  std::vector<std::string> topics = topics_;
  if (!routed_.empty()) topics.push_back(routed_);
  const Attempt<PartitionCounts> counts = job_.cluster.partition_counts(topics);
  due_ = Deadline(timing::cluster_check);
  if (!counts) {
    Failure failure = counts.error();
    const std::string trouble = job_.diagnostics.connection_trouble();
    if (!failure.is_permanent() && !trouble.empty()) failure.text = trouble;
    job_.diagnostics.tolerate("reach Kafka", failure);
    out_of_reach_ = true;
    return;
  }
  if (std::exchange(out_of_reach_, false)) log::info("Kafka answers again");
  for (const std::string& topic : topics) {
    int& misses = misses_[topic];
    misses = counts->contains(topic) ? 0 : misses + 1;
    if (misses == looks_to_be_sure) throw RunError(fmt::format("topic {} was deleted", quote(topic)));
  }
}

void GroupWatch::check_if_due() {
  if (inputs_.empty() || !due_.passed()) return;
  // Whatever keeps this from working also stops the workers, who report it.
  const Partitions unassigned = job_.cluster.unassigned(job_.options.group, inputs_).value_or(Partitions());
  due_ = Deadline(timing::cluster_check);
  sightings_ = unassigned.empty() ? 0 : sightings_ + 1;
  if (sightings_ < looks_to_be_sure) return;
  sightings_ = 0;
  job_.diagnostics.warn("unassigned", fmt::format("no member of the group has {}; asking for a rebalance",
                                                  describe(unassigned.front())));
  job_.wants_rebalance = true;
}

}  // namespace weir::kafka
