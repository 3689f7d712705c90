#pragma once

#include <cstdint>
#include <cstring>

#include "json/value.hpp"

namespace weir::json {

/// Objects of one shape have the same names, in the same order and as many nodes from their start. So what a
/// reader has found out about the names of one holds for all. No number is used twice in a process.
using Shape = std::uint64_t;
inline constexpr Shape unknown_shape = 0;

/// An object has a shape if its parser has met the like of its text before. Its node's `text` points to it.
inline Shape shape_of(Value object) {
  Shape shape = unknown_shape;
  if (object.node()->text != nullptr) std::memcpy(&shape, object.node()->text, sizeof shape);
  return shape;
}

}  // namespace weir::json
