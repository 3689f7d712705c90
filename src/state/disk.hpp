#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace weir::state {

/// Values by key, in the order of the keys' bytes. Safe to use from any thread.
class Disk {
 public:
  /// Changes that are written in order, all or nothing.
  class Batch {
   public:
    virtual ~Batch() = default;

    virtual void put(std::string_view key, std::string_view value) = 0;
    virtual void erase(std::string_view key) = 0;
    /// Erases the keys that are at least `from` and less than `to`.
    virtual void erase_range(std::string_view from, std::string_view to) = 0;
    /// Leaves the batch empty.
    virtual void write() = 0;
  };
  /// Gives false to stop. It must not read or write the disk.
  using Visitor = std::function<bool(std::string_view key, std::string_view value)>;

  virtual ~Disk() = default;

  /// False if there is no such key.
  [[nodiscard]] virtual bool get(std::string_view key, std::string& value) = 0;
  /// Visits the keys that are at least `from` and less than `to`.
  virtual void scan(std::string_view from, std::string_view to, const Visitor& visit) = 0;
  [[nodiscard]] virtual std::unique_ptr<Batch> new_batch() = 0;

  /// Names the disk in a message.
  [[nodiscard]] virtual std::string describe() const = 0;
  /// A reader has found nonsense. If the disk outlasts the process, its next opening empties it.
  virtual void mark_corrupt() = 0;
};

/// Marks the disk, and throws CorruptState.
[[noreturn]] void fail_as_corrupt(Disk& disk, std::string_view cause);

/// The least key after all that start with `prefix`, which has a byte other than 0xff.
std::string end_of_prefix(std::string_view prefix);

}  // namespace weir::state
