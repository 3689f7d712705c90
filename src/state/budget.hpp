#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <string>

namespace weir::state {

/// What malloc takes for `size` bytes. Of small ones glibc's takes more, for its header. Of the others
/// jemalloc does, which has four sizes for each power of two.
constexpr std::size_t allocated_bytes(std::size_t size) {
  if (size <= 128) return std::max<std::size_t>(32, (size + 23) / 16 * 16);
  const std::size_t step = std::bit_floor(size - 1) / 4;
  return (size + step - 1) & ~(step - 1);
}

/// What a string takes besides itself.
inline std::size_t heap_bytes(const std::string& text) {
  constexpr std::size_t inline_capacity = std::string().capacity();
  return text.capacity() > inline_capacity ? allocated_bytes(text.capacity() + 1) : 0;
}

/// The memory that all the shards of a storage may take.
class Budget {
 public:
  /// One shard's use.
  class Share {
   public:
    explicit Share(Budget& budget)
        : budget_(budget), step_(std::min<std::size_t>(budget.limit_ / 1024, std::size_t{64} << 10U)) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { report(0); }

    /// Reports in steps, since all workers read the total for each record.
    void update(std::size_t bytes) {
      if (bytes > reported_ + step_ || bytes + step_ < reported_) report(bytes);
    }
    void report(std::size_t bytes) {
      budget_.used_.fetch_add(bytes - reported_, std::memory_order_relaxed);  // wraps around to subtract
      reported_ = bytes;
    }

   private:
    Budget& budget_;
    std::size_t step_;
    std::size_t reported_ = 0;
  };

  explicit Budget(std::size_t limit) : limit_(limit) {}

  [[nodiscard]] bool is_exceeded() const { return used_.load(std::memory_order_relaxed) > limit_; }

 private:
  std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
};

}  // namespace weir::state
