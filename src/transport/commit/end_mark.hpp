#pragma once

#include <algorithm>
#include <string_view>

#include "runtime/placement.hpp"
#include "runtime/task.hpp"
#include "transport/commit/offsets.hpp"

// An offset at the end of its partition does not show that the task has also given the rows that the end
// brings about. A mark in its stamp does. It says that the task was told of the end of this input, and of the
// earlier ones of its stage, at the offsets that were committed with it, and had nothing left to do. Each
// commit of a lane has the offsets of all its inputs, so no mark outlasts a record that came after it.

namespace weir::commit {

/// Without time, offsets say all there is to say.
inline bool needs_end_marks(const runtime::Placement& placement) {
  return std::ranges::any_of(placement.stages, &runtime::Stage::keeps_time);
}

constexpr std::string_view end_mark(runtime::Ending ending) {
  return ending == runtime::Ending::close ? ":closed" : ":ended";
}

inline bool has_end_mark(const Position& position, runtime::Ending ending) {
  return position.stamp.ends_with(end_mark(ending)) ||
         position.stamp.ends_with(end_mark(runtime::Ending::close));
}

}  // namespace weir::commit
