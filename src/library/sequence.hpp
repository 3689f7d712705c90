#pragma once

#include <cstddef>
#include <string>

#include "library/graph.hpp"
#include "sql/row_pattern.hpp"
#include "weir/detail/sequence.hpp"

/// A program's pattern in the terms of the matcher.
namespace weir::library {

/// Throws UsageError if the pattern cannot work.
void check_sequence(const detail::Sequence& sequence);

/// Of the step's variable, as messages give it.
std::string step_name(std::size_t position);
/// The sequence has passed the check.
sql::Pattern row_pattern_of(const detail::Sequence& sequence);
/// All that a program has said of it, but for its conditions' code. It is stored with the state.
std::string describe_sequence(const detail::Sequence& sequence);

}  // namespace weir::library
