#pragma once

#include <cstddef>
#include <memory>

#include "state/disk.hpp"
#include "state/folder.hpp"

namespace weir::state {

/// RocksDB, with `memory_bytes` for its block cache, indexes, filters and memtables together. What is written
/// outlasts the process. A crash of the machine may lose the latest batches, each of them whole.
std::unique_ptr<Disk> open_rocks_disk(std::shared_ptr<const Folder> folder, std::size_t memory_bytes);

/// The same in a temporary folder. Neither is there until the first write.
std::unique_ptr<Disk> make_temporary_rocks_disk(std::size_t memory_bytes);

}  // namespace weir::state
