#pragma once

#include <algorithm>
#include <chrono>

namespace weir::kafka {

using Clock = std::chrono::steady_clock;
using Millis = std::chrono::milliseconds;

/// Every interval and timeout of the transport. docs/kafka.md states those that users meet.
namespace timing {

inline constexpr Millis commit_interval{100};
/// The longest that a thread sleeps before it looks for a stop request.
inline constexpr Millis tick{50};
/// How long a worker sleeps while it waits for a changelog.
inline constexpr Millis restore_wait{2};
/// For the first answer from any broker.
inline constexpr Millis connect{8'000};
/// After this a refusal counts, if no other broker has answered.
inline constexpr Millis first_ping{1'000};
/// For each later step of start-up.
inline constexpr Millis start_up_step{15'000};
/// For one request that is repeated if it fails.
inline constexpr Millis request{3'000};
/// For a commit or an abort, or for room in the producer's queue.
inline constexpr Millis commit{10'000};
/// After this the broker aborts an open transaction. It outlasts a quick restart of a broker, during
/// which some versions of Kafka lose the markers of the transactions that they abort.
inline constexpr Millis transaction{30'000};
/// For each part of stopping: learning how the last commit ended, leaving the group, and closing.
inline constexpr Millis shutdown_step{3'000};
inline constexpr Millis session{10'000};
inline constexpr Millis heartbeat{1'000};
/// A new member gets its partitions in a second round of the rebalance, once the others have given them up.
inline constexpr Millis second_round = session;
inline constexpr Millis first_backoff{20};
inline constexpr Millis longest_backoff{1'000};
/// Between looks at whether the topics still exist, and whether every partition has an owner.
inline constexpr Millis cluster_check{2'000};
/// Between deletions of what the group has read from its repartition topics.
inline constexpr Millis purge{30'000};
/// For the output to become readable at the end: `transaction`, the broker's sweep of 10 s, and a margin.
inline constexpr Millis readable{45'000};
/// Between two log lines about the same trouble.
inline constexpr Millis repeat_warning{10'000};
/// How long a load must stand still, after a failure, before a process takes it over again.
inline constexpr Millis first_stand_by{2'000};
inline constexpr Millis longest_stand_by{16'000};
/// To be fenced out of the group twice within this time means that another process has our name.
inline constexpr Millis rivalry{60'000};
/// For this long after a session has timed out, being fenced is no sign of such a process.
inline constexpr Millis lapse{30'000};

}  // namespace timing

class Deadline {
 public:
  explicit Deadline(Millis from_now) : at_(Clock::now() + from_now) {}

  [[nodiscard]] bool passed() const { return Clock::now() >= at_; }
  [[nodiscard]] Millis left() const {
    return std::max(Millis{0}, std::chrono::ceil<Millis>(at_ - Clock::now()));
  }

 private:
  Clock::time_point at_;
};

/// As librdkafka takes a timeout.
inline int as_int(Millis duration) { return static_cast<int>(duration.count()); }

}  // namespace weir::kafka
