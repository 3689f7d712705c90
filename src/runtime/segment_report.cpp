// How a SegmentRun says where it stands.

#include <algorithm>

#include "runtime/segment_run.hpp"
#include "runtime/vitals.hpp"

namespace weir::runtime {

void SegmentRun::report(Vitals& vitals) const {
  if (nodes_.empty()) return;
  Vitals::Query query{.step = numbers_.timed_step,
                      .place = {.topic = leading_input(), .partition = task_.partition}};
  for (const auto& [position, node] : nodes_) {
    state::Shard& shard = *task_.shards.at(numbers_.changelogs[position]);
    if (!node.code->closes() || shard.usage().timed == 0) continue;
    query.waiting += shard.usage().timed;
    query.next_due = std::min(query.next_due.value_or(state::never), shard.next_due());
  }
  if (query.next_due && !is_usable(*query.next_due)) query.next_due.reset();
  if (is_timed_ && is_usable(watermark_.value())) query.watermark = watermark_.value();
  if (const std::optional<Watermark::Holder> holder = is_timed_ ? watermark_.holder() : std::nullopt) {
    const Port port = feeds_[holder->feed].into;
    const std::vector<std::int32_t>& counts =
        task_.outlet.wiring.placement.senders[numbers_.repartitions.at(port)];
    auto partition = static_cast<std::int32_t>(holder->sender);
    std::size_t way = 0;
    for (; partition >= counts[way]; ++way) partition -= counts[way];
    query.held_by = Vitals::Place{.topic = topic_behind(ways_into(task_.blueprint, position_, port)[way]),
                                  .partition = partition};
  }
  vitals.queries.push_back(query);
}

TopicId SegmentRun::leading_input() const {
  for (const auto& [entry, door] : doors_) {
    if (door.moves_time) return entry.topic;
  }
  for (const Feed& feed : feeds_) {
    if (feed.moves_time) return numbers_.repartitions.at(feed.into);
  }
  return inputs_.front();
}

TopicId SegmentRun::topic_behind(Way way) const {
  while (const auto* node = std::get_if<std::size_t>(&way)) {
    const Port port{.node = *node, .side = 0};
    const TopicId topic = numbers_.repartitions.at(port);
    if (task_.outlet.wiring.placement.partitions[topic] > 0) return topic;
    way = ways_into(task_.blueprint, position_, port).front();
  }
  return std::get<Entry>(way).topic;
}

}  // namespace weir::runtime
