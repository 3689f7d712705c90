#include "transport/kafka/consumer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace weir::kafka {

Consumer::Consumer(const Properties& properties, Subscription topics, Diagnostics& diagnostics)
    : topics_(std::move(topics)), client_(RD_KAFKA_CONSUMER, properties, diagnostics) {
  rd_kafka_poll_set_consumer(client_.get());
  queue_.reset(rd_kafka_queue_get_consumer(client_.get()));
  Partitions subscription;
  for (const auto& [lead, companions] : topics_) subscription.push_back({lead, RD_KAFKA_PARTITION_UA});
  if (const auto code = rd_kafka_subscribe(client_.get(), to_list(subscription).get())) {
    throw RunError(fmt::format("cannot subscribe to the input topics: {}", rd_kafka_err2str(code)));
  }
}

Consumer::~Consumer() {
  leave();
  release_batch();
}

void Consumer::leave() {
  // A static member that closes keeps its partitions. One that unsubscribes first does not, and
  // forgets its id as it sends the request.
  rd_kafka_unsubscribe(client_.get());
  for (const Deadline deadline(timing::shutdown_step); !deadline.passed();) {
    poll_while_leaving();
    if (fatal_error()) return;
    if (member_id().empty()) break;
  }
  if (!check(rd_kafka_consumer_close_queue(client_.get(), queue_.get()))) return;
  for (const Deadline deadline(timing::shutdown_step); !deadline.passed();) {
    if (rd_kafka_consumer_closed(client_.get()) != 0) return;
    poll_while_leaving();
  }
}

void Consumer::poll_while_leaving() {
  constexpr Millis wait{5};
  static_cast<void>(poll(wait));
  release_batch();
  if (!rebalance()) return;
  static_cast<void>(rebalance()->kind == Rebalance::Kind::assign ? assign({}) : unassign());
}

void Consumer::release_batch() {
  for (rd_kafka_message_t* message : Batch(batch_.data(), batch_size_)) rd_kafka_message_destroy(message);
  batch_size_ = 0;
}

Consumer::Batch Consumer::poll(Millis wait) {
  release_batch();
  // With a timeout, librdkafka would wait for the whole array to fill.
  ssize_t count = rd_kafka_consume_batch_queue(queue_.get(), 0, batch_.data(), batch_.size());
  if (count <= 0 && wait > Millis{0})
    count = rd_kafka_consume_batch_queue(queue_.get(), as_int(wait), batch_.data(), 1);
  batch_size_ = static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  return {batch_.data(), batch_size_};
}

Partitions Consumer::moving() {
  if (!rebalance()) return {};
  Partitions all = rebalance()->partitions;
  for (const Partition& lead : rebalance()->partitions) {
    const auto found = topics_.find(lead.topic);
    if (found == topics_.end()) continue;
    for (const std::string& companion : found->second) all.push_back({companion, lead.number});
  }
  return all;
}

Attempt<void> Consumer::assign(const Offsets& starts) {
  const Partitions offered = moving();
  client_.listener().notes().rebalance.reset();
  Offsets added;
  for (const Partition& partition : offered) {
    if (const auto start = starts.find(partition); start != starts.end()) added.insert(*start);
  }
  assigned_member_ = member_id();
  rd_kafka_resume_partitions(client_.get(), to_list(added).get());  // a pause outlasts a revocation
  return check(rd_kafka_incremental_assign(client_.get(), to_list(added).get()));
}

Attempt<void> Consumer::unassign() {
  Partitions taken = moving();
  client_.listener().notes().rebalance.reset();
  // librdkafka refuses the whole list if it names a partition that we declined.
  rd_kafka_topic_partition_list_t* list = nullptr;
  if (const auto code = rd_kafka_assignment(client_.get(), &list)) return failed(code);
  const PartitionList held(list);
  std::erase_if(taken, [&](const Partition& partition) {
    return rd_kafka_topic_partition_list_find(held.get(), partition.topic.c_str(), partition.number) ==
           nullptr;
  });
  return check(rd_kafka_incremental_unassign(client_.get(), to_list(taken).get()));
}

