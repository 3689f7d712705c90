#include "runtime/placer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "runtime/segment.hpp"

namespace weir::runtime {
namespace {

/// How rows are spread over partitions. Two sets of rows with the same spread have equal keys side by side.
struct Spread {
  std::int32_t count = 1;
  /// What decided a key's partition. Empty if the rows' key did not.
  std::string scheme;
  bool is_loaded = false;

  bool operator==(const Spread&) const = default;
};

constexpr std::string_view own_scheme = "repartitioned";

/// Equal keys have equal partitions only if they had equal bytes and the same partitioner. weir's is Java's,
/// but librdkafka's default is another, so a topic that others write is not trusted to match one of weir's.
std::string scheme_of(const plan::Stream& stream, const Topic& topic) {
  const formats::Layout& key = stream.key;
  std::string scheme =
      fmt::format("{} {} {} {} {} {}", topic.is_sink, name_of(key.format), key.wrapped, key.delimiter,
                  std::to_underlying(key.thrift_protocol), std::to_underlying(key.protobuf_nulls));
  for (const Field& column : key.columns)
    scheme += fmt::format(" {} {}", key.wrapped ? column.written_name() : "", column.type.to_string());
  // Each topic has its own schema, and the bytes have its id.
  if (traits_of(key.format).is_framed || key.schema) scheme += ' ' + topic.name;
  return scheme;
}

class Placer {
 public:
  Placer(const Blueprint& blueprint, std::span<const Partitioning> topics)
      : blueprint_(blueprint), topics_(topics), together_(topics.size()) {
    placement_.partitions.resize(topics.size());
    placement_.stage_of.resize(topics.size());
    placement_.senders.resize(topics.size());
    for (const auto& [topic, intake] : blueprint.numbering.intakes)
      placement_.partitions[topic] = topics[topic].count;
    for (std::size_t query = 0; query < blueprint.plan.queries.size(); ++query) {
      if (!blueprint.plan.queries[query].nodes.empty()) place_query(query);
    }
    make_stages();
    find_feedback();
  }

  [[nodiscard]] Placement take() && { return std::move(placement_); }

 private:
  void place_query(std::size_t query) {
    const plan::Query& planned = blueprint_.plan.queries[query];
    node_spreads_.clear();
    for (std::size_t node = 0; node < planned.nodes.size(); ++node) {
      node_spreads_.push_back(place_node(query, node));
      placement_.partitions[blueprint_.numbering.queries[query].changelogs[node]] =
          node_spreads_.back().count;
    }
    for (Segment& segment : segments_of(blueprint_, query, placement_.partitions)) {
      const std::vector<TopicId> inputs = segment.inputs(blueprint_.numbering);
      for (const TopicId input : inputs) together_.unite(input, inputs.front());
      segments_.push_back(std::move(segment));
    }
  }

  [[nodiscard]] Spread spread_of(const Way& way, const plan::Query& query, Port port) const {
    if (const auto* node = std::get_if<std::size_t>(&way)) {
      Spread spread = node_spreads_[*node];
      if (query.nodes[*node].out.moves_key) spread.scheme.clear();
      return spread;
    }
    const auto& entry = std::get<Entry>(way);
    const plan::Query::Read& read = query.reads[entry.read];
    Spread spread{.count = topics_[entry.topic].count, .is_loaded = topics_[entry.topic].is_loaded};
    const auto moves_key = [&](const plan::Path& path) { return path.to == port && path.moves_key; };
    if (!spread.is_loaded && std::ranges::none_of(read.paths, moves_key))
      spread.scheme =
          scheme_of(blueprint_.plan.streams[read.stream], blueprint_.topology.topics[entry.topic]);
    return spread;
  }

