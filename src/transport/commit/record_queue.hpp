#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "base/arena.hpp"
#include "base/record.hpp"
#include "transport/commit/offsets.hpp"

namespace weir::commit {

/// A record as the log hands it in.
struct Arrival {
  Record record;
  std::int32_t leader_epoch = Position::unknown_epoch;
  /// Its headers are malformed, so it is for a dead letter.
  bool is_unreadable = false;
};

/// Copies of the records of one partition that wait for their turn.
class RecordQueue {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  /// The memory that is held.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Copies all but the topic's name.
  void push(const Arrival& arrival);
  [[nodiscard]] const Arrival& front() const { return chunks_[chunk_].arrivals[position_]; }
  /// The record's bytes last until release(), since output borrows them.
  void pop();
  void release();

 private:
  struct Chunk {
    Arena arena;
    std::vector<Arrival> arrivals;
    std::size_t bytes = 0;

    [[nodiscard]] bool is_full() const;
  };

  std::deque<Chunk> chunks_;
  // Where the front is, or will be.
  std::size_t chunk_ = 0;
  std::size_t position_ = 0;
  std::size_t size_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace weir::commit
