#include "state/storage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "base/byte_order.hpp"
#include "base/log.hpp"
#include "state/budget.hpp"
#include "state/cached_shard.hpp"
#include "state/folder.hpp"
#include "state/memory_disk.hpp"
#include "state/rocks_disk.hpp"
#include "state/shard_disk.hpp"

namespace weir::state {
namespace {

constexpr std::uint32_t disk_format_version = 1;
constexpr std::size_t registry_name_at = key_space::registry.size() + sizeof(std::int32_t);

// The half that is left is for batches, compactions, Kafka's queues and what malloc keeps for each thread.
std::size_t shards_part(std::size_t memory_bytes) { return memory_bytes / 4; }
std::size_t rocksdb_part(std::size_t memory_bytes) { return std::max(memory_bytes, least_memory_bytes) / 4; }

bool has_keys(Disk& disk, std::string_view from, std::string_view to) {
  bool found = false;
  disk.scan(from, to, [&](std::string_view /*key*/, std::string_view /*value*/) {
    found = true;
    return false;
  });
  return found;
}

void check_version(Disk& disk, std::string_view bytes) {
  const std::uint32_t version =
      bytes.size() == sizeof(std::uint32_t) ? load_big_endian<std::uint32_t>(&bytes.front()) : 0;
  if (version == 0) fail_as_corrupt(disk, "its format version cannot be read");
  if (version > disk_format_version) {
    throw RunError(fmt::format("{} has format version {}, and this weir reads up to version {}",
                               disk.describe(), version, disk_format_version),
                   "run the later weir that wrote it, or delete the folder to rebuild the state");
  }
}

/// Readies a disk that an earlier process may have used.
void take_over(Disk& disk) {
  const std::unique_ptr<Disk::Batch> batch = disk.new_batch();
  if (std::string stored; disk.get(key_space::version, stored)) {
    check_version(disk, stored);
  } else if (has_keys(disk, "", "\xff")) {
    throw RunError(fmt::format("{} holds a database that weir did not make", disk.describe()),
                   "choose another --state-dir");
  } else {
    Buffer version;
    append_big_endian(version, disk_format_version);
    batch->put(key_space::version, version.view());
  }
  const std::string scratch_end = end_of_prefix(key_space::scratch);
  if (has_keys(disk, key_space::scratch, scratch_end)) batch->erase_range(key_space::scratch, scratch_end);
  batch->write();
}

class DiskStorage final : public Storage {
 public:
  DiskStorage(std::shared_ptr<Disk> disk, std::size_t memory_bytes)
      : disk_(std::move(disk)), budget_(shards_part(memory_bytes)) {
    disk_->scan(key_space::registry, end_of_prefix(key_space::registry),
                [&](std::string_view key, std::string_view value) {
                  if (key.size() < registry_name_at) fail_as_corrupt(*disk_, "a shard's name is cut short");
                  const std::uint32_t number = parse_registration(*disk_, value).number;
                  shards_.emplace(key, Known{.number = number});
                  next_number_ = std::max(next_number_, number + 1);
                  return true;
                });
  }

  std::unique_ptr<Shard> open(std::string_view name, std::int32_t partition) override {
    Buffer key;
    key += key_space::registry;
    append_big_endian(key, partition);
    key += name;

    const std::scoped_lock lock(mutex_);
    const auto [found, is_new] = shards_.try_emplace(std::string(key.view()));
    Known& known = found->second;
    if (known.is_open) return nullptr;
    if (is_new) known.number = next_number_++;
    std::unique_ptr<Shard> shard =
        make_cached_shard(ShardDisk(*disk_, known.number, found->first), budget_, [this, &known] {
          const std::scoped_lock closing(mutex_);
          known.is_open = false;
        });
    known.is_open = true;
    return shard;
  }

  std::unique_ptr<Shard> open_scratch() override {
    const std::scoped_lock lock(mutex_);
    return make_cached_shard(ShardDisk(*disk_, next_scratch_number_++, ""), budget_, [] {});
  }

  void sweep(const std::function<bool(std::string_view name)>& keep) override {
    const std::scoped_lock lock(mutex_);
    std::erase_if(shards_, [&](const auto& shard) {
      const auto& [key, known] = shard;
      if (known.is_open || keep(std::string_view(key).substr(registry_name_at))) return false;
      ShardDisk(*disk_, known.number, key).wipe();
      return true;
    });
  }

  [[nodiscard]] bool is_over_budget() const override { return budget_.is_exceeded(); }

 private:
  struct Known {
    std::uint32_t number = 0;
    bool is_open = false;
  };

  std::shared_ptr<Disk> disk_;
  Budget budget_;
  std::mutex mutex_;
  std::map<std::string, Known> shards_;  // by their keys in the registry
  std::uint32_t next_number_ = 0;
  std::uint32_t next_scratch_number_ = 0;
};

std::unique_ptr<Storage> open_lasting(std::shared_ptr<Disk> disk, std::size_t memory_bytes) {
  take_over(*disk);
  return std::make_unique<DiskStorage>(std::move(disk), memory_bytes);
}

}  // namespace

std::unique_ptr<Storage> open_folder(const std::filesystem::path& folder, std::size_t memory_bytes) {
  const auto locked = std::make_shared<const Folder>(folder);
  const auto open = [&] {
    return open_lasting(open_rocks_disk(locked, rocksdb_part(memory_bytes)), memory_bytes);
  };
  std::string problem = fmt::format("an earlier run found the state folder {} corrupt", folder.string());
  if (!locked->is_marked_corrupt()) {
    try {
      return open();
    } catch (const CorruptState& error) {
      problem = error.what();
    }
  }
  log::warn(fmt::format("{}; emptying it, to rebuild the state from its changelogs", problem));
  locked->discard_state();
  return open();
}

std::unique_ptr<Storage> open_temporary(std::size_t memory_bytes) {
  return std::make_unique<DiskStorage>(make_temporary_rocks_disk(rocksdb_part(memory_bytes)), memory_bytes);
}

std::shared_ptr<MemoryDisk> make_memory_disk() { return std::make_shared<MemoryDisk>(); }

std::unique_ptr<Storage> open_in_memory(std::shared_ptr<MemoryDisk> disk, std::size_t memory_bytes) {
  return open_lasting(std::move(disk), memory_bytes);
}

}  // namespace weir::state
