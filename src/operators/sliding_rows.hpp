#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "operators/summaries.hpp"
#include "state/shard.hpp"

namespace weir::operators {

/// The rows of one key's sliding frame: a queue in the shard that knows the summary of all that it holds.
/// Nothing is ever subtracted, so it serves every aggregate, and no rounding error outlasts its row.
///
/// Rows are numbered. Those from `pivot` on have one running summary. Those before it are cut into blocks,
/// each a power of two long and aligned to its length, and each block has the summary from its start to the
/// pivot. To drop a row, its block is cut into smaller ones. Their summaries are at hand, since a row is
/// stored with those of the blocks that end with it.
///
/// So a push or a pop touches a few entries on average, and at worst the logarithm of the number of rows.
/// Two stacks would have the same average, but rewrite a whole frame for one record.
class SlidingRows {
 public:
  /// The shard and the summaries must outlive it.
  SlidingRows(state::Shard& shard, std::size_t max_entry_bytes, Summaries& summaries)
      : shard_(shard), max_entry_bytes_(max_entry_bytes), summaries_(summaries) {}

  /// Turns to the queue of `key`, which begins no other's key. `header` is what header() last gave for it,
  /// or empty. What follows keeps summaries in the arena.
  void open(std::string_view key, std::string_view header, Arena& arena);
  /// For the caller to store under the key. The rest is in entries whose keys begin with that.
  [[nodiscard]] std::string_view header();

  [[nodiscard]] std::int64_t size() const { return end_ - start_; }
  /// Greater than that of any row that it holds.
  [[nodiscard]] std::int64_t next_number() const { return end_; }
  /// Of the first row.
  [[nodiscard]] std::int64_t oldest_time() const { return oldest_time_; }
  /// The summary of all its rows. It lasts until the next pop().
  [[nodiscard]] Summary summary();

  void push(std::int64_t time, Summary row);
  void pop();

 private:
  /// A block before the pivot.
  struct Step {
    std::int64_t end = 0;
    Summary to_pivot;
  };

  std::string_view key_of(char kind, std::int64_t number);
  std::string_view stored(char kind, std::int64_t number);
  /// What an entry that has `used` bytes of its value may still take.
  [[nodiscard]] std::size_t room(std::size_t used) const;
  Step step_at(std::int64_t start);
  Summary block(std::int64_t end, std::int64_t length);
  /// Cuts the rows from the first to `end` into blocks. `rest` is the summary from there to the pivot.
  void cut(std::int64_t end, Summary rest);

  state::Shard& shard_;
  std::size_t max_entry_bytes_;
  Summaries& summaries_;
  Arena* arena_ = nullptr;
  Buffer key_;
  std::size_t key_bytes_ = 0;
  Buffer value_;

  std::int64_t start_ = 0;
  std::int64_t pivot_ = 0;
  std::int64_t end_ = 0;
  std::int64_t oldest_time_ = 0;
  Summary from_pivot_;
};

}  // namespace weir::operators
