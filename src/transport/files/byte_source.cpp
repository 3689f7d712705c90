#include "transport/files/byte_source.hpp"

namespace weir::files {

bool Lookahead::extend() {
  buffer_.erase(0, std::exchange(taken_, 0));
  const std::size_t before = buffer_.size();
  buffer_.resize(before + chunk_bytes);
  const std::size_t count = inner_->read(std::span(buffer_).subspan(before));
  buffer_.resize(before + count);
  return count > 0;
}

std::size_t Lookahead::read(std::span<char> room) {
  if (held().empty()) return inner_->read(room);
  const std::size_t count = held().copy(room.data(), room.size());
  take(count);
  return count;
}

}  // namespace weir::files
