#include "operators/project.hpp"

#include <algorithm>
#include <vector>

namespace weir::operators {
namespace {

class Project final : public Operator {
 public:
  Project(const Projection& projection, Operator& next)
      : projection_(projection), values_(projection.columns.size()), next_(next) {}

  Verdict push(const Row& row, Context& context) override {
    const std::span<const expr::Labelled> columns = projection_.columns;
    Row result = row;
    result.columns = values_;
    result.null_key = row.null_key && !projection_.rekeys;
    result.null_value = row.null_value && projection_.kept_by_null_value.has_value();

    if (result.null_value) [[unlikely]] {
      std::ranges::fill(values_, Value());
      for (const std::size_t i : *projection_.kept_by_null_value) {
        if (Verdict fault = context.evaluate(columns[i], row, values_[i])) return fault;
      }
      return next_.push(result, context);
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (Verdict fault = context.evaluate(columns[i], row, values_[i])) return fault;
    }
    return next_.push(result, context);
  }

 private:
  Projection projection_;
  std::vector<Value> values_;
  Operator& next_;
};

}  // namespace

std::unique_ptr<Operator> make_project(const Projection& projection, Operator& next) {
  return std::make_unique<Project>(projection, next);
}

}  // namespace weir::operators
