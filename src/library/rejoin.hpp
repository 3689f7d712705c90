#pragma once

#include <vector>

#include "plan/node.hpp"

namespace weir::library {

/// Adds `more` to `branches`. Where two come from the same rows by operations without state, one branch takes
/// each row both ways. What lies before is then done once, and the rows keep their order.
void merge_branches(std::vector<plan::Branch>& branches, const std::vector<plan::Branch>& more);

}  // namespace weir::library
