#include "base/arena.hpp"

namespace weir {

void* Arena::allocate_in_new_block(std::size_t size) {
  // Each record's first allocation comes here, and finds a block waiting.
  const auto add_block = [] [[gnu::cold, gnu::noinline]] (std::vector<Block> & blocks, std::size_t bytes) {
    return blocks.emplace_back(Block(new std::byte[bytes])).get();
  };
  if (size > block_bytes) {
    oversized_bytes_ += size;
    return add_block(oversized_, size);
  }
  if (next_block_ == blocks_.size()) add_block(blocks_, block_bytes);
  std::byte* start = blocks_[next_block_++].get();
  free_ = std::span(start, block_bytes).subspan(size);
  return start;
}

}  // namespace weir
