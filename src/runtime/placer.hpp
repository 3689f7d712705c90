#pragma once

#include <span>

#include "runtime/blueprint.hpp"
#include "runtime/placement.hpp"

namespace weir::runtime {

/// The tasks that send to one repartition topic, times its partitions. Each sends its watermark to each.
inline constexpr std::int64_t max_repartition_links = 1 << 20;

/// See Pipeline::place(). Throws RunError beyond max_repartition_links.
Placement place_stages(const Blueprint& blueprint, std::span<const Partitioning> topics);

}  // namespace weir::runtime
