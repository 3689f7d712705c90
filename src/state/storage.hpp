#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "state/shard.hpp"

namespace weir::state {

/// The disk holds what weir did not write. A changelog can rebuild it.
class CorruptState : public RunError {
 public:
  using RunError::RunError;
};

/// All the state of a process: one disk, and one budget for the memory that its shards and the disk's own
/// caches take. Safe to use from any thread. It must outlive its shards.
class Storage {
 public:
  virtual ~Storage() = default;

  /// Null while another shard of that name and partition is open.
  [[nodiscard]] virtual std::unique_ptr<Shard> open(std::string_view name, std::int32_t partition) = 0;
  /// A shard that has no changelog. It starts empty, and what it saves is deleted with it.
  [[nodiscard]] virtual std::unique_ptr<Shard> open_scratch() = 0;
  /// Deletes the shards, none of them open, whose names are not to be kept.
  virtual void sweep(const std::function<bool(std::string_view name)>& keep) = 0;

  /// The owner of each shard should then save() it, as soon as it may, and trim() it.
  /// It is cheap enough to ask for each record.
  [[nodiscard]] virtual bool is_over_budget() const = 0;
};

/// The least budget that a RocksDB storage takes.
inline constexpr std::size_t least_memory_bytes = std::size_t{16} << 20U;

/// A quarter of what the machine, or the container that the process is in, allows.
std::size_t default_memory_bytes();

/// State that outlasts the process, in RocksDB. A folder that is found corrupt is emptied, with a warning:
/// now, or at the next opening if a shard has thrown CorruptState. Throws RunError if another process has
/// the folder, or if it has a later format version.
std::unique_ptr<Storage> open_folder(const std::filesystem::path& folder, std::size_t memory_bytes);

/// State that spills to a temporary folder, which is made when first needed and deleted at the end.
std::unique_ptr<Storage> open_temporary(std::size_t memory_bytes);

/// What stands for a disk in a simulation. It outlasts the storages that use it, one at a time.
class MemoryDisk;
std::shared_ptr<MemoryDisk> make_memory_disk();
std::unique_ptr<Storage> open_in_memory(std::shared_ptr<MemoryDisk> disk, std::size_t memory_bytes);

}  // namespace weir::state
