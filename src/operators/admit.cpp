#include "operators/admit.hpp"

#include <fmt/format.h>

namespace weir::operators {
namespace {

class Admit final : public Operator {
 public:
  Admit(std::span<const std::string> key, std::string_view needed_by, Operator& next)
      : key_(key), needed_by_(needed_by), next_(next) {}

  Verdict push(const Row& row, Context& context) override {
    if (row.null_value) return std::nullopt;
    for (std::size_t i = 0; i < key_.size(); ++i) {
      if (!row.columns[i].is_null()) continue;
      std::string message = fmt::format("{} needs a key, and {} is NULL", needed_by_, key_[i]);
      if (context.counts().failures > 0) message += fmt::format(" ({})", context.first_failure());
      return Fault{.stage = FaultStage::key, .message = std::move(message)};
    }
    return next_.push(row, context);
  }

 private:
  std::span<const std::string> key_;
  std::string_view needed_by_;
  Operator& next_;
};

}  // namespace

std::unique_ptr<Operator> make_admit(std::span<const std::string> key, std::string_view needed_by,
                                     Operator& next) {
  return std::make_unique<Admit>(key, needed_by, next);
}

}  // namespace weir::operators
