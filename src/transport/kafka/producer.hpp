#pragma once

#include <span>
#include <vector>

#include "runtime/output.hpp"
#include "transport/kafka/client.hpp"

namespace weir::kafka {

/// All that it takes to make a worker's producer, which is made anew after failures.
struct ProducerPlan {
  Properties properties;
  std::span<const runtime::Topic> topics;
  std::span<const int> partitions;  ///< By TopicId.
};

/// Sends records to the written topics. Destroying it drops those that are not yet delivered.
class Producer {
 public:
  /// `plan` must outlive the last send(), and `diagnostics` the client unless that is muted.
  Producer(const ProducerPlan& plan, Diagnostics& diagnostics);

  [[nodiscard]] Client& client() { return client_; }

  /// Queues copies of the records, waiting for room if it must.
  [[nodiscard]] Attempt<void> send(std::span<const runtime::OutputRecord> records);
  /// Succeeds once every record sent so far is delivered.
  [[nodiscard]] Attempt<void> flush(Millis timeout);
  /// The best account of a failed call, which itself often says only that something went wrong before.
  [[nodiscard]] Failure cause_of(const Failure& failure);

 private:
  [[nodiscard]] Attempt<void> enqueue(const runtime::OutputRecord& record);
  [[nodiscard]] Attempt<void> check_deliveries();

  const ProducerPlan& plan_;
  Client client_;
  std::vector<Owned<rd_kafka_topic_t>> topics_;  // by TopicId; null unless written
};

}  // namespace weir::kafka
