#include "transport/memory/memory_transport.hpp"

#include <span>
#include <tuple>

#include "base/error.hpp"
#include "runtime/local_state.hpp"
#include "runtime/local_tasks.hpp"

namespace weir::memory {
namespace {

std::optional<std::string> owned(const Bytes& bytes) { return std::optional<std::string>(bytes); }

Record borrowed(const Message& message, std::int64_t offset, Arena& arena) {
  const std::span<Header> headers = arena.array<Header>(message.headers.size());
  for (std::size_t i = 0; i < headers.size(); ++i) {
    headers[i] = {.name = message.headers[i].first, .value = message.headers[i].second};
  }
  return {.topic = message.topic,
          .partition = message.partition,
          .offset = offset,
          .timestamp = message.timestamp,
          .key = message.key,
          .value = message.value,
          .headers = headers};
}

/// Empty if no task reads the message.
std::optional<runtime::TopicId> topic_of(const Message& message, const runtime::Topology& topology) {
  const std::optional<runtime::TopicId> id = topology.find_topic(message.topic);
  if (!id) return std::nullopt;
  const runtime::Topic& topic = topology.topics[*id];
  return topic.is_read && !topic.is_literal() && !topic.is_internal() ? id : std::nullopt;
}

runtime::Placement place(const runtime::Pipeline& pipeline, std::span<const Message> messages) {
  runtime::LocalPartitions partitions(pipeline);
  if (pipeline.topology().stateful_queries.empty()) return partitions.place();
  for (const Message& message : messages) {
    if (const auto id = topic_of(message, pipeline.topology())) partitions.note(*id, message.partition);
  }
  return partitions.place();
}

}  // namespace

void MemoryTransport::run(const runtime::Pipeline& pipeline, runtime::Run& run) {
  const runtime::Topology& topology = pipeline.topology();
  const runtime::LocalState state(pipeline,
                                  options_.memory_bytes ? options_.memory_bytes : run.options().memory_bytes);
  runtime::Wiring wiring = wire(pipeline, run.options().fail_on_error);
  wiring.global_tables = state.global_tables();
  const auto goes_on = [&] { return !run.stop_requested() && !run.console().satisfied(); };
  runtime::LocalTasks tasks(pipeline, wiring, state.storage(), [&](runtime::Output& out) {
    deliver(topology, out, run);
    return goes_on();
  });
  runtime::Output batch;
  std::size_t fed = 0;
  const auto feed = [&](runtime::TopicId topic, const Record& record) {
    if (!goes_on()) return;
    if (!tasks.process(topic, record, batch) || ++fed % options_.batch_records == 0)
      deliver(topology, batch, run);
  };

  for (runtime::TopicId id = 0; id < topology.topics.size(); ++id) {
    const runtime::Topic& topic = topology.topics[id];
    for (std::size_t row = 0; row < topic.literal_rows.size(); ++row) {
      feed(id, {.topic = topic.name, .offset = static_cast<std::int64_t>(row)});
    }
  }
  Arena headers;
  std::map<std::pair<runtime::TopicId, std::int32_t>, std::int64_t> offsets;
  for (const bool loads_first : {true, false}) {
    for (const Message& message : input_) {
      const std::optional<runtime::TopicId> id = topic_of(message, topology);
      if (id && topology.topics[*id].loads_first == loads_first)
        feed(*id, borrowed(message, offsets[{*id, message.partition}]++, headers));
    }
  }
  if (goes_on()) std::ignore = tasks.finish(options_.ending, batch);  // a failure shows in the output
  deliver(topology, batch, run);
}

runtime::Wiring MemoryTransport::wire(const runtime::Pipeline& pipeline, bool fail_on_error) const {
  const auto rules_of = [this](std::string_view topic) {
    const auto found = options_.rules.find(std::string(topic));
    return found == options_.rules.end() ? runtime::TopicRules{} : found->second;
  };
  runtime::Wiring wiring{.placement = place(pipeline, input_),
                         .wall_clock = options_.wall_clock,
                         .fail_on_error = fail_on_error};
  for (const runtime::Topic& topic : pipeline.topology().topics)
    wiring.topics.push_back({.rules = rules_of(topic.name)});
  wiring.open_route = [rules_of](runtime::TopicId /*sink*/, std::string_view name) { return rules_of(name); };
  return wiring;
}

void MemoryTransport::deliver(const runtime::Topology& topology, runtime::Output& batch, runtime::Run& run) {
  for (const runtime::OutputRecord& record : batch.records) {
    Message message{.topic = topology.topics[record.topic].name,
                    .partition = record.source_partition,
                    .timestamp = record.timestamp.value_or(0),
                    .key = owned(record.key),
                    .value = owned(record.value)};
    if (!record.routed_to.empty()) message.routed_from = std::exchange(message.topic, record.routed_to);
    for (const Header& header : record.headers)
      message.headers.emplace_back(header.name, owned(header.value));
    output_.push_back(std::move(message));
  }
  run.console().show(batch.console);
  run.count(batch.tally);
  if (batch.failure) throw RunError(*batch.failure);
  batch.clear();
}

}  // namespace weir::memory
