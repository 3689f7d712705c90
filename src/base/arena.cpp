#include "base/arena.hpp"

namespace weir {

void* Arena::allocate_in_new_block(std::size_t size) {
  const auto make_block = [](std::size_t bytes) { return Block(new std::byte[bytes]); };
  if (size > block_bytes) {
    oversized_bytes_ += size;
    return oversized_.emplace_back(make_block(size)).get();
  }
  if (next_block_ == blocks_.size()) blocks_.push_back(make_block(block_bytes));
  std::byte* start = blocks_[next_block_++].get();
  free_ = std::span(start, block_bytes).subspan(size);
  return start;
}

}  // namespace weir
