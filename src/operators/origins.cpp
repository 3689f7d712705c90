#include "operators/origins.hpp"

#include <algorithm>

#include "operators/stateful.hpp"
#include "state/storage.hpp"

namespace weir::operators {
namespace {

std::string key_of_source(std::size_t number) {
  Buffer key;
  key += origins_key;
  packed::put_integer(key, static_cast<std::int64_t>(number));
  return std::string(key.view());
}

}  // namespace

Origins::Origins(state::Shard& shard) : shard_(shard) {
  for (; const Bytes stored = shard.get(key_of_source(written_)); ++written_) {
    packed::Reader reader(*stored);
    sources_.push_back({.topic = std::string(reader.text()), .file = std::string(reader.text())});
    require_sound(reader);
  }
}

std::size_t Origins::number_of(const Record& origin) {
  const auto is_its = [&](const Source& source) {
    return source.topic == origin.topic && source.file == origin.file;
  };
  if (last_ < sources_.size() && is_its(sources_[last_])) return last_;
  last_ = std::ranges::find_if(sources_, is_its) - sources_.begin();
  if (last_ == sources_.size())
    sources_.push_back({.topic = std::string(origin.topic), .file = std::string(origin.file)});
  return last_;
}

void Origins::pack(Buffer& out, const Record& origin) {
  packed::put_integer(out, static_cast<std::int64_t>(number_of(origin)));
  packed::put_integer(out, origin.partition);
  packed::put_integer(out, origin.offset);
  packed::put_integer(out, origin.line);
  packed::put_integer(out, std::ssize(origin.headers));
  for (const Header& header : origin.headers) {
    packed::put_text(out, header.name);
    out += static_cast<char>(header.value.has_value());
    if (header.value) packed::put_text(out, *header.value);
  }
}

const Record& Origins::unpack(packed::Reader& reader, std::int64_t timestamp, Arena& arena) const {
  Record& origin = arena.array<Record>(1).front();
  const auto number = static_cast<std::size_t>(reader.integer());
  origin.partition = static_cast<std::int32_t>(reader.integer());
  origin.offset = reader.integer();
  origin.line = reader.integer();
  origin.timestamp = timestamp;
  const auto count = static_cast<std::size_t>(reader.integer());
  if (number >= sources_.size() || count > reader.rest().size())
    throw state::CorruptState("a stored row does not say where it came from");
  origin.topic = sources_[number].topic;
  origin.file = sources_[number].file;
  if (count > 0) {
    const std::span<Header> headers = arena.array<Header>(count);
    for (Header& header : headers) {
      header.name = reader.text();
      if (reader.byte() != 0) header.value = reader.text();
    }
    origin.headers = headers;
  }
  require_sound(reader);
  return origin;
}

void Origins::write_down() {
  for (; written_ < sources_.size(); ++written_) {
    Buffer value;
    packed::put_text(value, sources_[written_].topic);
    packed::put_text(value, sources_[written_].file);
    shard_.put(key_of_source(written_), value.view(), state::never);
  }
}

}  // namespace weir::operators
