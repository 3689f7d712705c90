#include "transport/kafka/log_reader.hpp"

#include <fmt/format.h>

#include <memory>
#include <optional>

#include "base/arena.hpp"
#include "transport/kafka/consumer.hpp"
#include "transport/kafka/rights.hpp"

namespace weir::kafka {

// librdkafka's newer consumer cannot be without a group, so this uses the older one.
Attempt<void> LogReader::read(const Partition& partition, std::int64_t end, const Take& take,
                              std::optional<std::int64_t> from) {
  if (end == 0) return {};
  const Owned<rd_kafka_topic_t> topic(rd_kafka_topic_new(client_.get(), partition.topic.c_str(), nullptr));
  if (!topic ||
      rd_kafka_consume_start(topic.get(), partition.number, from.value_or(RD_KAFKA_OFFSET_BEGINNING)) != 0) {
    return failed(rd_kafka_last_error());
  }
  const auto stop_fetching = [&](rd_kafka_topic_t* it) { rd_kafka_consume_stop(it, partition.number); };
  const std::unique_ptr<rd_kafka_topic_t, decltype(stop_fetching)> fetching(topic.get(), stop_fetching);
  return on_topic(drain(topic.get(), partition, end, take), "Read", partition.topic);
}

Attempt<void> LogReader::drain(rd_kafka_topic_t* topic, const Partition& partition, std::int64_t end,
                               const Take& take) {
  Arena arena;
  Record record{.topic = partition.topic};
  std::optional<Deadline> held_up;
  // Markers, aborted records and compaction leave gaps, so the record just before `end` may never come.
  for (std::int64_t next = 0; next < end;) {
    if (stop_()) throw Stopped();
    const Owned<rd_kafka_message_t> message(rd_kafka_consume(topic, partition.number, as_int(timing::tick)));
    if (!message) {
      rd_kafka_poll(client_.get(), 0);
      if (!held_up || !held_up->passed()) continue;
      diagnostics_.warn("open", fmt::format("waiting for an open transaction at offset {} of {}", next,
                                            describe(partition)));
    } else if (message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      next = message->offset;
      held_up.emplace(timing::request);
    } else if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      return failed(message->err, rd_kafka_message_errstr(message.get()));
    } else {
      if (message->offset >= end) break;
      held_up.reset();
      arena.reset();
      if (!read_record(*message, record, arena)) {
        diagnostics_.warn("headers",
                          fmt::format("the headers at offset {} of {} cannot be read, and are left out",
                                      message->offset, describe(partition)));
      }
      next = take(record) ? message->offset + 1 : end;
    }
  }
  return {};
}

}  // namespace weir::kafka
