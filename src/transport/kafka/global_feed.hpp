#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/global_tables.hpp"
#include "transport/kafka/client.hpp"
#include "transport/kafka/job.hpp"

namespace weir::kafka {

/// Reads every partition of the GLOBAL tables' topics from its start, outside any group.
class GlobalFeed {
 public:
  /// Both must outlive this.
  GlobalFeed(const Job& job, runtime::GlobalTables& tables);
  GlobalFeed(const GlobalFeed&) = delete;
  GlobalFeed& operator=(const GlobalFeed&) = delete;
  GlobalFeed(GlobalFeed&&) = delete;
  GlobalFeed& operator=(GlobalFeed&&) = delete;
  ~GlobalFeed();

  /// Feeds the tables until the job stops.
  void run();

  // Safe to use from any thread.
  [[nodiscard]] const Partitions& partitions() const { return partitions_; }
  /// A partition of which the tables do not yet have all that lies before its entry of `ends`.
  [[nodiscard]] std::optional<Partition> behind(const Offsets& ends) const;

 private:
  struct Source {
    runtime::TopicId id = 0;
    Owned<rd_kafka_topic_t> handle;
    /// How many of its partitions are being fetched.
    std::int32_t started = 0;
  };

  void start(Source& source);
  void take(const rd_kafka_message_t& message, Arena& arena);

  const Job& job_;
  runtime::GlobalTables& tables_;
  Partitions partitions_;
  Client client_;
  Owned<rd_kafka_queue_t> queue_;
  std::vector<Source> sources_;
  mutable std::mutex mutex_;
  /// By TopicId and partition: the next offset.
  std::map<std::pair<runtime::TopicId, std::int32_t>, std::int64_t> next_;
};

}  // namespace weir::kafka
