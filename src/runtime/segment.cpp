#include "runtime/segment.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace weir::runtime {

std::vector<TopicId> Segment::inputs(const Numbering& numbering) const {
  std::vector<TopicId> topics;
  topics.reserve(entries.size() + ports.size());
  for (const Entry& entry : entries) topics.push_back(entry.topic);
  for (const Port& port : ports) topics.push_back(numbering.queries[query].repartitions.at(port));
  return topics;
}

std::vector<Segment> segments_of(const Blueprint& blueprint, std::size_t query,
                                 std::span<const std::int32_t> partitions) {
  const plan::Query& planned = blueprint.plan.queries[query];
  const Numbering::OfQuery& numbers = blueprint.numbering.queries[query];
  // Nodes are numbered first, and then entries.
  Unions parts(planned.nodes.size() + numbers.steps.size());
  const auto follow = [&](std::size_t from, const plan::Path& path) {
    if (path.to && partitions[numbers.repartitions.at(*path.to)] == 0) parts.unite(from, path.to->node);
  };
  for (std::size_t node = 0; node < planned.nodes.size(); ++node) follow(node, planned.nodes[node].out);
  std::size_t number = planned.nodes.size();
  for (const auto& [entry, step] : numbers.steps) {
    for (const plan::Path& path : planned.reads[entry.read].paths) follow(number, path);
    ++number;
  }

  std::map<std::size_t, Segment> by_root;
  for (number = 0; number < planned.nodes.size(); ++number)
    by_root[parts.find(number)].nodes.push_back(number);
  for (const auto& [entry, step] : numbers.steps) by_root[parts.find(number++)].entries.push_back(entry);
  for (const auto& [port, topic] : numbers.repartitions) {
    if (partitions[topic] > 0) by_root[parts.find(port.node)].ports.push_back(port);
  }
  std::vector<Segment> segments;
  segments.reserve(by_root.size());
  for (auto& [root, segment] : by_root) {
    segment.query = query;
    segments.push_back(std::move(segment));
  }
  return segments;
}

std::vector<Way> ways_into(const Blueprint& blueprint, std::size_t query, Port port) {
  const plan::Query& planned = blueprint.plan.queries[query];
  std::vector<Way> ways;
  for (std::size_t read = 0; read < planned.reads.size(); ++read) {
    if (!std::ranges::contains(planned.reads[read].paths, std::optional(port), &plan::Path::to)) continue;
    for (const plan::TopicSettings& topic : blueprint.plan.streams[planned.reads[read].stream].topics)
      ways.emplace_back(Entry{.read = read, .topic = blueprint.topology.find_topic(topic.name).value()});
  }
  for (std::size_t node = 0; node < planned.nodes.size(); ++node) {
    if (planned.nodes[node].out.to == port) ways.emplace_back(node);
  }
  return ways;
}

Unions::Unions(std::size_t count) : parents_(count) { std::ranges::iota(parents_, 0); }

void Unions::unite(std::size_t a, std::size_t b) {
  const std::size_t first = find(a);
  const std::size_t second = find(b);
  parents_[std::max(first, second)] = std::min(first, second);
}

std::size_t Unions::find(std::size_t member) {
  while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
  return member;
}

}  // namespace weir::runtime
