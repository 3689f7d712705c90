#pragma once

#include <cstddef>

#include "base/script.hpp"

namespace weir {

/// Both count from 1.
struct ScriptPlace {
  std::size_t line = 1;
  std::size_t column = 1;
};

/// Where a span begins.
ScriptPlace place_of(const Script& script, Span span);

}  // namespace weir
