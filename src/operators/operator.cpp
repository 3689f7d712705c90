#include "operators/operator.hpp"

#include <fmt/format.h>

#include <utility>

namespace weir::operators {

Verdict Context::note_failure(const expr::Labelled& expression, const std::string& reason) {
  std::string message = fmt::format("{} failed: {}", expression.label, reason);
  if (rejects_failures_) return Fault{.stage = FaultStage::expression, .message = std::move(message)};
  if (failures_++ == 0) first_failure_ = std::move(message);
  return std::nullopt;
}

}  // namespace weir::operators
