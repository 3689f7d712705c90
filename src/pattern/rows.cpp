#include "pattern/rows.hpp"

namespace weir::pattern {

void Rows::reset(std::int64_t first) {
  data_.clear();
  entries_.clear();
  base_ = first_ = first;
}

bool Rows::append(std::string_view stored) {
  const std::size_t end = data_.size() + stored.size();
  data_ += stored;
  packed::Reader reader(stored);
  while (!reader.rest().empty() && reader.is_sound()) {
    const std::size_t at = end - reader.rest().size();
    const std::int64_t time = reader.integer();
    const std::size_t size = reader.text().size();
    entries_.push_back({.time = time, .at = at, .bytes_at = end - reader.rest().size() - size});
  }
  return reader.is_sound();
}

void Rows::drop_before(std::int64_t row) {
  if (row <= first_) return;
  first_ = row;
  const std::size_t dropped = offset_of(row);
  if (dropped <= data_.size() / 2) return;
  data_.erase(0, dropped);
  entries_.erase(entries_.begin(), entries_.begin() + (row - base_));
  base_ = row;
  for (Entry& kept : entries_) {
    kept.at -= dropped;
    kept.bytes_at -= dropped;
  }
}

}  // namespace weir::pattern
