#include "runtime/internal_topics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "plan/layout.hpp"
#include "plan/signature.hpp"
#include "runtime/placement.hpp"

namespace weir::runtime {
namespace {

/// What Kafka would not take in a name is replaced, and a hash then keeps such names apart.
std::string legal_stem(const std::string& stem, std::string_view suffix) {
  constexpr std::size_t hash_and_dashes = 10;
  const std::size_t longest =
      max_topic_name_length - std::max<std::size_t>(48, suffix.size() + hash_and_dashes);
  std::string legal = stem.substr(0, longest);
  std::ranges::replace_if(legal, std::not_fn(is_topic_character), '_');
  return legal == stem ? legal : fmt::format("{}-{:08x}", legal, partition_of_key(stem, INT32_MAX));
}

std::size_t count_entries(const plan::Query& query, const plan::Plan& plan) {
  std::size_t count = 0;
  for (const plan::Query::Read& read : query.reads) count += plan.streams[read.stream].topics.size();
  return count;
}

}  // namespace

void InternalTopics::note_input(const plan::Intake& intake, TopicId topic) {
  for (const plan::Intake::Reader& reader : intake.readers) {
    for (const plan::Intake::Use& use : reader.uses) {
      const plan::Query& query = plan_.queries[use.query];
      if (query.nodes.empty()) continue;
      std::vector<Entry>& entries = entries_[use.query];
      entries.push_back({.read = use.read, .topic = topic});
      if (entries.size() == count_entries(query, plan_)) add_query(use.query, entries);
    }
  }
}

TopicId InternalTopics::add_topic(const std::string& query, const std::string& suffix, Topic::Role role) {
  const auto id = static_cast<TopicId>(topology_.topics.size());
  topology_.topics.push_back(
      {.name = fmt::format("{}-{}", legal_stem(plan_.group + '-' + query, suffix), suffix),
       .role = role,
       .is_read = role == Topic::Role::repartition});
  topology_.stateful_queries.back().internal_topics.push_back(id);
  return id;
}

void InternalTopics::add_query(std::size_t position, const std::vector<Entry>& entries) {
  const plan::Query& query = plan_.queries[position];
  Numbering::OfQuery& numbers = numbering_.queries[position];
  // Only bare SELECTs can share a name.
  const int count = ++names_[query.name];
  const std::string name = count == 1 ? query.name : fmt::format("{}-{}", query.name, count);
  topology_.stateful_queries.push_back({.name = name, .signature = plan::signature_of(query, plan_)});

  for (std::size_t node = 0; node < query.nodes.size(); ++node) {
    const plan::Query::PlacedNode& placed = query.nodes[node];
    const std::vector<plan::Input>& inputs = placed.node->inputs;
    for (std::size_t side = 0; side < inputs.size(); ++side) {
      constexpr std::array sides = {"-left", "-right"};
      const TopicId id =
          add_topic(name, fmt::format("{}{}-repartition", placed.name, inputs.size() > 1 ? sides[side] : ""),
                    Topic::Role::repartition);
      topology_.topics[id].is_table = !plan::has_events(inputs[side]);
      numbers.repartitions[{.node = node, .side = side}] = id;
      numbering_.owners[id] = position;
    }
    numbers.changelogs.push_back(add_topic(name, placed.name + "-changelog", Topic::Role::changelog));
  }

  for (const Entry& entry : entries) {
    std::vector<TopicId>& sources = topology_.stateful_queries.back().sources;
    if (!std::ranges::contains(sources, entry.topic)) sources.push_back(entry.topic);
    for (const plan::Path& path : query.reads[entry.read].paths) add_upstream(position, path, entry.topic);
  }
  for (const auto& [port, topic] : numbers.repartitions)
    add_upstream(position, query.nodes[port.node].out, topic);
}

void InternalTopics::add_upstream(std::size_t position, const plan::Path& path, TopicId topic) {
  const plan::Query& query = plan_.queries[position];
  for (std::optional<Port> port = path.to; port; port = query.nodes[port->node].out.to) {
    Topic& fed = topology_.topics[numbering_.queries[position].repartitions.at(*port)];
    if (!std::ranges::contains(fed.upstream, topic)) fed.upstream.push_back(topic);
    fed.loads_first = fed.loads_first || (fed.is_table && topology_.topics[topic].loads_first);
  }
}

void InternalTopics::require_own_names() const {
  std::set<std::string_view> names;
  for (const Topic& topic : topology_.topics) {
    if (names.insert(topic.name).second) continue;
    throw UsageError(fmt::format("the topic {} is one of weir's own", quote(topic.name)),
                     "a script can neither read nor write those");
  }
}

}  // namespace weir::runtime
