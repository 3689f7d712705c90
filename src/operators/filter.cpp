#include "operators/filter.hpp"

#include <utility>

namespace weir::operators {
namespace {

class Filter final : public Operator {
 public:
  Filter(const expr::Labelled& condition, std::unique_ptr<Operator> next)
      : condition_(condition), next_(std::move(next)) {}

  Verdict push(const Row& row, Context& context) override {
    if (row.null_value) return std::nullopt;
    Value holds;
    if (Verdict fault = context.evaluate(condition_, row, holds)) return fault;
    if (holds.is_null() || !holds.as_boolean()) return std::nullopt;
    return next_->push(row, context);
  }

 private:
  const expr::Labelled& condition_;
  std::unique_ptr<Operator> next_;
};

}  // namespace

std::unique_ptr<Operator> make_filter(const expr::Labelled& condition, std::unique_ptr<Operator> next) {
  return std::make_unique<Filter>(condition, std::move(next));
}

}  // namespace weir::operators
