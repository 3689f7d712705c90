#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "base/record.hpp"
#include "base/short_bytes.hpp"

namespace weir::state {

class Shard;

/// What a task's shards held before the record in hand, so that a record that fails leaves no trace.
class Undo {
 public:
  using Mark = std::size_t;

  [[nodiscard]] Mark mark() const { return changes_.size(); }
  /// Puts back what was there at the mark, with its due time.
  void roll_back_to(Mark mark);
  /// The changes so far stand.
  void clear() {
    changes_.clear();
    bytes_.clear();
  }

  /// For shards: an entry, or with `list` an item, is about to change from `value`, which is copied.
  [[gnu::always_inline]] void note(Shard& shard, std::optional<std::string_view> list, std::string_view key,
                                   Bytes value, std::int64_t due) {
    if (is_rolling_back_) return;
    Change& change = changes_.emplace_back();
    change.shard = &shard;
    change.start = bytes_.view().size();
    change.due = due;
    if (list) change.list_size = keep(*list);
    change.key_size = keep(key);
    if (value) change.value_size = keep(*value);
  }

 private:
  struct Change {
    Shard* shard;
    std::size_t start;  // in bytes_: the list, the key and the value, one after another
    std::optional<std::uint32_t> list_size;
    std::uint32_t key_size;
    std::optional<std::uint32_t> value_size;
    std::int64_t due;
  };

  [[gnu::always_inline]] std::uint32_t keep(std::string_view bytes) {
    append_bytes(bytes_, bytes);
    return static_cast<std::uint32_t>(bytes.size());
  }
  void put_back(const Change& change) const;

  std::vector<Change> changes_;
  Buffer bytes_;
  bool is_rolling_back_ = false;
};

}  // namespace weir::state
