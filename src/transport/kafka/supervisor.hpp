#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "transport/kafka/global_feed.hpp"
#include "transport/kafka/job.hpp"
#include "transport/kafka/load.hpp"
#include "transport/kafka/watches.hpp"

namespace weir::kafka {

/// What outlasts a Supervisor whose state turns out to be corrupt, so that the next goes on from there.
struct Course {
  using Loads = std::vector<std::unique_ptr<Load>>;

  /// Names the process.
  std::string instance;
  Loads literals;
  /// They start to read as they are made, so not before the workers have started.
  std::function<Loads()> open_files;
  Loads files;
  bool has_finish_line = false;
};

/// Runs the loaders, the workers and the feed of the GLOBAL tables, and beside them watches the topics, the
/// group and the finish line.
class Supervisor {
 public:
  /// Both must outlive this.
  Supervisor(Job& job, Course& course);

  /// Gives whether the finish line was reached. Throws the first error of any thread, once all have stopped.
  [[nodiscard]] bool run();

 private:
  /// If `work` fails, the job ends.
  void guard(const std::function<void()>& work);
  void fail(std::exception_ptr error, bool is_corruption);
  void start_thread(std::function<void()> work);
  [[nodiscard]] bool lead();
  void start_loader(Load& load);
  void write_literals();
  void start_workers();
  void await_global_tables();
  void pause();
  void draw_finish_line();
  [[nodiscard]] bool at_finish_line();

  Job& job_;
  Course& course_;
  TopicWatch topic_watch_;
  GroupWatch group_watch_;
  Purger purger_;
  std::unique_ptr<GlobalFeed> feed_;
  std::atomic<int> loading_ = 0;
  std::mutex mutex_;
  std::exception_ptr error_;
  std::atomic<bool> is_corrupt_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace weir::kafka
