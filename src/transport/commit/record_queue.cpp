#include "transport/commit/record_queue.hpp"

#include <span>

#include "base/limits.hpp"

namespace weir::commit {
namespace {

/// Most chunks then fit in one block of their arena.
constexpr std::size_t chunk_arena_bytes = 56 * limits::kib;
constexpr std::size_t chunk_records = 1024;

Bytes copy_of(const Bytes& bytes, Arena& arena) { return bytes ? Bytes(arena.copy(*bytes)) : std::nullopt; }

}  // namespace

bool RecordQueue::Chunk::is_full() const {
  return arena.used() >= chunk_arena_bytes || arrivals.size() == chunk_records;
}

void RecordQueue::push(const Arrival& arrival) {
  if (chunks_.empty() || chunks_.back().is_full()) chunks_.emplace_back();
  Chunk& chunk = chunks_.back();
  const std::size_t used_before = chunk.arena.used();
  Record& record = chunk.arrivals.emplace_back(arrival).record;
  record.key = copy_of(record.key, chunk.arena);
  record.value = copy_of(record.value, chunk.arena);
  if (!record.headers.empty()) {
    const std::span<Header> headers = chunk.arena.array<Header>(record.headers.size());
    for (std::size_t index = 0; index < headers.size(); ++index) {
      const Header& header = record.headers[index];
      headers[index] = {chunk.arena.copy(header.name), copy_of(header.value, chunk.arena)};
    }
    record.headers = headers;
  }
  const std::size_t added = chunk.arena.used() - used_before + sizeof(Arrival);
  chunk.bytes += added;
  bytes_ += added;
  ++size_;
}

void RecordQueue::pop() {
  --size_;
  const Chunk& chunk = chunks_[chunk_];
  if (++position_ < chunk.arrivals.size() || !chunk.is_full()) return;
  ++chunk_;
  position_ = 0;
}

void RecordQueue::release() {
  for (; chunk_ > 0; --chunk_) {
    bytes_ -= chunks_.front().bytes;
    chunks_.pop_front();
  }
  if (!empty() || position_ == 0) return;
  // A trickle of records uses one chunk again and again.
  Chunk& last = chunks_.front();
  last.arena.reset();
  last.arrivals.clear();
  last.bytes = 0;
  bytes_ = 0;
  position_ = 0;
}

}  // namespace weir::commit
