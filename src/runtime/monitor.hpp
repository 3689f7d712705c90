#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/excerpts.hpp"
#include "runtime/vitals.hpp"

namespace weir::runtime {

/// Where a run leaves word of itself for whoever watches. Safe to use from any thread. The watcher holds its
/// lock only to take what is there, so no worker ever waits for what it does with that.
class Monitor {
 public:
  using Clock = std::chrono::steady_clock;

  enum class Stage : std::uint8_t {
    starting,
    loading_global_tables,
    /// It has started once its workers say so.
    left_to_workers,
    started,
  };

  struct Commits {
    static constexpr auto bounds_seconds =
        std::to_array({0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0});
    /// Those that succeeded, each under the first bound that it is within.
    std::array<std::uint64_t, bounds_seconds.size()> within{};
    std::uint64_t count = 0;
    double seconds = 0;
    std::uint64_t failed = 0;
  };

  struct Report {
    Clock::time_point at;
    std::shared_ptr<const Vitals> vitals;
  };

  struct Snapshot {
    Stage stage = Stage::starting;
    bool is_kafka_in_reach = true;
    /// How long the present wait for a Schema Registry has lasted.
    Clock::duration registry_wait{};
    std::vector<Report> workers;
    Commits commits;
    /// Goes up before and after each write to files, so it is odd during one.
    std::uint64_t writes = 0;
  };

  /// One worker's place in a monitor, for as long as this lives. Until it publishes, it is joining.
  class Post {
   public:
    /// Without a monitor, nothing is ever due.
    explicit Post(Monitor* monitor);
    Post(const Post&) = delete;
    Post& operator=(const Post&) = delete;
    Post(Post&&) = delete;
    Post& operator=(Post&&) = delete;
    ~Post();

    [[nodiscard]] bool is_due() const;
    void publish(Vitals vitals);

   private:
    Monitor* monitor_;
    Clock::time_point due_;
  };

  /// As for Excerpts.
  explicit Monitor(bool counts_by_topic = false)
      : counts_by_topic_(counts_by_topic), excerpts_(counts_by_topic) {}

  void set_stage(Stage stage) { stage_ = stage; }
  void set_kafka_in_reach(bool is_in_reach) { is_kafka_in_reach_ = is_in_reach; }
  /// At least once a second while any thread waits for a Schema Registry.
  void note_registry_wait();
  void note_commit(Clock::duration time, bool has_succeeded);

  /// Around the writing of output that needs no commit.
  void begin_writing() { ++writes_; }
  void end_writing(const Output& output);

  /// Empty ones, in which to gather output until it is committed, and then add().
  [[nodiscard]] Excerpts make_excerpts() const { return Excerpts(counts_by_topic_); }
  void add(Excerpts excerpts);

  // For the watcher.
  [[nodiscard]] Snapshot snapshot() const;
  /// Those that have come since the last call.
  [[nodiscard]] Excerpts collect();

 private:
  bool counts_by_topic_;
  std::atomic<Stage> stage_ = Stage::starting;
  std::atomic<bool> is_kafka_in_reach_ = true;
  std::atomic<std::uint64_t> writes_ = 0;

  mutable std::mutex mutex_;
  std::map<const Post*, Report> reports_;
  Commits commits_;
  Clock::time_point registry_wait_begun_;
  Clock::time_point registry_wait_over_;
  Excerpts excerpts_;
};

/// What one commit is to show in a monitor. Without a monitor it does nothing.
class CommitNotes {
 public:
  explicit CommitNotes(Monitor* monitor = nullptr)
      : monitor_(monitor), excerpts_(monitor != nullptr ? monitor->make_excerpts() : Excerpts()) {}

  void take(const Output& output);
  /// Around the request.
  void begin_commit();
  void end_commit(bool has_succeeded);
  /// The commit is known to have taken place.
  void show();
  void clear();

 private:
  Monitor* monitor_;
  Excerpts excerpts_;
  Monitor::Clock::time_point begun_;
};

}  // namespace weir::runtime
