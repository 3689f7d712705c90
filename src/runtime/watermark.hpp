#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "operators/event_time.hpp"

namespace weir::runtime {

/// How a task stands with its input.
struct Standing {
  /// Stored data, in repartition topics. Each is further on than the last.
  enum class Status : std::uint8_t {
    busy,
    caught_up,
    /// It has been quiet for idle_millis, or its input has ended.
    idle,
  };
  static constexpr std::int64_t idle_millis = 10'000;

  Status status = Status::busy;
  /// Since its last row, unless it is busy.
  std::int64_t quiet_millis = 0;
};

/// The event time of one segment in one partition: the highest that it has seen, but no higher than the
/// slowest task upstream has come. It never goes back.
class Watermark {
 public:
  /// Adds a repartition topic, to which so many tasks send. Feeds are numbered from 0.
  void add_feed(std::size_t senders, bool moves_time);

  [[nodiscard]] std::int64_t value() const { return value_; }
  /// Time has run to infinity, for all that closes. value() is where it stood before.
  [[nodiscard]] bool is_closed() const { return is_closed_; }

  // These return whether value() has moved.

  /// A row of this time, less the allowed lateness, has come straight from a source.
  bool see(std::int64_t time) {
    if (time <= highest_) return false;
    highest_ = time;
    return settle();
  }
  /// A task upstream has said where it stands. Each of its rows says that it is busy.
  bool hear(std::size_t feed, std::size_t sender, std::int64_t watermark, Standing standing);
  /// What that task has said is old news, so it counts as busy until it speaks again.
  void doubt(std::size_t feed, std::size_t sender) { feeds_[feed].senders[sender].standing = {}; }
  /// IDLE_TIMEOUT: once the input has been quiet that long, time is as far ahead as it has been quiet.
  bool pass_quiet_time(std::int64_t quiet_millis, std::int64_t timeout);
  /// Nothing more will come from upstream in this run.
  bool release();
  void close() { is_closed_ = true; }

  /// The least of the task's own standing and that of all tasks upstream.
  [[nodiscard]] Standing with_upstream(Standing own) const;
  /// See Task::frontier().
  [[nodiscard]] std::int64_t frontier(std::size_t feed) const;
  struct Holder {
    std::size_t feed = 0;
    std::size_t sender = 0;
  };
  /// The task upstream that keeps value() below the highest time seen, if one does.
  [[nodiscard]] std::optional<Holder> holder() const;

  // What is committed with the state. The feeds are those that it was written with.
  void write(Buffer& out) const;
  void read(std::string_view bytes);

 private:
  struct Sender {
    std::int64_t watermark = operators::start_of_time;
    /// The highest time when it last said that it was idle.
    std::int64_t idle_through = operators::start_of_time;
    Standing standing;
  };
  struct Feed {
    std::vector<Sender> senders;
    bool moves_time = false;
  };

  void find_slowest();
  bool settle();

  std::vector<Feed> feeds_;
  std::int64_t highest_ = operators::start_of_time;
  std::int64_t slowest_ = operators::end_of_time;
  std::int64_t value_ = operators::start_of_time;
  /// The highest time before the input fell quiet, while it is so.
  std::optional<std::int64_t> quiet_from_;
  bool is_released_ = false;
  bool is_closed_ = false;
};

}  // namespace weir::runtime
