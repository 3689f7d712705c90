#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "pattern/matcher.hpp"
#include "state/shard.hpp"

namespace weir::operators {

/// Keeps each key's matcher in a shard, as its progress and its rows.
///
/// A key is one entry, with its latest rows; earlier ones lie in chunks that never change, so a row costs the
/// same however many are kept. A key with few rows is matched anew each time that it is opened. The matchers
/// of the others stay in memory while the budget allows. A stamp tells whether one still stands for its
/// entry, since the shard may have been taken back.
class PatternKeys final : public state::Derived {
 public:
  /// The first byte of an entry's key, which the packed key follows.
  static constexpr char entry_tag = 0;
  /// The most that an entry or a chunk takes beyond its key and its last row.
  static constexpr std::size_t overhead_bytes = 1024;

  struct Key {
    explicit Key(pattern::Workspace& workspace) : matcher(workspace) {}

    pattern::Matcher matcher;
    /// The time before which it will give no row, while it holds the watermark back.
    std::optional<std::int64_t> hold;

    // The rest is PatternKeys' own.
    std::string name;
    /// 0 if it has no entry.
    std::int64_t stamp = 0;
    /// The first row of each chunk, and of the entry.
    std::list<std::int64_t> chunks;
    std::int64_t tail = 0;
    std::size_t counted_bytes = 0;
  };

  /// Both must outlive this.
  PatternKeys(state::Shard& shard, pattern::Workspace& workspace);
  PatternKeys(const PatternKeys&) = delete;
  PatternKeys& operator=(const PatternKeys&) = delete;
  PatternKeys(PatternKeys&&) = delete;
  PatternKeys& operator=(PatternKeys&&) = delete;
  ~PatternKeys() override { shard_.attach(nullptr); }

  /// `entry` is what the shard has under that name, or had until it fell due. Close one before the next.
  [[nodiscard]] Key& open(std::string_view name, Bytes entry);
  /// Stores it, or erases it if nothing is left. No stamp is used twice. Returns whether it is stored.
  bool close(Key& key, std::int64_t stamp);

  [[nodiscard]] std::size_t bytes() const override { return cached_bytes_; }
  void trim() override;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name
  };

  void read(Key& key, packed::Reader entry);
  void write(Key& key, std::int64_t stamp);
  void drop_chunks_before(Key& key, std::int64_t row);
  std::string_view chunk_name(const Key& key, std::int64_t first_row);
  void cache_if_long(Key& key);

  state::Shard& shard_;
  pattern::Workspace& workspace_;
  std::unique_ptr<Key> scratch_;
  std::unordered_map<std::string, std::unique_ptr<Key>, Hash, std::equal_to<>> cached_;
  std::size_t cached_bytes_ = 0;
  Buffer name_;
  Buffer value_;
};

}  // namespace weir::operators
