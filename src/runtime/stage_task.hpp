#pragma once

#include <memory>
#include <span>

#include "runtime/blueprint.hpp"
#include "runtime/task.hpp"
#include "runtime/wiring.hpp"
#include "state/shard.hpp"

namespace weir::runtime {

/// See Pipeline::make_task().
std::unique_ptr<Task> make_stage_task(const Blueprint& blueprint, StageId stage, std::int32_t partition,
                                      const Wiring& wiring, std::span<state::Shard* const> shards);

}  // namespace weir::runtime
