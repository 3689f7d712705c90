#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "runtime/output.hpp"
#include "runtime/task.hpp"
#include "transport/kafka/consumer.hpp"
#include "transport/kafka/job.hpp"
#include "transport/kafka/ledger.hpp"

namespace weir::kafka {

/// One thread's share of a run: a member of the group, a producer, and a task for each partition
/// that the group gives it.
///
/// It recovers from everything in one way. After a rebalance or a failure it discards what it polls
/// until it has read the committed offsets again and moved the consumer there.
class Worker {
 public:
  /// `member` names this worker across restarts. `job` must outlive this.
  Worker(Job& job, std::string member);

  /// Works until the job is stopping, then commits. Throws if it cannot go on.
  void run();

 private:
  /// A partition that is ours.
  struct Lane {
    std::unique_ptr<runtime::Task> task;
    Cursor* cursor = nullptr;
    /// It met a record beyond the finish line, and is paused.
    bool at_limit = false;
  };
  using Lanes = std::map<Partition, Lane>;

  void step();
  void finish();

  // Membership.
  void join();
  void replace_consumer(const Failure& fatal);
  void rebalance();
  /// Gets the ledger in step and the consumer in place, answering an assignment if one is waiting.
  [[nodiscard]] bool resume();
  [[nodiscard]] std::optional<Offsets> first_offsets(const Partitions& partitions);
  [[nodiscard]] bool settle();
  void back_off();

  // Records.
  void process(Consumer::Batch batch);
  /// Takes the messages of one partition. False if the rest of the batch is void.
  [[nodiscard]] bool process(const Partition& partition, Lane& lane, Consumer::Batch messages);
  /// False if the rest of the batch is void.
  [[nodiscard]] bool run_task(runtime::Task& task, const rd_kafka_message_t& message, Record& record);
  /// Hands the tasks' output to the ledger and the console, and commits if the ledger is full.
  [[nodiscard]] bool hand_over();
  void commit();
  void handle_error(const rd_kafka_message_t& message);

  Job& job_;
  std::string member_;
  std::optional<Consumer> consumer_;
  std::unique_ptr<Committer> committer_;
  Ledger ledger_;
  Lanes lanes_;
  /// The consumer's next records are those at the ledger's cursors.
  bool in_place_ = false;

  runtime::Output output_;
  std::size_t input_bytes_ = 0;  // behind output_
  std::optional<Deadline> commit_due_;
  Millis backoff_{0};
  std::optional<Deadline> rivalry_;
};

}  // namespace weir::kafka
