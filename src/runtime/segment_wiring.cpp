// How a SegmentRun is put together. segment_run.cpp has what it then does.

#include <algorithm>
#include <functional>
#include <ranges>

#include "base/limits.hpp"
#include "plan/layout.hpp"
#include "runtime/segment_run.hpp"

namespace weir::runtime {
namespace {

using operators::Operator;
using operators::Stateful;

/// Another way into an operator than its push().
template <auto Take>
class Inlet final : public Operator {
 public:
  explicit Inlet(Stateful& owner) : owner_(owner) {}
  Verdict push(const Row& row, operators::Context& context) override { return (owner_.*Take)(row, context); }

 private:
  Stateful& owner_;
};

std::size_t max_entry_bytes(const TopicRules& changelog) {
  constexpr std::size_t overhead = state::Shard::change_overhead_bytes;
  return std::max(changelog.max_record_bytes.value_or(2 * limits::record_bytes), overhead) - overhead;
}

std::size_t total(std::span<const std::int32_t> counts) {
  return std::ranges::fold_left(counts, std::size_t{0}, std::plus());
}

}  // namespace

SegmentRun::SegmentRun(TaskParts& task, const Segment& segment)
    : task_(task),
      position_(segment.query),
      query_(task.blueprint.plan.queries[segment.query]),
      numbers_(task.blueprint.numbering.queries[segment.query]),
      is_timed_(plan::is_timed(query_)),
      context_(task.scratch, query_.rejects_failures),
      chains_(task.outlet.wiring.global_tables, &task.outlet),
      inputs_(segment.inputs(task.blueprint.numbering)) {
  add_nodes(segment);
  add_inputs(segment);
  if (nodes_.empty()) {
    passes_quiet_time_ = false;
    return;
  }
  repartitioned_ = task.accounts.checkpoint(numbers_.repartitioned_step, query_.dead_letters);
  timed_ = task.accounts.checkpoint(numbers_.timed_step, query_.dead_letters);
  if (const Bytes stored = home_of_watermark().get(operators::watermark_key)) {
    written_watermark_ = *stored;
    watermark_.read(*stored);
    is_behind_ = true;
  }
}

void SegmentRun::add_nodes(const Segment& segment) {
  for (const std::size_t position : std::views::reverse(segment.nodes)) {
    const plan::Query::PlacedNode& placed = query_.nodes[position];
    const plan::Node& node = *placed.node;
    const TopicId changelog = numbers_.changelogs[position];
    Operator& next = make_path(placed.out, position);
    operators::Stateful& code = chains_.own(operators::make_stateful(
        node.spec, {.left = node.inputs.front().shape,
                    .right = node.inputs.back().shape,
                    .output = node.output,
                    .shard = *task_.shards.at(changelog),
                    .max_entry_bytes = max_entry_bytes(task_.outlet.wiring.topics[changelog].rules),
                    .next = next,
                    .feeds_state = placed.out.to.has_value()}));
    nodes_[position] = {.planned = &placed,
                        .code = &code,
                        .next = &next,
                        .right = &chains_.own(std::make_unique<Inlet<&Stateful::push_right>>(code)),
                        .in_order = &chains_.own(std::make_unique<Inlet<&Stateful::take_in_order>>(code))};
  }
  for (auto& [position, node] : nodes_) {
    node_order_.push_back(&node);
    const std::optional<Port> to = node.planned->out.to;
    if (!to) continue;
    const auto sending = senders_.find({*to, position});
    node.time_of_next = sending != senders_.end() ? &sending->second.time : &nodes_.at(to->node).time;
  }
}

void SegmentRun::add_inputs(const Segment& segment) {
  const auto is_stream = [&](const Entry& entry) {
    return !task_.blueprint.plan.streams[query_.reads[entry.read].stream].table;
  };
  const auto input_of = [&](Port port) -> const plan::Input& {
    return query_.nodes[port.node].node->inputs[port.side];
  };
  // A table's rows may be far older or newer than a stream's, so they move time only where there is none.
  const bool has_stream =
      std::ranges::any_of(segment.entries, is_stream) ||
      std::ranges::any_of(segment.ports, [&](Port port) { return plan::has_events(input_of(port)); });

  for (const Entry& entry : segment.entries) {
    const plan::Query::Read& read = query_.reads[entry.read];
    Door door{.checkpoint = task_.accounts.checkpoint(numbers_.steps.at(entry), read.dead_letters),
              .moves_time = keeps_time() && (is_stream(entry) || !has_stream)};
    for (const plan::Path& path : read.paths) door.chains.push_back(&make_path(path, entry));
    doors_.emplace(entry, std::move(door));
  }
  for (const Port& port : segment.ports) {
    const operators::Shape& shape = input_of(port).shape;
    const bool has_events = plan::has_events(input_of(port));
    feeds_.push_back({.into = port,
                      .shape = &shape,
                      .port = &entrance(port),
                      .senders = total(task_.outlet.wiring.placement.senders[numbers_.repartitions.at(port)]),
                      .has_events = has_events,
                      .moves_time = has_events || !has_stream,
                      .columns = std::vector<Value>(shape.columns.size())});
    watermark_.add_feed(feeds_.back().senders, feeds_.back().moves_time);
    if (feeds_.back().moves_time && plan::has_state(input_of(port).branches)) passes_quiet_time_ = false;
  }
}

Operator& SegmentRun::make_path(const plan::Path& path, const Way& way) {
  return chains_.make(path.operations, make_end(path, way));
}

Operator& SegmentRun::make_end(const plan::Path& path, const Way& way) {
  if (path.to) {
    const bool is_repartitioned =
        task_.outlet.wiring.placement.partitions[numbers_.repartitions.at(*path.to)] > 0;
    return is_repartitioned ? make_sender(*path.to, way) : entrance(*path.to);
  }
  if (sink_ != nullptr) return *sink_;
  if (std::holds_alternative<plan::Nowhere>(query_.target)) return chains_.own(make_dead_end());
  const auto* entry = std::get_if<Entry>(&way);
  const StepId step = entry != nullptr ? numbers_.steps.at(*entry) : numbers_.steps.begin()->second;
  const auto* to_stream = std::get_if<plan::ToStream>(&query_.target);
  sink_ = &chains_.own(to_stream != nullptr
                           ? make_topic_sink(*to_stream, task_.outlet)
                           : make_console_sink(std::get<plan::ToConsole>(query_.target), step, task_.outlet));
  return *sink_;
}

Operator& SegmentRun::make_sender(Port port, const Way& way) {
  Sending& sending = senders_[{port, way}];
  if (sending.sender != nullptr) return *sending.sender;
  const TopicId topic = numbers_.repartitions.at(port);
  const std::vector<Way> ways = ways_into(task_.blueprint, position_, port);
  const std::size_t earlier_ways = std::ranges::find(ways, way) - ways.begin();
  const std::size_t earlier =
      total(std::span(task_.outlet.wiring.placement.senders[topic]).first(earlier_ways));
  sending.sender = &chains_.own(std::make_unique<RepartitionSender>(
      topic, query_.nodes[port.node].node->inputs[port.side].shape, earlier + task_.partition, task_.outlet));
  return *sending.sender;
}

Operator& SegmentRun::entrance(Port port) {
  const NodeRun& node = nodes_.at(port.node);
  return port.side == 0 ? *node.code : *node.right;
}

state::Shard& SegmentRun::home_of_watermark() const {
  return *task_.shards.at(numbers_.changelogs[nodes_.rbegin()->first]);
}

}  // namespace weir::runtime
