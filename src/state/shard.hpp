#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/record.hpp"

namespace weir::state {

class Undo;

/// The due time of what does not expire.
inline constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

/// Which prefix of a changelog partition a shard's disk holds.
struct Checkpoint {
  /// The next record to restore.
  std::int64_t offset = 0;
  /// Tells the changelog from an earlier one of the same name.
  std::string log_id;
  /// By the wall clock, when the disk was last known to be up to date.
  std::int64_t saved_at = 0;
};

/// How much a shard holds, in memory and on its disk together.
struct Usage {
  std::uint64_t entries = 0;  ///< Items of lists too.
  std::uint64_t timed = 0;    ///< Those of them that have a due time.
  std::uint64_t bytes = 0;    ///< Of their keys and values.
};

/// What an operator has worked out from its shard, and can work out again. It counts against the budget.
class Derived {
 public:
  virtual ~Derived() = default;
  /// Cheap enough to ask at each change.
  [[nodiscard]] virtual std::size_t bytes() const = 0;
  /// Gives back about half, least used first.
  virtual void trim() = 0;
};

/// The state of one operator in one partition: entries by key, and lists of items, in memory over a disk.
/// One thread uses it at a time. Storage::open() makes one. Every call may throw RunError if the disk
/// fails, and CorruptState if it holds nonsense.
///
/// Entries and lists have separate keys. Bytes that a call gives stay valid until that entry or item is
/// changed or trim() is called.
class Shard {
 public:
  struct Item {
    std::string_view key;
    std::string_view value;
  };
  /// An entry, or with `list` an item, whose time has come.
  struct Due {
    std::int64_t time = 0;
    std::optional<std::string_view> list;
    std::string_view key;
    std::string_view value;
  };
  /// A changelog record. No value is a deletion.
  using ChangeVisitor = std::function<void(std::string_view key, Bytes value)>;
  /// The most that a changelog record adds to the key, the list's key and the value.
  static constexpr std::size_t change_overhead_bytes = 32;

  virtual ~Shard() = default;

  // Entries. A put() or erase() right after the get() of the same key costs no second lookup.
  [[nodiscard]] virtual Bytes get(std::string_view key) = 0;
  virtual void put(std::string_view key, std::string_view value, std::int64_t due) = 0;
  virtual void erase(std::string_view key) = 0;

  // Lists. Changing an item does not bring the rest of its list into memory; scan() does.
  /// Replaces `out` with the items whose keys are at least `from` and less than `to`, in the order of
  /// their bytes. An empty `to` is no bound.
  virtual void scan(std::string_view list, std::string_view from, std::string_view to,
                    std::vector<Item>& out) = 0;
  virtual void put_item(std::string_view list, std::string_view key, std::string_view value,
                        std::int64_t due) = 0;
  virtual void erase_item(std::string_view list, std::string_view key) = 0;
  /// A hint that these two are about to be used, so that the processor waits for their memory only once.
  virtual void prefetch_lists(std::string_view one, std::string_view other) const = 0;

  // Time. What is in memory, what is on the disk and what was restored make no difference to either.
  /// The earliest due time of what is stored, or `never`. It is cheap enough to ask for each record.
  [[nodiscard]] virtual std::int64_t next_due() = 0;
  /// Erases what is due first, by time and then by key, and gives it. next_due() is not `never`.
  /// The bytes last until the next call of this.
  virtual Due take_due() = 0;

  [[nodiscard]] virtual Usage usage() const = 0;

  /// From now on, each change is entered there so that it can be taken back. Null for nowhere.
  virtual void note_changes_in(Undo* undo) = 0;

  /// From now on, its memory is counted and trimmed with the shard's. Null for none.
  virtual void attach(Derived* derived) = 0;

  // Committing: log_changes(), then commit the records. After some commits, save(). If a commit fails or its
  // outcome is unknown, destroy the shard and open it again.
  /// Visits, once and in a repeatable order, whatever has changed since the last call or save().
  /// Deletions come last: without a transaction a crash may cut the log short, and a row that was moved
  /// must then be there twice rather than not at all. No Undo holds a change.
  virtual void log_changes(const ChangeVisitor& visit) = 0;
  /// Writes all changes and the checkpoint to the disk, all or nothing. No Undo holds a change.
  virtual void save(const Checkpoint& checkpoint) = 0;
  /// Roughly what log_changes() would visit, in bytes.
  [[nodiscard]] virtual std::size_t unlogged_bytes() const = 0;
  /// The same for what save() would write, which includes that.
  [[nodiscard]] virtual std::size_t unsaved_bytes() const = 0;
  /// Gives back about half of the memory of what is saved, least used first. No Undo holds a change.
  virtual void trim() = 0;

  // Restoring, before any other use: wipe() if the checkpoint cannot be trusted, then restore() each
  // record from the checkpoint on, with a save() at the end and whenever unsaved_bytes() is large.
  /// Empty if the disk has nothing of this shard.
  [[nodiscard]] virtual const std::optional<Checkpoint>& checkpoint() const = 0;
  virtual void wipe() = 0;
  /// Throws RunError at a record that weir did not write, or that has a later format version.
  virtual void restore(std::string_view key, Bytes value) = 0;
};

}  // namespace weir::state
