#include "transport/kafka/routed_topics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "transport/kafka/rights.hpp"
#include "transport/kafka/topic_config.hpp"

namespace weir::kafka {
namespace {

/// Whether the cluster might take a topic of another name.
bool is_about_the_name(const Failure& failure) {
  return failure.code == RD_KAFKA_RESP_ERR_POLICY_VIOLATION ||
         failure.code == RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION;
}

}  // namespace

RoutedTopics::Opened RoutedTopics::open(runtime::TopicId sink, std::string_view name) {
  if (std::optional<Opened> known = recall(name)) return *std::move(known);
  const std::scoped_lock opening(opening_);
  if (std::optional<Opened> known = recall(name)) return *std::move(known);

  NewTopic topic = layout_.topics[sink].recipe;
  topic.name = name;
  Attempt<Route> route = prepare(topic);
  while (!route && !is_about_the_name(route.error())) {
    diagnostics_.tolerate(fmt::format("route to topic {}", quote(name)), route.error());
    admin_.pause();
    route = prepare(topic);
  }

  const std::scoped_lock lock(mutex_);
  if (!route) {
    if (refusals_.size() == limits::routed_topics) refusals_.clear();
    return std::unexpected(refusals_[topic.name] = "Kafka refuses it: " + printable(route.error().text));
  }
  batch_limits_ = {.smallest = std::min(batch_limits_.smallest, route->batch_bytes),
                   .largest = std::max(batch_limits_.largest, route->batch_bytes)};
  routes_[topic.name] = *route;
  return route->rules;
}

std::optional<RoutedTopics::Opened> RoutedTopics::recall(std::string_view name) const {
  const auto refused = [](std::string why) {
    return std::optional<Opened>(std::in_place, std::unexpect, std::move(why));
  };
  if (layout_.bookmarks && name == layout_.topics[*layout_.bookmarks].name)
    return refused("weir keeps track of loaded rows in that topic");
  if (name == layout_.manifest) return refused("weir keeps track of the group's queries in that topic");
  const std::scoped_lock lock(mutex_);
  if (const auto found = routes_.find(name); found != routes_.end()) return Opened(found->second.rules);
  if (const auto found = refusals_.find(name); found != refusals_.end()) return refused(found->second);
  if (routes_.size() < limits::routed_topics) return std::nullopt;
  return refused(
      fmt::format("the run has reached the limit of {} routed topics", with_commas(limits::routed_topics)));
}

Attempt<RoutedTopics::Route> RoutedTopics::prepare(NewTopic topic) const {
  const std::string name = topic.name;
  const Attempt<PartitionCounts> counts = admin_.partition_counts({name});
  if (!counts) return std::unexpected(on_topic(counts.error(), "Write", name));
  const Attempt<int> count =
      counts->empty() ? admin_.create(std::move(topic)) : Attempt<int>(counts->at(name));
  if (!count) return std::unexpected(count.error());
  const Attempt<Properties> config = admin_.config_of(name, /*is_written=*/true);
  if (!config) return std::unexpected(config.error());
  return Route{.partitions = *count, .rules = rules_of(*config), .batch_bytes = max_batch_bytes(*config)};
}

int RoutedTopics::partition_count(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  return routes_.at(std::string(name)).partitions;
}

Partitions RoutedTopics::partitions() const {
  const std::scoped_lock lock(mutex_);
  Partitions all;
  for (const auto& [name, route] : routes_) {
    const Partitions more = partitions_of(name, route.partitions);
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

std::optional<std::string> RoutedTopics::next_after(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  if (routes_.empty()) return std::nullopt;
  const auto next = routes_.upper_bound(name);
  return (next == routes_.end() ? routes_.begin() : next)->first;
}

BatchLimits RoutedTopics::batch_limits() const {
  const std::scoped_lock lock(mutex_);
  return batch_limits_;
}

}  // namespace weir::kafka
