#include "operators/operator.hpp"

#include <fmt/format.h>

#include <utility>

namespace weir::operators {

Verdict Context::note_failure(const expr::Labelled& expression, const expr::Frame& frame) {
  if (frame.rejected) return Fault{.stage = FaultStage::expression, .message = *frame.failure};
  if (!rejects_failures_ && counts_.failures++ > 0) return std::nullopt;
  std::string message =
      fmt::format("{} failed: {}", expression.label, frame.failure ? *frame.failure : *frame.tolerated);
  if (rejects_failures_) return Fault{.stage = FaultStage::expression, .message = std::move(message)};
  first_failure_ = std::move(message);
  return std::nullopt;
}

}  // namespace weir::operators
