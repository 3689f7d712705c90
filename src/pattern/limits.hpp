#pragma once

#include <cstddef>
#include <cstdint>

#include "base/limits.hpp"

namespace weir::limits {

inline constexpr std::size_t pattern_variables = 256;
/// A pattern's variables, once its quantifiers and PERMUTE are written out, and the ways between them.
inline constexpr std::size_t pattern_positions = 100'000;
inline constexpr std::size_t pattern_transitions = 2'000'000;
/// The values that all the conditions take from earlier rows of the match.
inline constexpr std::size_t pattern_registers = 256;
/// The offset of PREV, NEXT, FIRST or LAST.
inline constexpr std::int64_t pattern_offset = 10'000;

// For one key. Beyond one of these, the rows of its partial matches are dead letters.

/// Ways to go on that differ in their future.
inline constexpr std::size_t pattern_threads = 10'000;
inline constexpr std::int64_t pattern_rows = 1'000'000;
/// Its rows, and apart from those what its threads remember.
inline constexpr std::size_t pattern_bytes = 128 * mib;

}  // namespace weir::limits
