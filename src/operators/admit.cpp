#include "operators/admit.hpp"

#include <fmt/format.h>

namespace weir::operators {
namespace {

class Admit final : public Operator {
 public:
  Admit(std::span<const std::string> key, std::string_view needed_by, bool only_reports, Operator& next)
      : key_(key), needed_by_(needed_by), only_reports_(only_reports), next_(next) {}

  Verdict push(const Row& row, Context& context) override {
    if (row.null_value) return std::nullopt;
    for (std::size_t i = 0; i < key_.size(); ++i) {
      if (!row.columns[i].is_null()) continue;
      std::string message = fmt::format("{} needs a key, and {} is NULL", needed_by_, key_[i]);
      if (context.counts().failures > 0) message += fmt::format(" ({})", context.first_failure());
      Fault fault{.stage = FaultStage::key, .message = std::move(message)};
      if (!only_reports_) return fault;
      context.report(std::move(fault));
      return std::nullopt;
    }
    return next_.push(row, context);
  }

 private:
  std::span<const std::string> key_;
  std::string_view needed_by_;
  bool only_reports_;
  Operator& next_;
};

}  // namespace

std::unique_ptr<Operator> make_admit(std::span<const std::string> key, std::string_view needed_by,
                                     bool only_reports, Operator& next) {
  return std::make_unique<Admit>(key, needed_by, only_reports, next);
}

}  // namespace weir::operators
