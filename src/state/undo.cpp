#include "state/undo.hpp"

#include "state/shard.hpp"

namespace weir::state {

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
