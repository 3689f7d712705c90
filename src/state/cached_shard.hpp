#pragma once

#include <functional>
#include <memory>

#include "state/budget.hpp"
#include "state/shard.hpp"
#include "state/shard_disk.hpp"

namespace weir::state {

/// A shard in memory over its part of a disk. It calls `on_close` as it is destroyed.
std::unique_ptr<Shard> make_cached_shard(ShardDisk disk, Budget& budget, std::function<void()> on_close);

}  // namespace weir::state
