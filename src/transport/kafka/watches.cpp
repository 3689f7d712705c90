#include "transport/kafka/watches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/changes.hpp"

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
  check_counts(*counts);
}

void TopicWatch::check_counts(const PartitionCounts& counts) const {
  const runtime::Topology& topology = job_.pipeline.topology();
  // Topics only grow, so a lower number comes from a broker that is behind.
  const auto growth = [&](runtime::TopicId id) -> std::optional<Resized> {
    const PlacedTopic& topic = job_.layout.topics[id];
    const auto found = counts.find(topic.name);
    const auto was = static_cast<int>(topic.partitions.size());
    if (!topic.is_real() || found == counts.end() || found->second <= was) return std::nullopt;
    return Resized{.topic = topic.name, .was = was, .is = found->second};
  };
  for (runtime::TopicId id = 0; id < topology.topics.size(); ++id) {
    const std::optional<Resized> grown = growth(id);
    if (!grown) continue;
    for (const runtime::StatefulQuery& query : topology.stateful_queries) {
      if (std::ranges::contains(query.sources, id) || std::ranges::contains(query.internal_topics, id))
        throw resized(job_.options, query.name, *grown);
    }
    if (topology.topics[id].is_global) {
      throw RunError(fmt::format("the partition count of topic {} has changed from {} to {}",
                                 quote(grown->topic), grown->was, grown->is),
                     "start weir again, so that its GLOBAL table has all the partitions");
    }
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

Purger::Purger(const Job& job) : job_(job) {
  for (const runtime::Topic& topic : job.pipeline.topology().topics) {
    if (topic.role == runtime::Topic::Role::repartition) topics_.insert(topic.name);
  }
  for (const PlacedTopic& topic : job.layout.topics) {
    if (!topic.is_real()) topics_.erase(topic.name);
  }
}

void Purger::purge_if_due() {
  if (due_.passed()) purge();
}

void Purger::purge() {
  if (topics_.empty()) return;
  Offsets read = job_.cluster.offsets_of(job_.options.group).value_or(Offsets());
  std::erase_if(read, [&](const auto& entry) { return !topics_.contains(entry.first.topic); });
  for (const std::string& topic : topics_)
    read.try_emplace({topic, 0});  // it deletes nothing, but tries the right
  const Attempt<void> deleted = job_.cluster.delete_records(read);
  due_ = Deadline(timing::purge);
  if (deleted) has_warned_ = false;
  if (deleted || !deleted.error().is_permanent() || std::exchange(has_warned_, true)) return;
  log::warn(fmt::format("cannot delete what was read from the repartition topics, so they will grow: {}",
                        deleted.error().text));
}

}  // namespace weir::kafka
