#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace weir {

/// Memory that is handed out by moving a pointer and taken back all at once.
/// reset() keeps the blocks, so a steady stream of records allocates nothing from the heap.
class Arena {
 public:
  /// Value-initialised objects that live until reset().
  template <class T>
  std::span<T> array(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
    T* first = static_cast<T*>(allocate(count * sizeof(T)));
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }

  /// Uninitialised bytes that live until reset().
  std::span<char> bytes(std::size_t count) { return {static_cast<char*>(allocate(count)), count}; }

  std::string_view copy(std::string_view text) {
    if (text.empty()) return "";
    const std::span<char> room = bytes(text.size());
    std::memcpy(room.data(), text.data(), text.size());
    return {room.data(), room.size()};
  }

  /// The bytes taken since reset(), with what was left over at the ends of blocks.
  [[nodiscard]] std::size_t used() const {
    return next_block_ * block_bytes - free_.size() + oversized_bytes_;
  }

  void reset() {
    if (next_block_ == 0 && oversized_.empty()) return;
    oversized_.clear();
    oversized_bytes_ = 0;
    next_block_ = 0;
    free_ = {};
  }

 private:
  static constexpr std::size_t alignment = alignof(std::max_align_t);
  static constexpr std::size_t block_bytes = std::size_t{64} * 1024;
  using Block = std::unique_ptr<std::byte[]>;  // NOLINT(modernize-avoid-c-arrays): left uninitialised

  void* allocate(std::size_t size) {
    size = (size + alignment - 1) & ~(alignment - 1);
    if (size > free_.size()) return allocate_in_new_block(size);
    void* start = free_.data();
    free_ = free_.subspan(size);
    return start;
  }
  void* allocate_in_new_block(std::size_t size);

  std::span<std::byte> free_;
  std::size_t next_block_ = 0;
  std::vector<Block> blocks_;
  std::vector<Block> oversized_;  // freed by reset(), so one huge record does not keep its memory
  std::size_t oversized_bytes_ = 0;
};

}  // namespace weir
