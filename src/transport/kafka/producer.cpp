#include "transport/kafka/producer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "transport/kafka/rights.hpp"

namespace weir::kafka {
namespace {

/// librdkafka tells null from empty by the pointer, and an empty view may have none.
const char* address_of(const Bytes& bytes) {
  if (!bytes) return nullptr;
  return bytes->empty() ? "" : bytes->data();
}

std::size_t size_of(const Bytes& bytes) { return bytes ? bytes->size() : 0; }

/// To librdkafka 0 means the present time, so the epoch itself cannot be written. The next
/// millisecond is the nearest that can.
std::int64_t timestamp_of(const runtime::OutputRecord& record) {
  if (!record.timestamp) return 0;
  return *record.timestamp == 0 ? 1 : *record.timestamp;
}

Owned<rd_kafka_headers_t> copy_headers(std::span<const Header> headers) {
  if (headers.empty()) return nullptr;
  Owned<rd_kafka_headers_t> copy(rd_kafka_headers_new(headers.size()));
  for (const Header& header : headers) {
    rd_kafka_header_add(copy.get(), address_of(header.name), std::ssize(header.name),
                        address_of(header.value), static_cast<ssize_t>(size_of(header.value)));
  }
  return copy;
}

bool is_changelog(const Layout& layout, runtime::TopicId topic) {
  return std::ranges::any_of(layout.wiring.placement.stages, [&](const runtime::Stage& stage) {
    return std::ranges::contains(stage.changelogs, topic);
  });
}

Properties properties_of(const ProducerPlan& plan, BatchLimits batch_limits) {
  Properties properties = plan.settings.for_producer(plan.member, batch_limits);
  if (plan.is_plain) properties.erase("transactional.id");
  // A report for each record has its cost, but nothing else tells how far a changelog has come.
  for (const runtime::Stage& stage : plan.layout.wiring.placement.stages) {
    if (!stage.changelogs.empty()) properties["delivery.report.only.error"] = "false";
  }
  return properties;
}

}  // namespace

std::int32_t choose_partition(const runtime::OutputRecord& record, int count) {
  if (record.partition) return *record.partition;
  if (!record.key) return record.source_partition % count;
  if (record.window_bytes == 0) return RD_KAFKA_PARTITION_UA;
  return rd_kafka_msg_partitioner_murmur2(nullptr, record.key->data(),
                                          record.key->size() - record.window_bytes, count, nullptr, nullptr);
}

Producer::Producer(const ProducerPlan& plan, Diagnostics& diagnostics)
    : plan_(plan),
      batch_limits_(plan.routed.batch_limits()),
      client_(RD_KAFKA_PRODUCER, properties_of(plan, batch_limits_), diagnostics) {
  targets_.resize(plan.layout.topics.size());
  for (runtime::TopicId id = 0; id < targets_.size(); ++id) {
    const PlacedTopic& topic = plan.layout.topics[id];
    if (!topic.is_written || topic.partitions.empty()) continue;
    targets_[id] = open(topic.name, static_cast<int>(topic.partitions.size()));
    targets_[id].is_changelog = is_changelog(plan.layout, id);
  }
}

Producer::~Producer() {
  // librdkafka frees its transaction's state before it stops its brokers' threads. If one of them then
  // reads that the producer is fenced, it frees the same memory again. So no request may be left waiting.
  rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  rd_kafka_poll(client_.get(), 0);
}

Producer::Target Producer::open(const std::string& topic, int partitions) const {
  Owned<rd_kafka_topic_t> handle(rd_kafka_topic_new(client_.get(), topic.c_str(), nullptr));
  if (handle) return {.handle = std::move(handle), .partitions = partitions};
  throw RunError(
      fmt::format("cannot write to topic {}: {}", quote(topic), rd_kafka_err2str(rd_kafka_last_error())));
}

const Producer::Target& Producer::target_of(const runtime::OutputRecord& record) {
  if (record.routed_to.empty()) return targets_[record.topic];
  if (const auto found = routed_.find(record.routed_to); found != routed_.end()) return found->second;
  const std::string name(record.routed_to);
  return routed_.emplace(name, open(name, plan_.routed.partition_count(name))).first->second;
}

Attempt<void> Producer::enqueue(const runtime::OutputRecord& record) {
  const Target& target = target_of(record);
  Owned<rd_kafka_headers_t> headers = copy_headers(record.headers);
  const std::int32_t partition = choose_partition(record, target.partitions);
  std::int64_t* end = target.is_changelog ? &changelog_ends_[{record.topic, partition}] : nullptr;
  const auto fields = std::to_array<rd_kafka_vu_t>({
      {RD_KAFKA_VTYPE_RKT, {.rkt = target.handle.get()}},
      {RD_KAFKA_VTYPE_PARTITION, {.i32 = partition}},
      {RD_KAFKA_VTYPE_OPAQUE, {.ptr = end}},
      {RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY}},
      {RD_KAFKA_VTYPE_KEY, {.mem = {const_cast<char*>(address_of(record.key)), size_of(record.key)}}},
      {RD_KAFKA_VTYPE_VALUE, {.mem = {const_cast<char*>(address_of(record.value)), size_of(record.value)}}},
      {RD_KAFKA_VTYPE_TIMESTAMP, {.i64 = timestamp_of(record)}},
      {RD_KAFKA_VTYPE_HEADERS, {.headers = headers.get()}},
  });
  const Owned<rd_kafka_error_t> error(rd_kafka_produceva(client_.get(), fields.data(), fields.size()));
  if (error) {
    const std::string_view topic = rd_kafka_topic_name(target.handle.get());
    const Failure failure{
        rd_kafka_error_code(error.get()),
        fmt::format("cannot write to topic {}: {}", quote(topic), rd_kafka_error_string(error.get()))};
    return std::unexpected(on_topic(failure, "Write", topic));
  }
  [[maybe_unused]] const auto* owned_by_the_message = headers.release();
  return {};
}

Attempt<void> Producer::send(std::span<const runtime::OutputRecord> records) {
  if (is_outdated()) return failed(RD_KAFKA_RESP_ERR__OUTDATED);
  for (const runtime::OutputRecord& record : records) {
    Attempt<void> queued = enqueue(record);
    if (!queued && queued.error().code == RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      queued = flush(timing::commit);
      if (queued) queued = enqueue(record);
    }
    if (!queued) return queued;
  }
  return check_deliveries();
}

Attempt<void> Producer::flush(Millis timeout) {
  // Only a delivery's report wakes librdkafka's flush, and most have none. It would look again after 10 ms.
  constexpr int wait_millis = 1;
  const Deadline deadline(timeout);
  while (rd_kafka_flush(client_.get(), wait_millis) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    if (deadline.passed())
      return failed(RD_KAFKA_RESP_ERR__TIMED_OUT, "the brokers did not acknowledge the output in time");
  }
  return check_deliveries();
}

Attempt<void> Producer::check_deliveries() {
  rd_kafka_poll(client_.get(), 0);
  if (const auto& undelivered = client_.listener().notes().undelivered) return std::unexpected(*undelivered);
  return {};
}

Failure Producer::cause_of(const Failure& failure) {
  const Attempt<void> delivered = check_deliveries();
  if (!delivered && delivered.error().is_permanent()) return delivered.error();
  if (std::optional<Failure> fatal = client_.fatal_error()) return *std::move(fatal);
  if (failure.is_permanent()) return failure;
  if (client_.listener().was_denied_a_topic())
    return Failure::of(RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED);
  return delivered ? failure : delivered.error();
}

}  // namespace weir::kafka
