#include "transport/kafka/member_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace weir::kafka {
namespace {

std::string hash_of(std::string_view text) {
  return fmt::format("{:08x}", rd_kafka_msg_partitioner_murmur2(nullptr, text.data(), text.size(), INT32_MAX,
                                                                nullptr, nullptr));
}

/// A dot and a hash of which topics follow which lead. Empty if none does.
std::string fingerprint_of_stages(const Layout& layout) {
  std::map<std::string, std::string> leads;
  for (const runtime::Stage& stage : layout.wiring.placement.stages) {
    std::string lead;
    for (const runtime::TopicId id : stage.inputs) {
      if (layout.topics[id].is_lead) lead = layout.topics[id].name;
    }
    for (const runtime::TopicId id : stage.inputs) {
      const PlacedTopic& topic = layout.topics[id];
      if (topic.is_consumed && !topic.is_lead) leads[topic.name] = lead;
    }
  }
  std::string text;
  for (const auto& [topic, lead] : leads) text += fmt::format("{}>{} ", topic, lead);
  return text.empty() ? "" : "." + hash_of(text);
}

std::string fingerprint_of_inputs(const Layout& layout) {
  std::map<std::string, std::size_t> inputs;
  for (const PlacedTopic& topic : layout.topics) {
    if (topic.is_consumed) inputs[topic.name] = topic.partitions.size();
  }
  std::string text;
  for (const auto& [topic, partitions] : inputs) text += fmt::format("{}/{} ", topic, partitions);
  return hash_of(text) + fingerprint_of_stages(layout);
}

}  // namespace

std::string member_name(std::string_view instance, const Layout& layout, int worker) {
  return fmt::format("{}-{}-{}", instance, fingerprint_of_inputs(layout), worker);
}

bool shares_stages(std::string_view member, const Layout& layout) {
  member = member.substr(0, member.rfind('-'));
  const std::string_view fingerprint = member.substr(member.rfind('-') + 1);
  return fingerprint.substr(std::min(fingerprint.find('.'), fingerprint.size())) ==
         fingerprint_of_stages(layout);
}

RunError joins_other_topics(std::string_view member, std::string_view group) {
  return RunError(
      fmt::format("member {} of group {} runs a script that joins other topics than this one does",
                  quote(member), quote(group)),
      "the two cannot run side by side: stop every process of the group before you start the changed script");
}

}  // namespace weir::kafka