  /// If any rows must move, all do that a repartition has not already put in place.
  Spread place_node(std::size_t query, std::size_t node) {
    const plan::Query& planned = blueprint_.plan.queries[query];
    std::map<Port, std::vector<Spread>> by_port;
    std::vector<Spread> all;
    for (std::size_t side = 0; side < planned.nodes[node].node->inputs.size(); ++side) {
      const Port port{.node = node, .side = side};
      for (const Way& way : ways_into(blueprint_, query, port))
        by_port[port].push_back(all.emplace_back(spread_of(way, planned, port)));
    }
    const auto is_like_first = [&](const Spread& spread) { return spread == all.front(); };
    if (!all.front().scheme.empty() && std::ranges::all_of(all, is_like_first)) return all.front();

    const Spread result{.count = std::ranges::max(all, {}, &Spread::count).count,
                        .scheme = std::string(own_scheme)};
    const auto is_in_place = [&](const Spread& spread) {
      return result.count == 1 ? !spread.is_loaded : spread == result;
    };
    for (const auto& [port, spreads] : by_port) {
      if (!std::ranges::all_of(spreads, is_in_place))
        use_repartition(blueprint_.numbering.queries[query].repartitions.at(port), spreads, result.count);
    }
    return result;
  }

  void use_repartition(TopicId topic, std::span<const Spread> ways, std::int32_t count) {
    placement_.partitions[topic] = count;
    std::int64_t links = 0;
    for (const Spread& way : ways) {
      links += std::int64_t{count} * placement_.senders[topic].emplace_back(way.is_loaded ? 1 : way.count);
      if (links <= max_repartition_links) continue;
      throw RunError(
          fmt::format("{} would link more pairs of partitions than the limit of {}",
                      quote(blueprint_.topology.topics[topic].name), with_commas(max_repartition_links)),
          "use topics with fewer partitions, or key them as the query needs");
    }
  }

  void make_stages() {
    for (TopicId id = 0; id < topics_.size(); ++id) {
      const Topic& topic = blueprint_.topology.topics[id];
      if (!topic.is_read || (topic.is_internal() && placement_.partitions[id] == 0)) continue;
      std::optional<StageId>& stage = placement_.stage_of[together_.find(id)];
      if (!stage) {
        stage = static_cast<StageId>(placement_.stages.size());
        placement_.stages.emplace_back();
      }
      placement_.stage_of[id] = stage;
      placement_.stages[*stage].inputs.push_back(id);
    }
    for (const Segment& segment : segments_) {
      Stage& stage = placement_.stages[*placement_.stage_of[segment.inputs(blueprint_.numbering).front()]];
      stage.keeps_time = true;
      for (const std::size_t node : segment.nodes)
        stage.changelogs.push_back(blueprint_.numbering.queries[segment.query].changelogs[node]);
    }
  }

  /// Whether records of the topic may have to wait for the stage, through any others.
  [[nodiscard]] bool depends_on(TopicId topic, StageId stage) const {
    std::vector<bool> seen(placement_.stages.size());
    for (std::vector<TopicId> open = {topic}; !open.empty();) {
      const TopicId fed = open.back();
      open.pop_back();
      for (const TopicId upstream : blueprint_.topology.topics[fed].upstream) {
        const std::optional<StageId> writer = placement_.stage_of[upstream];
        if (!writer || seen[*writer]) continue;
        seen[*writer] = true;
        std::ranges::copy(placement_.stages[*writer].inputs, std::back_inserter(open));
      }
    }
    return seen[stage];
  }

  void find_feedback() {
    for (StageId id = 0; id < placement_.stages.size(); ++id) {
      Stage& stage = placement_.stages[id];
      if (stage.inputs.size() == 1) continue;
      std::ranges::copy_if(stage.inputs, std::back_inserter(stage.fed_back),
                           [&](TopicId input) { return depends_on(input, id); });
    }
  }

  const Blueprint& blueprint_;
  std::span<const Partitioning> topics_;
  Placement placement_;
  Unions together_;
  std::vector<Segment> segments_;     // of queries that have nodes
  std::vector<Spread> node_spreads_;  // of the query in hand
};

}  // namespace

Placement place_stages(const Blueprint& blueprint, std::span<const Partitioning> topics) {
  return Placer(blueprint, topics).take();
}

}  // namespace weir::runtime
