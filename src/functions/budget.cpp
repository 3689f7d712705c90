#include "functions/budget.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace weir::functions {

bool spend(std::size_t steps, expr::Frame& frame) {
  frame.steps += steps;
  if (frame.steps > step_limit) [[unlikely]] {
    frame.fail(fmt::format("its functions take more than {}", count_of(step_limit, "step")));
    return false;
  }
  if (frame.arena.used() > memory_limit) [[unlikely]] {
    frame.fail(fmt::format("its functions need more than {} for one record", describe_bytes(memory_limit)));
    return false;
  }
  return true;
}

std::optional<std::span<Value>> new_items(std::size_t count, expr::Frame& frame) {
  if (count > limits::record_values) {
    frame.fail(fmt::format("the result would hold more than {}", count_of(limits::record_values, "value")));
    return std::nullopt;
  }
  if (!spend(count, frame)) return std::nullopt;
  return frame.arena.array<Value>(count);
}

}  // namespace weir::functions
