#include "operators/project.hpp"

#include <algorithm>
#include <vector>

#include "expr/column.hpp"

namespace weir::operators {
namespace {

class Project final : public Operator {
 public:
  Project(const Projection& projection, Operator& next)
      : projection_(projection), values_(projection.columns.size()), next_(next) {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (const std::optional<std::size_t> from = expr::copied_column(*projection.columns[i].code)) {
        copied_.push_back({.from = *from, .to = i});
      } else {
        computed_.push_back(i);
      }
    }
  }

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
    for (const Copy copy : copied_) values_[copy.to] = row.columns[copy.from];
    for (const std::size_t i : computed_) {
      if (Verdict fault = context.evaluate(columns[i], row, values_[i])) return fault;
    }
    return next_.push(result, context);
  }

 private:
  struct Copy {
    std::size_t from;
    std::size_t to;
  };

  Projection projection_;
  std::vector<Value> values_;
  // Most columns are only passed on, which cannot fail.
  std::vector<Copy> copied_;
  std::vector<std::size_t> computed_;
  Operator& next_;
};

}  // namespace

std::unique_ptr<Operator> make_project(const Projection& projection, Operator& next) {
  return std::make_unique<Project>(projection, next);
}

}  // namespace weir::operators
