#include "transport/kafka/rdkafka.hpp"

#include <fmt/format.h>

#include <cstring>

#include "base/text.hpp"
#include "transport/kafka/rights.hpp"

namespace weir::kafka {

Failure Failure::of(rd_kafka_resp_err_t code, const char* detail) {
  return {code, detail != nullptr && *detail != '\0' ? detail : rd_kafka_err2str(code)};
}

Failure Failure::of(const rd_kafka_error_t& error) {
  Failure failure = of(rd_kafka_error_code(&error), rd_kafka_error_string(&error));
  if (failure.text.ends_with("retry call to resume")) failure.text = "no answer in time";  // advice for us
  return failure;
}

Failure Failure::of(const rd_kafka_topic_partition_t& entry) {
  return {entry.err, fmt::format("{}: {}", describe(partition_of(entry)), rd_kafka_err2str(entry.err))};
}

bool Failure::is_permanent() const {
  if (is_denial(*this)) return true;
  switch (code) {
    // Records that a topic does not take.
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_INVALID_RECORD:
    case RD_KAFKA_RESP_ERR_INVALID_TIMESTAMP:
    case RD_KAFKA_RESP_ERR_INVALID_MSG:
    case RD_KAFKA_RESP_ERR_UNSUPPORTED_COMPRESSION_TYPE:
    case RD_KAFKA_RESP_ERR_UNSUPPORTED_FOR_MESSAGE_FORMAT:
    // Records that cannot be read.
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
    // Requests that do not suit the cluster.
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
    case RD_KAFKA_RESP_ERR_INVALID_PARTITIONS:
    case RD_KAFKA_RESP_ERR_INVALID_REPLICATION_FACTOR:
    case RD_KAFKA_RESP_ERR_INVALID_CONFIG:
    case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
    case RD_KAFKA_RESP_ERR_INVALID_GROUP_ID:
    case RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL:
    case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_GROUP_MAX_SIZE_REACHED:
    case RD_KAFKA_RESP_ERR_INVALID_TRANSACTION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_OFFSET_METADATA_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_UNSUPPORTED_VERSION:
    case RD_KAFKA_RESP_ERR__INVALID_ARG: return true;
    default: return false;
  }
}

PartitionList to_list(const Partitions& partitions) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(partitions.size())));
  for (const Partition& partition : partitions) {
    rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.number);
  }
  return list;
}

PartitionList to_list(const Offsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, position] : offsets) {
    auto* entry = rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.number);
    entry->offset = position.offset;
    rd_kafka_topic_partition_set_leader_epoch(entry, position.leader_epoch);
    if (position.stamp.empty()) continue;
    entry->metadata = rd_kafka_mem_malloc(nullptr, position.stamp.size());  // the list frees it
    entry->metadata_size = position.stamp.size();
    std::memcpy(entry->metadata, position.stamp.data(), position.stamp.size());
  }
  return list;
}

Partition partition_of(const rd_kafka_topic_partition_t& entry) { return {entry.topic, entry.partition}; }

Attempt<void> check(rd_kafka_error_t* returned) {
  const Owned<rd_kafka_error_t> error(returned);
  if (error) return std::unexpected(Failure::of(*error));
  return {};
}

Attempt<void> check_entries(const rd_kafka_topic_partition_list_t& list) {
  for (const auto& entry : entries(list)) {
    if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) return std::unexpected(Failure::of(entry));
  }
  return {};
}

std::string describe(const Partition& partition) {
  return fmt::format("partition {} of topic {}", partition.number, quote(partition.topic));
}

}  // namespace weir::kafka
