#pragma once

#include <vector>

#include "plan/node.hpp"

namespace weir::library {

/// If both come from the same rows by operations without state, makes `first` take each of those rows both
/// ways. What lies before is then done once, and the rows keep their order. Returns whether it has.
bool rejoin(std::vector<plan::Branch>& first, const std::vector<plan::Branch>& second);

}  // namespace weir::library
