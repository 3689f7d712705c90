#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "base/limits.hpp"
#include "expr/expression.hpp"

/// Bounds on what functions may do for one record. A short expression can ask for very much: lambdas
/// multiply, and a series is as long as the record says. Each check fails the frame.
namespace weir::functions {

/// Lambda calls and elements visited, in one evaluation of an expression.
inline constexpr std::size_t step_limit = 50'000'000;
/// The record's arena, with what was decoded into it.
inline constexpr std::size_t memory_limit = 512 * limits::mib;
/// A lambda's results may hold one large value many times at no cost in memory, yet whatever writes or
/// compares them visits every copy. This bounds their size as if they shared nothing.
inline constexpr std::size_t result_limit = 256 * limits::mib;

/// Counts steps. False if they or the arena are beyond their limit.
bool spend(std::size_t steps, expr::Frame& frame);

/// Room for the items of a result, all NULL. Each counts as a step.
std::optional<std::span<Value>> new_items(std::size_t count, expr::Frame& frame);

}  // namespace weir::functions
