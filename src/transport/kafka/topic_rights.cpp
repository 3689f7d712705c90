#include "transport/kafka/topic_rights.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "transport/kafka/rights.hpp"

namespace weir::kafka {
namespace {

constexpr std::size_t most_topics_named = 10;

TopicRights needs_of(const Layout& layout, const Partitions& routed) {
  TopicRights needs;
  for (const Partition& partition : routed) needs[partition.topic].write = true;
  for (const PlacedTopic& topic : layout.topics) {
    if (topic.is_consumed) needs[topic.name].read = true;
    if (topic.is_written) needs[topic.name].write = true;
  }
  for (const runtime::Stage& stage : layout.wiring.placement.stages) {
    for (const runtime::TopicId changelog : stage.changelogs)
      needs[layout.topics[changelog].name].read = true;
  }
  if (layout.bookmarks) needs[layout.topics[*layout.bookmarks].name].read = true;
  return needs;
}

std::string_view describe(Rights rights) {
  if (rights.read && rights.write) return "Read and Write";
  return rights.read ? "Read" : "Write";
}

}  // namespace

void check_topic_rights(const Cluster& cluster, const Layout& layout, const Partitions& routed) {
  const TopicRights needs = needs_of(layout, routed);
  const auto names = std::views::keys(needs);
  const TopicRights granted = cluster.rights_on({names.begin(), names.end()}).value_or(TopicRights());
  std::vector<std::string> lacking;
  for (const auto& [topic, need] : needs) {
    const auto has = granted.find(topic);
    if (has == granted.end()) continue;
    const Rights lack{.read = need.read && !has->second.read, .write = need.write && !has->second.write};
    if (lack.read || lack.write) lacking.push_back(fmt::format(R"({} on topic "{}")", describe(lack), topic));
  }
  if (lacking.empty()) return;
  if (const std::size_t count = lacking.size(); count > most_topics_named) {
    lacking.resize(most_topics_named);
    lacking.push_back(fmt::format("and rights on {} more", count - most_topics_named));
  }
  throw Denied(access_denied(fmt::to_string(fmt::join(lacking, ", "))));
}

}  // namespace weir::kafka
