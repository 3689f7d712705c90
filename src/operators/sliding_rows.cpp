#include "operators/sliding_rows.hpp"

#include <algorithm>
#include <bit>

#include "operators/stateful.hpp"

namespace weir::operators {
namespace {

/// A row's time, and the summaries of the blocks that end with it, shortest first. No block that starts with
/// the queue's first row is ever asked for, so row 0 has no entry.
constexpr char row_entry = 'r';
/// A Step, under the number of its first row.
constexpr char step_entry = 's';

/// Covers an entry's numbers, and a failure in place of each summary that it has no room for.
constexpr std::size_t reserved_bytes = 4096;

/// The longest block that ends at `end` and does not start before `start`.
std::int64_t longest_block(std::int64_t start, std::int64_t end) {
  const std::uint64_t aligned = std::uint64_t{1} << std::countr_zero(static_cast<std::uint64_t>(end));
  return static_cast<std::int64_t>(
      std::min(aligned, std::bit_floor(static_cast<std::uint64_t>(end - start))));
}

}  // namespace

void SlidingRows::open(std::string_view key, std::string_view header, Arena& arena) {
  arena_ = &arena;
  key_.clear();
  key_ += key;
  key_bytes_ = key.size();
  start_ = pivot_ = end_ = 0;
  from_pivot_ = {};
  if (header.empty()) return;
  packed::Reader reader(header);
  start_ = reader.integer();
  pivot_ = reader.integer();
  end_ = reader.integer();
  oldest_time_ = reader.integer();
  require_sound(reader);
  from_pivot_ = arena.copy(reader.rest());
}

std::string_view SlidingRows::header() {
  value_.clear();
  for (const std::int64_t number : {start_, pivot_, end_, oldest_time_}) packed::put_integer(value_, number);
  value_ += from_pivot_;
  return value_.view();
}

std::string_view SlidingRows::key_of(char kind, std::int64_t number) {
  key_.end_at(key_.view().begin() + key_bytes_);
  key_ += kind;
  packed::put_integer(key_, number);
  return key_.view();
}

/// A missing entry gives no bytes, which its reader finds unsound.
std::string_view SlidingRows::stored(char kind, std::int64_t number) {
  return shard_.get(key_of(kind, number)).value_or("");
}

std::size_t SlidingRows::room(std::size_t used) const {
  return max_entry_bytes_ - std::min(max_entry_bytes_, key_bytes_ + used + reserved_bytes);
}

SlidingRows::Step SlidingRows::step_at(std::int64_t start) {
  if (start == pivot_) return {.end = pivot_};
  packed::Reader reader(stored(step_entry, start));
  const std::int64_t end = reader.integer();
  require_sound(reader);
  return {.end = end, .to_pivot = reader.rest()};
}

Summary SlidingRows::block(std::int64_t end, std::int64_t length) {
  packed::Reader reader(stored(row_entry, end - 1));
  reader.integer();
  Summary summary;
  for (; length > 0; length /= 2) summary = reader.text();
  require_sound(reader);
  return summary;
}

Summary SlidingRows::summary() { return summaries_.merge(step_at(start_).to_pivot, from_pivot_, *arena_); }

void SlidingRows::push(std::int64_t time, Summary row) {
  from_pivot_ = Summaries::fit(summaries_.merge(from_pivot_, row, *arena_), room(0));
  if (end_++ == start_) {
    oldest_time_ = time;
    return;
  }
  value_.clear();
  packed::put_integer(value_, time);
  const std::int64_t longest = longest_block(start_ + 1, end_);
  Summary summary = row;
  for (std::int64_t length = 1; length <= longest; length *= 2) {
    if (length > 1) summary = summaries_.merge(block(end_ - (length / 2), length / 2), summary, *arena_);
    packed::put_text(value_, Summaries::fit(summary, room(value_.view().size())));
  }
  shard_.put(key_of(row_entry, end_ - 1), value_.view(), state::never);
}

void SlidingRows::pop() {
  std::int64_t end = end_;
  if (start_ == pivot_) {
    pivot_ = end_;
    from_pivot_ = {};
  } else {
    end = step_at(start_).end;
    shard_.erase(key_of(step_entry, start_));
  }
  if (start_ > 0) shard_.erase(key_of(row_entry, start_));
  if (++start_ == end_) {
    start_ = pivot_ = end_ = 0;
    return;
  }
  if (start_ < end) cut(end, step_at(end).to_pivot);
  packed::Reader first(stored(row_entry, start_));
  oldest_time_ = first.integer();
  require_sound(first);
}

void SlidingRows::cut(std::int64_t end, Summary rest) {
  while (end > start_) {
    const std::int64_t length = longest_block(start_, end);
    rest = Summaries::fit(summaries_.merge(block(end, length), rest, *arena_), room(0));
    value_.clear();
    packed::put_integer(value_, end);
    value_ += rest;
    end -= length;
    shard_.put(key_of(step_entry, end), value_.view(), state::never);
  }
}

}  // namespace weir::operators
