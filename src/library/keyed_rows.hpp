#pragma once

#include <string_view>

#include "library/graph.hpp"

namespace weir::library {

/// Prepares a stream's rows for a step that keeps state by key. They lose their window and have their value
/// as one column, and those of a stream without keys all go to one partition. A null key is a dead letter,
/// whose message names `needed_by`. A null value is passed over, unless it is kept as a NULL column.
Rows keyed_rows(Rows rows, std::string_view needed_by, bool keeps_null_values);

}  // namespace weir::library
