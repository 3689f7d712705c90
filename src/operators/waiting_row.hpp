#pragma once

#include "operators/origins.hpp"
#include "operators/specs.hpp"
#include "types/row.hpp"

/// A row that waits its turn in a shard, without its time. The bytes are stored data.
namespace weir::operators {

void pack_waiting(Buffer& out, const Row& row, const Shape& shape, Origins& origins);

/// Reads that into `columns`. Throws state::CorruptState.
Row unpack_waiting(packed::Reader& reader, std::int64_t timestamp, const Shape& shape, const Origins& origins,
                   std::span<Value> columns, Arena& arena);

}  // namespace weir::operators
