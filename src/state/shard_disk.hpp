#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "state/disk.hpp"
#include "state/layout.hpp"
#include "state/shard.hpp"

namespace weir::state {

/// The first byte of a disk's key.
namespace key_space {
/// Alone: the format version of the disk, in 4 bytes.
inline constexpr std::string_view version = "v";
/// With a partition in 4 bytes and a name: a Registration.
inline constexpr std::string_view registry = "r";
/// With a shard's number in 4 bytes, and then an address or a timer.
inline constexpr std::string_view named = "n";
inline constexpr std::string_view scratch = "s";
}  // namespace key_space

/// Stored as the number in 4 bytes; the offset, the time and the three counts of the usage in 8 each; and the
/// log's id. A named shard has one on the disk exactly when it has been saved.
struct Registration {
  std::uint32_t number = 0;
  Checkpoint checkpoint;
  Usage usage;
};

Registration parse_registration(Disk& disk, std::string_view bytes);

/// One shard's part of a disk.
class ShardDisk {
 public:
  /// The changes of one save.
  class Writer {
   public:
    explicit Writer(ShardDisk& shard) : shard_(shard), batch_(shard.disk_.new_batch()) {}

    void put(const Address& address, const StoredValue& value);
    void erase(const Address& address);
    void put_timer(std::string_view timer);
    void erase_timer(std::string_view timer);
    void finish(const Checkpoint& checkpoint, const Usage& usage);

   private:
    void added(std::size_t bytes);
    void write();

    ShardDisk& shard_;
    std::unique_ptr<Disk::Batch> batch_;
    Buffer value_;
    std::size_t pending_bytes_ = 0;
  };

  /// A scratch shard has no `registry_key`.
  ShardDisk(Disk& disk, std::uint32_t number, std::string registry_key);

  [[nodiscard]] bool is_scratch() const { return registry_key_.empty(); }
  [[nodiscard]] const std::optional<Checkpoint>& checkpoint() const { return checkpoint_; }
  /// As it was when the shard was opened.
  [[nodiscard]] const Usage& first_usage() const { return first_usage_; }

  /// The bytes last until the next call.
  [[nodiscard]] std::optional<StoredValue> read(const Address& address);
  void read_list(std::string_view list,
                 const std::function<void(std::string_view key, const StoredValue&)>& visit);
  /// Visits the timers that are at least `from`, until `visit` gives false. parse_timer() takes each of them.
  void read_timers(std::string_view from, const std::function<bool(std::string_view timer)>& visit);
  void wipe();

  [[noreturn]] void fail(std::string_view cause) { fail_as_corrupt(disk_, cause); }

 private:
  // These last until the next call of either.
  std::string_view disk_key(const Address& address);
  std::string_view disk_key(std::string_view timer);
  StoredValue checked_value(std::string_view bytes);

  Disk& disk_;
  std::uint32_t number_;
  std::string registry_key_;
  std::string prefix_;
  std::optional<Checkpoint> checkpoint_;
  Usage first_usage_;
  bool is_written_ = false;
  Buffer key_;
  std::string value_;
};

}  // namespace weir::state
