#include "jsonschema/budget.hpp"

#include <algorithm>
#include <span>

namespace weir::jsonschema {

bool Budget::extend() {
  if (unmeasured_ == nullptr) return false;
  std::size_t weight = 0;
  for (const json::Node& node : std::span(unmeasured_, unmeasured_->extent)) {
    weight += 1 + (node.size / limits::bytes_per_step);
  }
  unmeasured_ = nullptr;
  const std::int64_t extra = std::min(static_cast<std::int64_t>(weight) * limits::validation_steps_per_value,
                                      limits::validation_most_steps - granted_);
  granted_ += extra;
  left_ += extra;
  return left_ >= 0;
}

}  // namespace weir::jsonschema
