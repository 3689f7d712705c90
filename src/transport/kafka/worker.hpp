#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/arena.hpp"
#include "transport/commit/crew.hpp"
#include "transport/kafka/changelogs.hpp"
#include "transport/kafka/committers.hpp"
#include "transport/kafka/consumer.hpp"
#include "transport/kafka/job.hpp"
#include "transport/kafka/redrive_feed.hpp"

namespace weir::kafka {

/// One thread's share of a run: a member of the group, a producer, and a crew with a lane for each
/// partition of a stage that the group gives it.
///
/// It recovers from everything in one way. After a rebalance or a failure it discards what it polls
/// until it has read the committed offsets again and moved the consumer there.
class Worker final : private commit::Feed {
 public:
  /// `member` names this worker across restarts. `job` must outlive this.
  Worker(Job& job, std::string member);

  /// Works until the job is stopping, then commits. Throws if it cannot go on.
  void run();

 private:
  void step();
  void finish();
  void report();

  // Membership.
  void join();
  void replace_consumer(const Failure& fatal);
  void rebalance();
  /// Gets the crew in step and the consumer in place, answering an assignment if one is waiting.
  [[nodiscard]] bool get_in_place();
  [[nodiscard]] std::optional<Offsets> first_offsets(const Partitions& partitions);
  [[nodiscard]] bool settle();
  void back_off();

  // Records.
  void process(Consumer::Batch batch);
  /// Hands in the messages of one partition. False if the rest of the batch is void.
  [[nodiscard]] bool process(const commit::Crew::Intake& intake, Consumer::Batch messages);
  [[nodiscard]] Millis patience() const;
  void commit();
  void handle_error(const rd_kafka_message_t& message);

  void pause(const Partition& partition) override;
  void resume(const Partition& partition, const Position& from) override;
  [[nodiscard]] std::int64_t limit(const Partition& partition) const override;

  Job& job_;
  std::string member_;
  std::optional<Consumer> consumer_;
  std::unique_ptr<Committer> committer_;
  KafkaChangelogs changelogs_;
  RedriveFeed redrive_{job_, changelogs_};
  commit::Crew crew_;
  /// The consumer's next records are those that the crew expects.
  bool in_place_ = false;

  Arena headers_;  // of the batch
  commit::Pace pace_ = commit::Pace::done;
  std::optional<Deadline> commit_due_;
  Millis backoff_{0};
  std::optional<Deadline> rivalry_;

  runtime::Monitor::Post post_{job_.run.monitor()};
  /// From the group's first answer: until then, a worker without partitions may be about to get some.
  std::optional<Deadline> standing_by_;
};

}  // namespace weir::kafka
