#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/output.hpp"
#include "transport/kafka/client.hpp"
#include "transport/kafka/layout.hpp"
#include "transport/kafka/routed_topics.hpp"

namespace weir::kafka {

/// All that it takes to make a worker's or a loader's producer, which is made anew after failures.
struct ProducerPlan {
  const Settings& settings;
  const Layout& layout;
  const RoutedTopics& routed;
  std::string member;
  /// Whatever the guarantee, it uses no transactions.
  bool is_plain = false;
};

/// By topic and partition: the offset after the last record that was delivered.
using ChangelogEnds = std::map<std::pair<runtime::TopicId, std::int32_t>, std::int64_t>;

/// Which of `count` partitions a record goes to, or RD_KAFKA_PARTITION_UA to leave that to the murmur2
/// partitioner, which also knows of partitions that were added since.
std::int32_t choose_partition(const runtime::OutputRecord& record, int count);

/// Sends records to the written topics. Destroying it drops those that are not yet delivered.
class Producer {
 public:
  /// `plan` must outlive the last send(), and `diagnostics` the client unless that is muted.
  Producer(const ProducerPlan& plan, Diagnostics& diagnostics);
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;
  Producer(Producer&&) = delete;
  Producer& operator=(Producer&&) = delete;
  ~Producer();

  [[nodiscard]] Client& client() { return client_; }
  /// Whether a routed topic needs batches of other sizes, which librdkafka fixes for a producer's life.
  /// send() then fails with RD_KAFKA_RESP_ERR__OUTDATED.
  [[nodiscard]] bool is_outdated() const { return batch_limits_ != plan_.routed.batch_limits(); }

  /// Queues copies of the records, waiting for room if it must.
  [[nodiscard]] Attempt<void> send(std::span<const runtime::OutputRecord> records);
  /// Succeeds once every record sent so far is delivered.
  [[nodiscard]] Attempt<void> flush(Millis timeout);
  [[nodiscard]] const ChangelogEnds& changelog_ends() const { return changelog_ends_; }
  /// The best account of a failed call, which itself often says only that something went wrong before.
  [[nodiscard]] Failure cause_of(const Failure& failure);

 private:
  struct Target {
    Owned<rd_kafka_topic_t> handle;
    int partitions = 0;
    bool is_changelog = false;
  };

  [[nodiscard]] Target open(const std::string& topic, int partitions) const;
  [[nodiscard]] const Target& target_of(const runtime::OutputRecord& record);
  [[nodiscard]] Attempt<void> enqueue(const runtime::OutputRecord& record);
  [[nodiscard]] Attempt<void> check_deliveries();

  const ProducerPlan& plan_;
  BatchLimits batch_limits_;
  ChangelogEnds changelog_ends_;  // delivery reports write to it, but only while the client is polled
  Client client_;
  std::vector<Target> targets_;  // as in the layout; empty unless written
  std::map<std::string, Target, std::less<>> routed_;
};

}  // namespace weir::kafka
