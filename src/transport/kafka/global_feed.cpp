#include "transport/kafka/global_feed.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/arena.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "transport/kafka/consumer.hpp"

namespace weir::kafka {
namespace {

Properties feed_settings(const Settings& settings) {
  Properties properties = settings.for_reader();
  // What retention deletes under the reader, a process that started later would not have either.
  properties["auto.offset.reset"] = "earliest";
  return properties;
}

}  // namespace

GlobalFeed::GlobalFeed(const Job& job, runtime::GlobalTables& tables)
    : job_(job),
      tables_(tables),
      client_(RD_KAFKA_CONSUMER, feed_settings(job.settings), job.diagnostics),
      queue_(rd_kafka_queue_new(client_.get())) {
  const std::vector<runtime::Topic>& topics = job.pipeline.topology().topics;
  for (runtime::TopicId id = 0; id < topics.size(); ++id) {
    if (!topics[id].is_global) continue;
    const Partitions& partitions = job.layout.topics[id].partitions;
    partitions_.insert(partitions_.end(), partitions.begin(), partitions.end());
    sources_.push_back({.id = id});
  }
}

GlobalFeed::~GlobalFeed() {
  for (const Source& source : sources_) {
    for (std::int32_t number = 0; number < source.started; ++number)
      rd_kafka_consume_stop(source.handle.get(), number);
  }
}

// librdkafka's newer consumer cannot be without a group, so this uses the older one.
void GlobalFeed::start(Source& source) {
  const PlacedTopic& topic = job_.layout.topics[source.id];
  source.handle.reset(rd_kafka_topic_new(client_.get(), topic.name.c_str(), nullptr));
  for (const Partition& partition : topic.partitions) {
    if (!source.handle || rd_kafka_consume_start_queue(source.handle.get(), partition.number,
                                                       RD_KAFKA_OFFSET_BEGINNING, queue_.get()) != 0) {
      throw RunError(
          fmt::format("cannot read {}: {}", describe(partition), rd_kafka_err2str(rd_kafka_last_error())));
    }
    ++source.started;
  }
}

void GlobalFeed::run() {
  for (Source& source : sources_) start(source);
  Arena arena;
  while (!job_.stopping()) {
    const Owned<rd_kafka_message_t> message(rd_kafka_consume_queue(queue_.get(), as_int(timing::tick)));
    if (message) {
      take(*message, arena);
      continue;
    }
    rd_kafka_poll(client_.get(), 0);
    tables_.relieve();
  }
}

void GlobalFeed::take(const rd_kafka_message_t& message, Arena& arena) {
  const bool is_end = message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
  if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR && !is_end) {
    job_.diagnostics.tolerate("read a GLOBAL table",
                              Failure::of(message.err, rd_kafka_message_errstr(&message)));
    return;
  }
  const std::string_view topic = rd_kafka_topic_name(message.rkt);
  const auto source = std::ranges::find_if(
      sources_, [&](const Source& it) { return job_.layout.topics[it.id].name == topic; });
  if (source == sources_.end()) return;
  Record record{.topic = topic};
  arena.reset();
  // One whose headers cannot be read is dead-lettered by the topic's own task.
  if (!is_end && read_record(message, record, arena)) tables_.apply(source->id, record);
  const std::scoped_lock lock(mutex_);
  next_[{source->id, message.partition}] = is_end ? message.offset : message.offset + 1;
}

std::optional<Partition> GlobalFeed::behind(const Offsets& ends) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [partition, end] : ends) {
    const auto next =
        next_.find({job_.pipeline.topology().find_topic(partition.topic).value(), partition.number});
    if ((next == next_.end() ? 0 : next->second) < end.offset) return partition;
  }
  return std::nullopt;
}

}  // namespace weir::kafka
