#include "operators/pattern_keys.hpp"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "operators/stateful.hpp"
#include "state/storage.hpp"

namespace weir::operators {
namespace {

constexpr char chunk_tag = 1;
/// An entry with more bytes of rows than this gives them to a chunk.
constexpr std::size_t tail_bytes = 512;
static_assert(2 * tail_bytes <= PatternKeys::overhead_bytes);
/// Matching so many rows again costs about as much as finding a matcher that has gone cold.
constexpr std::int64_t few_rows = 8;
/// What a matcher takes beyond what it counts: its place in the table, and its many small vectors.
constexpr std::size_t matcher_overhead_bytes = sizeof(PatternKeys::Key) + 512;

void require(bool is_sound) {
  if (!is_sound) throw state::CorruptState("the stored rows of a pattern are malformed");
}

void write_progress(const pattern::Progress& progress, Buffer& out) {
  for (const std::int64_t number : {progress.next_start, progress.seen, progress.given, progress.matches,
                                    progress.covered, progress.now, progress.abandoned})
    packed::put_integer(out, number);
  out += static_cast<char>(progress.excess);
}

pattern::Progress read_progress(packed::Reader& reader) {
  return {.next_start = reader.integer(),
          .seen = reader.integer(),
          .given = reader.integer(),
          .matches = reader.integer(),
          .covered = reader.integer(),
          .now = reader.integer(),
          .abandoned = reader.integer(),
          .excess = static_cast<pattern::Excess>(reader.byte())};
}

}  // namespace

PatternKeys::PatternKeys(state::Shard& shard, pattern::Workspace& workspace)
    : shard_(shard), workspace_(workspace), scratch_(std::make_unique<Key>(workspace)) {
  shard.attach(this);
}

PatternKeys::Key& PatternKeys::open(std::string_view name, Bytes entry) {
  Key* key = scratch_.get();
  if (!entry) {
    key->name = name;
    key->stamp = key->tail = 0;
    key->chunks.clear();
    key->hold.reset();
    key->matcher.rows().reset(0);
    key->matcher.resume({});
    return *key;
  }
  packed::Reader reader(*entry);
  const std::int64_t stamp = reader.integer();
  if (key->stamp == stamp) return *key;
  if (const auto found = cached_.find(name); found != cached_.end()) key = found->second.get();
  if (key->stamp == stamp) return *key;
  key->name = name;
  key->stamp = stamp;
  read(*key, reader);
  return *key;
}

void PatternKeys::read(Key& key, packed::Reader entry) {
  const pattern::Progress progress = read_progress(entry);
  key.hold = entry.byte() != 0 ? std::optional(entry.integer()) : std::nullopt;
  pattern::Rows& rows = key.matcher.rows();
  rows.reset(entry.integer());
  key.tail = entry.integer();
  require_sound(entry);

  key.chunks.clear();
  while (rows.end() < key.tail) {
    key.chunks.push_back(rows.end());
    const Bytes chunk = shard_.get(chunk_name(key, rows.end()));
    require(chunk && !chunk->empty() && rows.append(*chunk));
  }
  require(rows.end() == key.tail && rows.append(entry.rest()));
  require(rows.first() <= progress.next_start &&
          std::max(progress.next_start, progress.abandoned) <= rows.end());
  key.matcher.resume(progress);
}

bool PatternKeys::close(Key& key, std::int64_t stamp) {
  drop_chunks_before(key, key.matcher.rows().first());
  const bool is_kept =
      key.matcher.is_live() || key.matcher.progress().matches > 0 || workspace_.program.remembers_rows();
  if (is_kept) {
    write(key, stamp);
  } else if (std::exchange(key.stamp, 0) != 0) {
    shard_.erase(key.name);
  }
  cache_if_long(key);
  return is_kept;
}

void PatternKeys::drop_chunks_before(Key& key, std::int64_t row) {
  for (; !key.chunks.empty(); key.chunks.pop_front()) {
    if ((key.chunks.size() == 1 ? key.tail : *std::next(key.chunks.begin())) > row) break;
    shard_.erase(chunk_name(key, key.chunks.front()));
  }
  key.tail = std::max(key.tail, row);
}

void PatternKeys::write(Key& key, std::int64_t stamp) {
  const pattern::Rows& rows = key.matcher.rows();
  if (const std::string_view tail = rows.stored(key.tail, rows.end()); tail.size() > tail_bytes) {
    shard_.put(chunk_name(key, key.tail), tail, state::never);
    key.chunks.push_back(std::exchange(key.tail, rows.end()));
  }
  key.stamp = stamp;
  value_.clear();
  packed::put_integer(value_, stamp);
  write_progress(key.matcher.progress(), value_);
  value_ += static_cast<char>(key.hold.has_value());
  if (key.hold) packed::put_integer(value_, *key.hold);
  packed::put_integer(value_, key.chunks.empty() ? key.tail : key.chunks.front());
  packed::put_integer(value_, key.tail);
  value_ += rows.stored(key.tail, rows.end());
  shard_.put(key.name, value_.view(), key.matcher.due().value_or(state::never));
}

std::string_view PatternKeys::chunk_name(const Key& key, std::int64_t first_row) {
  name_.clear();
  name_ += chunk_tag;
  name_ += std::string_view(key.name).substr(1);
  packed::put_integer(name_, first_row);
  return name_.view();
}

void PatternKeys::cache_if_long(Key& key) {
  const std::int64_t rows = key.matcher.rows().end() - key.matcher.rows().first();
  const bool is_cached = &key != scratch_.get();
  // The two bounds differ so that a key does not come and go with each row.
  const bool is_long = rows > (is_cached ? few_rows / 2 : few_rows);
  cached_bytes_ -= std::exchange(key.counted_bytes, 0);
  if (!is_long) {
    if (is_cached) cached_.erase(cached_.find(key.name));
    return;
  }
  key.counted_bytes = matcher_overhead_bytes + (2 * key.name.size()) + key.matcher.heap_bytes();
  cached_bytes_ += key.counted_bytes;
  if (is_cached) return;
  std::unique_ptr<Key>& place = cached_[key.name];
  if (place) cached_bytes_ -= place->counted_bytes;
  place = std::exchange(scratch_, std::make_unique<Key>(workspace_));
}

void PatternKeys::trim() {
  if (cached_.empty()) return;
  std::vector<std::int64_t> stamps;
  stamps.reserve(cached_.size());
  for (const auto& [name, key] : cached_) stamps.push_back(key->stamp);
  // The latest always stays, or a single key beyond the budget would be matched anew for each row.
  const auto middle = stamps.begin() + (std::ssize(stamps) / 2);
  std::ranges::nth_element(stamps, middle);
  std::erase_if(cached_, [&](const auto& cached) {
    if (cached.second->stamp >= *middle) return false;
    cached_bytes_ -= cached.second->counted_bytes;
    return true;
  });
}

}  // namespace weir::operators
