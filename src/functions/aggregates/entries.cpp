#include "functions/aggregates/entries.hpp"

#include <span>

namespace weir::functions {

std::string_view EntryLayout::single(std::int64_t number, Value value) const {
  thread_local Buffer list;
  list.clear();
  if (has_numbers) packed::put_integer(list, number);
  packed::put(list, value, type);
  return list.view();
}

std::size_t EntryLayout::count(std::string_view state, Frame& frame) const {
  std::size_t entries = 0;
  for (EntryCursor entry(state, *this, frame); entry; entry.advance()) ++entries;
  return entries;
}

Value EntryLayout::unpack(const Entry& entry, Frame& frame) const {
  packed::Reader reader(entry.value);
  const Value value = reader.value(type, frame.arena);
  return has_read_all(reader, frame) ? value : Value();
}

Value EntryLayout::unpack_all(std::string_view state, Frame& frame) const {
  const std::span<Value> values = frame.arena.array<Value>(count(state, frame));
  packed::Reader reader(state);
  for (Value& value : values) {
    if (has_numbers) reader.integer();
    value = reader.value(type, frame.arena);
  }
  return has_read_all(reader, frame) ? Value::of_items(values) : Value();
}

void EntryCursor::advance() {
  const std::string_view rest = reader_.rest();
  entry_ = {};
  if (rest.empty()) return;
  if (layout_.has_numbers) entry_.number = reader_.integer();
  entry_.value = reader_.skip(layout_.type);
  if (reader_.is_sound()) {
    entry_.bytes = rest.substr(0, rest.size() - reader_.rest().size());
  } else {
    fail_damaged(frame_);
  }
}

}  // namespace weir::functions
