#pragma once

#include "transport/commit/offsets.hpp"

namespace weir::kafka {

using commit::Offsets;
using commit::Partition;
using commit::Partitions;
using commit::partitions_of;
using commit::Position;

}  // namespace weir::kafka
