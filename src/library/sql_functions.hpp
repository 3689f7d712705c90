#pragma once

#include <span>
#include <vector>

#include "functions/extras.hpp"
#include "library/graph.hpp"

namespace weir::library {

/// They point into the functions only while a script is bound. Throws UsageError.
std::vector<functions::Extra> extras_of(std::span<const std::shared_ptr<const detail::SqlFunction>> all);

}  // namespace weir::library
