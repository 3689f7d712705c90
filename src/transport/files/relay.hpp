#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>

#include "runtime/local_tasks.hpp"
#include "runtime/output.hpp"
#include "runtime/pipeline.hpp"
#include "state/storage.hpp"
#include "transport/files/source.hpp"

namespace weir::files {

/// Workers take turns to read a batch, process theirs side by side, and deliver in the order in which
/// they read. So what is delivered, a failure included, does not depend on how many there are.
class Relay {
 public:
  /// Each is called by one thread at a time.
  struct Ends {
    /// False at the end of the input.
    std::function<bool(Batch&)> read;
    /// Asked once, after that.
    std::function<runtime::Ending()> ending;
    /// False to end the run. The tasks are those that made the output.
    std::function<bool(const runtime::Output&, const runtime::LocalTasks&)> deliver;
    /// As for a pipe. No result is then kept back during a read.
    bool read_may_wait = true;
  };

  /// All must outlive this.
  Relay(const runtime::Pipeline& pipeline, const runtime::Wiring& wiring, state::Storage& storage)
      : pipeline_(pipeline), wiring_(wiring), storage_(storage) {}

  /// Uses the calling thread as one of the workers. Each has tasks of its own, so a script with state takes
  /// only one. Rethrows the first exception in input order.
  void run(int workers, const Ends& ends);

  /// From within a `read` that waits: lets the wall clock act, and delivers what that gives.
  void idle();

  /// Whether nothing more will be delivered, so that a `read` that waits should give up.
  [[nodiscard]] bool is_over() const { return over_; }

 private:
  struct Parcel;
  struct Worker;

  void work(const Ends& ends);
  /// Reads a batch and processes it, or finishes the tasks. False if another worker has met the end.
  bool take_batch(Worker& worker);
  /// Delivers those whose turn it is, and waits for the turn of more until it keeps no more than so many.
  void deliver_finished(Worker& worker, std::size_t most_kept);
  /// Also the output that the batch in hand has so far. Returns whether to go on.
  bool deliver_so_far(Worker& worker);
  /// Waits for the parcel's turn, and delivers and clears its output. Returns whether to go on.
  bool deliver(const Worker& worker, Parcel& parcel, std::unique_lock<std::mutex>& lock);
  /// The caller holds `deliver_mutex_`.
  void end(std::exception_ptr error);

  const runtime::Pipeline& pipeline_;
  const runtime::Wiring& wiring_;
  state::Storage& storage_;

  std::mutex read_mutex_;
  std::uint64_t batches_read_ = 0;
  bool drained_ = false;
  Worker* reader_ = nullptr;

  std::mutex deliver_mutex_;
  std::condition_variable turn_;
  std::uint64_t batches_delivered_ = 0;
  std::atomic<bool> over_ = false;
  std::exception_ptr error_;
};

}  // namespace weir::files
