#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

#include "base/limits.hpp"
#include "transport/kafka/row_file.hpp"
#include "transport/kafka/timing.hpp"

namespace weir::kafka {

/// Reads a file on a thread of its own, so that a pipe that goes quiet never holds up a commit.
class ReadAhead {
 public:
  /// What may wait to be taken, beyond one batch.
  static constexpr std::size_t capacity_bytes = 4 * limits::mib;

  struct Piece {
    RowBatch batch;
    /// For each row, that of the file up to and including it.
    std::vector<std::uint64_t> fingerprints;
    /// About the memory that it takes.
    std::size_t bytes = 0;
  };

  /// Both must outlive this.
  ReadAhead(RowFile& file, std::atomic<std::uint64_t>& progress);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ReadAhead(ReadAhead&&) = delete;
  ReadAhead& operator=(ReadAhead&&) = delete;
  ~ReadAhead() { file_.cut_short(); }

  /// The next rows, if any come in time.
  [[nodiscard]] std::optional<Piece> take(Millis wait);
  /// Whether every row was taken. Throws instead if the file failed after them.
  [[nodiscard]] bool ended() const;

 private:
  void fill(const std::stop_token& stop, std::atomic<std::uint64_t>& progress);

  RowFile& file_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Piece> pieces_;
  std::size_t bytes_ = 0;
  bool finished_ = false;
  std::exception_ptr error_;
  std::jthread thread_;  // last, since it uses the rest
};

}  // namespace weir::kafka