Attempt<void> Consumer::seek(const Offsets& offsets) {
  if (offsets.empty()) return {};
  rd_kafka_resume_partitions(client_.get(), to_list(offsets).get());
  const PartitionList list = to_list(offsets);
  if (auto sought = check(rd_kafka_seek_partitions(client_.get(), list.get(), as_int(timing::request)));
      !sought) {
    return sought;
  }
  return check_entries(*list);
}

void Consumer::pause(const Partition& partition) {
  rd_kafka_pause_partitions(client_.get(), to_list(Partitions{partition}).get());
}

std::optional<std::int64_t> Consumer::known_end(const Partition& partition) const {
  std::int64_t low = 0;
  std::int64_t high = 0;
  const rd_kafka_resp_err_t code =
      rd_kafka_get_watermark_offsets(client_.get(), partition.topic.c_str(), partition.number, &low, &high);
  return code == RD_KAFKA_RESP_ERR_NO_ERROR && high >= 0 ? std::optional(high) : std::nullopt;
}

std::string Consumer::member_id() const {
  const Owned<rd_kafka_consumer_group_metadata_t> metadata(rd_kafka_consumer_group_metadata(client_.get()));
  return metadata ? rd_kafka_consumer_group_metadata_member_id(metadata.get()) : "";
}

bool Consumer::is_another_member() const { return member_id() != assigned_member_; }

Owned<rd_kafka_consumer_group_metadata_t> Consumer::membership() const {
  Owned<rd_kafka_consumer_group_metadata_t> metadata(rd_kafka_consumer_group_metadata(client_.get()));
  // Brokers do not fence a commit that names no member and no generation. The loss is asked about
  // last, so that it cannot come between the question and the metadata.
  const bool valid = metadata && !assigned_member_.empty() &&
                     rd_kafka_consumer_group_metadata_member_id(metadata.get()) == assigned_member_ &&
                     rd_kafka_consumer_group_metadata_generation_id(metadata.get()) >= 0 &&
                     rd_kafka_assignment_lost(client_.get()) == 0;
  return valid ? std::move(metadata) : nullptr;
}

Attempt<void> Consumer::commit(const Offsets& offsets, Millis timeout) {
  const Owned<rd_kafka_queue_t> replies(rd_kafka_queue_new(client_.get()));
  if (const auto code =
          rd_kafka_commit_queue(client_.get(), to_list(offsets).get(), replies.get(), nullptr, nullptr)) {
    return failed(code);
  }
  const Owned<rd_kafka_event_t> reply(rd_kafka_queue_poll(replies.get(), as_int(timeout)));
  if (!reply) return failed(RD_KAFKA_RESP_ERR__TIMED_OUT);
  if (const auto code = rd_kafka_event_error(reply.get())) return failed(code);
  const rd_kafka_topic_partition_list_t* results = rd_kafka_event_topic_partition_list(reply.get());
  return results == nullptr ? Attempt<void>() : check_entries(*results);
}

Bytes bytes_at(const void* data, std::size_t size) {
  if (data == nullptr) return std::nullopt;
  return std::string_view(static_cast<const char*>(data), size);
}

bool read_record(const rd_kafka_message_t& message, Record& record, Arena& arena) {
  record.partition = message.partition;
  record.offset = message.offset;
  record.timestamp = rd_kafka_message_timestamp(&message, nullptr);
  record.key = bytes_at(message.key, message.key_len);
  record.value = bytes_at(message.payload, message.len);
  record.headers = {};

  rd_kafka_headers_t* parsed = nullptr;  // the message owns them
  if (const auto code = rd_kafka_message_headers(&message, &parsed)) return code == RD_KAFKA_RESP_ERR__NOENT;
  const std::span<Header> headers = arena.array<Header>(rd_kafka_header_cnt(parsed));
  for (std::size_t index = 0; index < headers.size(); ++index) {
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t size = 0;
    rd_kafka_header_get_all(parsed, index, &name, &value, &size);
    headers[index] = {name, bytes_at(value, size)};
  }
  record.headers = headers;
  return true;
}

}  // namespace weir::kafka
