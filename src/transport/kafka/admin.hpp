#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "transport/kafka/cluster.hpp"

namespace weir::kafka {

/// Whether to give up waiting.
using StopCheck = std::function<bool()>;

/// A wait has ended at a request to stop.
class Stopped : public RunError {
 public:
  Stopped() : RunError("stopped while reading from Kafka") {}
};

/// Looks up and creates topics. Unlike Cluster it repeats a request, for up to timing::start_up_step,
/// while that fails for reasons that pass. Any call may throw Stopped. Safe to use from any thread.
class Admin {
 public:
  /// All must outlive this.
  Admin(const Options& options, const Cluster& cluster, const Diagnostics& diagnostics, StopCheck stop)
      : options_(options), cluster_(cluster), diagnostics_(diagnostics), stop_(std::move(stop)) {}

  /// Throws RunError unless a broker answers.
  void connect() const;

  [[nodiscard]] Attempt<PartitionCounts> partition_counts(const std::vector<std::string>& topics) const;
  [[nodiscard]] Attempt<Offsets> offsets_at(Mark mark, const Partitions& partitions) const;
  /// Gives its number of partitions, also if another process got there first.
  [[nodiscard]] Attempt<int> create(NewTopic topic) const;
  /// Empty if weir may not read it, which is worth a warning if the topic `is_written`.
  [[nodiscard]] Attempt<Properties> config_of(const std::string& topic, bool is_written) const;

  /// Repeats a request that gives an Attempt.
  template <class Request>
  [[nodiscard]] auto persist(const Request& request) const {
    const Deadline deadline(timing::start_up_step);
    while (true) {
      auto answer = request();
      if (answer || answer.error().is_permanent() || deadline.passed()) return answer;
      pause();
    }
  }

  /// Waits for the members of the group that `matter` to leave it, for as long as the session of a dead one
  /// may last. Gives the name of one that stays.
  [[nodiscard]] std::optional<std::string> outwait_members(
      Millis session, const std::function<bool(std::string_view name)>& matter) const;

  /// Throws RunError at a failure. `action` is such as "look up the topics".
  template <class T>
  [[nodiscard]] T require(std::string_view action, Attempt<T> answer) const {
    if (!answer) fail(action, answer.error());
    return *std::move(answer);
  }

  /// persist(), and then require().
  template <class Request>
  [[nodiscard]] auto insist(std::string_view action, const Request& request) const {
    return require(action, persist(request));
  }

  /// `what` is such as "input topic". The hint is a similar name, if the cluster has one.
  [[nodiscard]] RunError missing(std::string_view what, const std::string& topic, std::string hint) const;

  /// Waits a moment.
  void pause() const;

 private:
  [[nodiscard]] Attempt<void> request_creation(const NewTopic& topic) const;
  [[noreturn]] void fail(std::string_view action, const Failure& failure) const;

  const Options& options_;
  const Cluster& cluster_;
  const Diagnostics& diagnostics_;
  StopCheck stop_;
};

}  // namespace weir::kafka
