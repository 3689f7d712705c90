#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>

#include "runtime/output.hpp"
#include "runtime/pipeline.hpp"
#include "transport/files/source.hpp"

namespace weir::files {

/// Workers take turns to read a batch, process theirs side by side, and deliver in the order in which
/// they read. So what is delivered, a failure included, does not depend on how many there are.
class Relay {
 public:
  /// Each is called by one thread at a time, and returns false to end the run.
  struct Ends {
    std::function<bool(Batch&)> read;
    std::function<bool(const runtime::Output&)> deliver;
  };

  /// Both must outlive this.
  Relay(const runtime::Pipeline& pipeline, const runtime::Wiring& wiring)
      : pipeline_(pipeline), wiring_(wiring) {}

  /// Uses the calling thread as one of the workers. Rethrows the first exception in input order.
  void run(int workers, const Ends& ends);

  /// Whether nothing more will be delivered, so that a `read` that waits should give up.
  [[nodiscard]] bool is_over() const { return over_; }

 private:
  void work(const Ends& ends);
  /// The caller holds `deliver_mutex_`.
  void end(std::exception_ptr error);

  const runtime::Pipeline& pipeline_;
  const runtime::Wiring& wiring_;

  std::mutex read_mutex_;
  std::uint64_t batches_read_ = 0;
  bool drained_ = false;

  std::mutex deliver_mutex_;
  std::condition_variable turn_;
  std::uint64_t batches_delivered_ = 0;
  std::atomic<bool> over_ = false;
  std::exception_ptr error_;
};

}  // namespace weir::files
