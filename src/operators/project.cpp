#include "operators/project.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace weir::operators {
namespace {

class Project final : public Operator {
 public:
  Project(std::span<const expr::Labelled> columns, std::optional<std::size_t> key_count,
          std::unique_ptr<Operator> next)
      : columns_(columns), key_count_(key_count), values_(columns.size()), next_(std::move(next)) {}

  Verdict push(const Row& row, Context& context) override {
    Row result = row;
    result.columns = values_;
    result.null_value = row.null_value && key_count_.has_value();

    const std::size_t computed = result.null_value ? *key_count_ : columns_.size();
    for (std::size_t i = 0; i < computed; ++i) {
      if (Verdict fault = context.evaluate(columns_[i], row, values_[i])) return fault;
    }
    std::ranges::fill(std::span(values_).subspan(computed), Value());
    return next_->push(result, context);
  }

 private:
  std::span<const expr::Labelled> columns_;
  std::optional<std::size_t> key_count_;
  std::vector<Value> values_;
  std::unique_ptr<Operator> next_;
};

}  // namespace

std::unique_ptr<Operator> make_project(std::span<const expr::Labelled> columns,
                                       std::optional<std::size_t> key_count, std::unique_ptr<Operator> next) {
  return std::make_unique<Project>(columns, key_count, std::move(next));
}

}  // namespace weir::operators
