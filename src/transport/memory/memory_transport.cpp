#include "transport/memory/memory_transport.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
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

}  // namespace

void MemoryTransport::run(const runtime::Pipeline& pipeline, runtime::Run& run) {
  const runtime::Topology& topology = pipeline.topology();
  runtime::Wiring wiring{.fail_on_error = run.options().fail_on_error};
  for (const runtime::Topic& topic : topology.topics)
    wiring.topics.push_back({.rules = options_.rules[topic.name]});

  runtime::LocalTasks tasks(pipeline, wiring);
  runtime::Output batch;
  std::map<std::pair<runtime::TopicId, std::int32_t>, std::int64_t> offsets;
  std::size_t fed = 0;
  for (const Message& message : input_) {
    if (run.stop_requested() || run.console().satisfied()) break;
    const std::optional<runtime::TopicId> topic = topology.find_topic(message.topic);
    if (!topic || !topology.topics[*topic].is_read) {
      throw UsageError("the script does not read the topic " + quote(message.topic));
    }
    const Record record = borrowed(message, offsets[{*topic, message.partition}]++, batch.arena);
    if (!tasks.process(*topic, record, batch) || ++fed % options_.batch_records == 0)
      deliver(topology, batch, run);
  }
  deliver(topology, batch, run);
}

void MemoryTransport::deliver(const runtime::Topology& topology, runtime::Output& batch, runtime::Run& run) {
  for (const runtime::OutputRecord& record : batch.records) {
    Message message{.topic = topology.topics[record.topic].name,
                    .partition = record.source_partition,
                    .timestamp = record.timestamp.value_or(0),
                    .key = owned(record.key),
                    .value = owned(record.value)};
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
