#pragma once

#include <librdkafka/rdkafka.h>

#include <array>
#include <expected>
#include <memory>
#include <span>
#include <string>

#include "transport/kafka/offsets.hpp"

// Ownership and conversions for librdkafka's C types.

static_assert(RD_KAFKA_VERSION >= 0x020d0200, "older versions of librdkafka skip records in batch consume");

namespace weir::kafka {

struct Destroy {
  void operator()(rd_kafka_t* it) const { rd_kafka_destroy_flags(it, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE); }
  void operator()(rd_kafka_conf_t* it) const { rd_kafka_conf_destroy(it); }
  void operator()(rd_kafka_topic_conf_t* it) const { rd_kafka_topic_conf_destroy(it); }
  void operator()(rd_kafka_topic_t* it) const { rd_kafka_topic_destroy(it); }
  void operator()(rd_kafka_queue_t* it) const { rd_kafka_queue_destroy(it); }
  void operator()(rd_kafka_event_t* it) const { rd_kafka_event_destroy(it); }
  void operator()(rd_kafka_message_t* it) const { rd_kafka_message_destroy(it); }
  void operator()(rd_kafka_error_t* it) const { rd_kafka_error_destroy(it); }
  void operator()(rd_kafka_headers_t* it) const { rd_kafka_headers_destroy(it); }
  void operator()(const rd_kafka_metadata_t* it) const { rd_kafka_metadata_destroy(it); }
  void operator()(rd_kafka_topic_partition_list_t* it) const { rd_kafka_topic_partition_list_destroy(it); }
  void operator()(rd_kafka_consumer_group_metadata_t* it) const {
    rd_kafka_consumer_group_metadata_destroy(it);
  }
  void operator()(rd_kafka_AdminOptions_t* it) const { rd_kafka_AdminOptions_destroy(it); }
  void operator()(rd_kafka_NewTopic_t* it) const { rd_kafka_NewTopic_destroy(it); }
  void operator()(rd_kafka_ConfigResource_t* it) const { rd_kafka_ConfigResource_destroy(it); }
  void operator()(rd_kafka_TopicCollection_t* it) const { rd_kafka_TopicCollection_destroy(it); }
  void operator()(rd_kafka_DeleteTopic_t* it) const { rd_kafka_DeleteTopic_destroy(it); }
  void operator()(rd_kafka_DeleteRecords_t* it) const { rd_kafka_DeleteRecords_destroy(it); }
  void operator()(rd_kafka_DeleteGroup_t* it) const { rd_kafka_DeleteGroup_destroy(it); }
  void operator()(rd_kafka_DeleteConsumerGroupOffsets_t* it) const {
    rd_kafka_DeleteConsumerGroupOffsets_destroy(it);
  }
  void operator()(rd_kafka_ListConsumerGroupOffsets_t* it) const {
    rd_kafka_ListConsumerGroupOffsets_destroy(it);
  }
};

template <class T>
using Owned = std::unique_ptr<T, Destroy>;

using PartitionList = Owned<rd_kafka_topic_partition_list_t>;
/// Where librdkafka writes why a call failed.
using ErrorText = std::array<char, 512>;

struct Failure {
  rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_UNKNOWN;
  std::string text;

  /// Without `detail`, the text is librdkafka's for the code.
  static Failure of(rd_kafka_resp_err_t code, const char* detail = nullptr);
  static Failure of(const rd_kafka_error_t& error);
  static Failure of(const rd_kafka_topic_partition_t& entry);

  /// Whether the same request would be refused again, however long we waited.
  [[nodiscard]] bool is_permanent() const;
};

template <class T>
using Attempt = std::expected<T, Failure>;

inline std::unexpected<Failure> failed(rd_kafka_resp_err_t code, const char* detail = nullptr) {
  return std::unexpected(Failure::of(code, detail));
}

PartitionList to_list(const Partitions& partitions);
PartitionList to_list(const Offsets& offsets);
Partition partition_of(const rd_kafka_topic_partition_t& entry);

inline std::span<rd_kafka_topic_partition_t> entries(const rd_kafka_topic_partition_list_t& list) {
  return {list.elems, static_cast<std::size_t>(list.cnt)};
}

/// Takes over what a call returned: an error, or null.
Attempt<void> check(rd_kafka_error_t* returned);
/// Fails if any entry has an error.
Attempt<void> check_entries(const rd_kafka_topic_partition_list_t& list);

/// For messages: `partition 3 of topic "t"`.
std::string describe(const Partition& partition);

}  // namespace weir::kafka
