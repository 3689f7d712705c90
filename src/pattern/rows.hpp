#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "types/packed.hpp"

namespace weir::pattern {

/// The rows of one key that a match may still need, numbered in the order of time. Each is stored once,
/// however many partial matches have it. A row's bytes are its packed columns, and then whatever its owner
/// adds.
class Rows {
 public:
  /// No rows, and the next has this number.
  void reset(std::int64_t first);
  void drop_before(std::int64_t row);

  [[nodiscard]] std::int64_t first() const { return first_; }
  [[nodiscard]] std::int64_t end() const { return base_ + std::ssize(entries_); }
  [[nodiscard]] std::int64_t time(std::int64_t row) const { return entry(row).time; }
  [[nodiscard]] packed::Reader read(std::int64_t row) const {
    const std::size_t from = entry(row).bytes_at;
    return packed::Reader(std::string_view(data_).substr(from, offset_of(row + 1) - from));
  }

  /// Some of the rows with their times, as stored data.
  [[nodiscard]] std::string_view stored(std::int64_t from, std::int64_t to) const {
    return std::string_view(data_).substr(offset_of(from), offset_of(to) - offset_of(from));
  }
  /// Makes that of one new row.
  static void store(std::int64_t time, std::string_view bytes, Buffer& out) {
    packed::put_integer(out, time);
    packed::put_text(out, bytes);
  }
  /// Returns whether they were sound.
  bool append(std::string_view stored);

  [[nodiscard]] std::size_t heap_bytes() const {
    return data_.capacity() + (entries_.capacity() * sizeof(Entry));
  }

 private:
  struct Entry {
    std::int64_t time;
    std::size_t at;
    std::size_t bytes_at;
  };

  [[nodiscard]] const Entry& entry(std::int64_t row) const { return entries_[row - base_]; }
  [[nodiscard]] std::size_t offset_of(std::int64_t row) const {
    return row == end() ? data_.size() : entry(row).at;
  }

  std::string data_;
  std::vector<Entry> entries_;
  /// The number of the first entry. Dropped rows stay until they are the greater part.
  std::int64_t base_ = 0;
  std::int64_t first_ = 0;
};

}  // namespace weir::pattern
