#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/arena.hpp"
#include "base/record.hpp"
#include "transport/kafka/client.hpp"

namespace weir::kafka {

/// One member of the group, driven by one thread.
class Consumer {
 public:
  /// Records, ends of partitions and errors, in order. Valid until the next poll.
  using Batch = std::span<rd_kafka_message_t* const>;

  /// Each lead topic, with its companions. The group hands out the partitions of the leads, and each brings
  /// the partition of the same number of its companions.
  using Subscription = std::map<std::string, std::vector<std::string>>;

  Consumer(const Properties& properties, Subscription topics, Diagnostics& diagnostics);
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  Consumer(Consumer&&) = delete;
  Consumer& operator=(Consumer&&) = delete;
  /// Leaves the group, so that the others need not wait for the session to time out.
  ~Consumer();

  /// What has arrived, waiting only if nothing has.
  [[nodiscard]] Batch poll(Millis wait);
  [[nodiscard]] std::optional<Failure> fatal_error() const { return client_.fatal_error(); }

  /// A rebalance that awaits assign() or unassign(). librdkafka drops fetched records when one begins,
  /// also out of the batch being polled, so afterwards those that we keep need a seek().
  [[nodiscard]] const std::optional<Rebalance>& rebalance() { return client_.listener().notes().rebalance; }
  /// The partitions of the rebalance, if there is one, and their companions.
  [[nodiscard]] Partitions moving();
  /// Takes those partitions, starting each at its entry of `starts`.
  [[nodiscard]] Attempt<void> assign(const Offsets& starts);
  [[nodiscard]] Attempt<void> unassign();
  /// Also resumes the partitions.
  [[nodiscard]] Attempt<void> seek(const Offsets& offsets);
  void pause(const Partition& partition);
  /// The partition's end, as the last fetch told it. It asks no broker.
  [[nodiscard]] std::optional<std::int64_t> known_end(const Partition& partition) const;

  /// Whether the group now knows us as another member than the one that was last assigned partitions.
  [[nodiscard]] bool is_another_member() const;
  /// What lets the broker refuse our offsets if the partitions are no longer ours. Null if we know as much.
  [[nodiscard]] Owned<rd_kafka_consumer_group_metadata_t> membership() const;
  /// Commits outside any transaction.
  [[nodiscard]] Attempt<void> commit(const Offsets& offsets, Millis timeout);

 private:
  static constexpr std::size_t batch_records = 1024;

  void release_batch();
  [[nodiscard]] std::string member_id() const;
  void leave();
  /// Polls once, giving up whatever a rebalance brings.
  void poll_while_leaving();

  Subscription topics_;
  Client client_;
  Owned<rd_kafka_queue_t> queue_;
  std::string assigned_member_;
  std::array<rd_kafka_message_t*, batch_records> batch_{};
  std::size_t batch_size_ = 0;
};

[[nodiscard]] Bytes bytes_at(const void* data, std::size_t size);

/// Fills in all of `record` but its topic, borrowing from the message and from `arena`.
/// False if the headers are malformed; the record then has none.
[[nodiscard]] bool read_record(const rd_kafka_message_t& message, Record& record, Arena& arena);

}  // namespace weir::kafka
