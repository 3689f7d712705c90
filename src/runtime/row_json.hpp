#pragma once

#include <string>

#include "operators/specs.hpp"
#include "types/row.hpp"

namespace weir::runtime {

/// The `row` of a dead letter: an object of the columns and the window. A value that JSON cannot hold is
/// given as text.
std::string row_json(const Row& row, const operators::Shape& shape);

}  // namespace weir::runtime
