#include "state/undo.hpp"

#include "state/shard.hpp"

namespace weir::state {

void Undo::note(Shard& shard, std::optional<std::string_view> list, std::string_view key, Bytes value,
                std::int64_t due) {
  if (is_rolling_back_) return;
  const auto size_of = [](std::string_view bytes) { return static_cast<std::uint32_t>(bytes.size()); };
  changes_.push_back({.shard = &shard,
                      .start = bytes_.view().size(),
                      .list_size = list.transform(size_of),
                      .key_size = size_of(key),
                      .value_size = value.transform(size_of),
                      .due = due});
  if (list) bytes_ += *list;
  bytes_ += key;
  if (value) bytes_ += *value;
}

void Undo::roll_back_to(Mark mark) {
  is_rolling_back_ = true;
  try {
    for (; changes_.size() > mark; changes_.pop_back()) {
      put_back(changes_.back());
      bytes_.end_at(bytes_.view().data() + changes_.back().start);
    }
  } catch (...) {
    is_rolling_back_ = false;
    throw;
  }
  is_rolling_back_ = false;
}

void Undo::put_back(const Change& change) const {
  const std::string_view bytes = bytes_.view().substr(change.start);
  const std::string_view list = bytes.substr(0, change.list_size.value_or(0));
  const std::string_view key = bytes.substr(list.size(), change.key_size);
  const std::string_view value = bytes.substr(list.size() + key.size(), change.value_size.value_or(0));
  if (change.list_size && change.value_size) {
    change.shard->put_item(list, key, value, change.due);
  } else if (change.list_size) {
    change.shard->erase_item(list, key);
  } else if (change.value_size) {
    change.shard->put(key, value, change.due);
  } else {
    change.shard->erase(key);
  }
}

}  // namespace weir::state
