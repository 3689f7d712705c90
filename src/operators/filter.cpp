#include "operators/filter.hpp"

namespace weir::operators {
namespace {

class Filter final : public Operator {
 public:
  Filter(const expr::Labelled& condition, Operator& next) : condition_(condition), next_(next) {}

  Verdict push(const Row& row, Context& context) override {
    if (row.null_value) return std::nullopt;
    Value holds;
    if (Verdict fault = context.evaluate(condition_, row, holds)) return fault;
    if (holds.is_null() || !holds.as_boolean()) return std::nullopt;
    return next_.push(row, context);
  }

 private:
  const expr::Labelled& condition_;
  Operator& next_;
};

class TableFilter final : public Operator {
 public:
  TableFilter(const expr::Labelled& condition, Operator& next) : condition_(condition), next_(next) {}

  Verdict push(const Row& row, Context& context) override {
    Value holds;
    if (!row.null_value) {
      if (Verdict fault = context.evaluate(condition_, row, holds)) return fault;
    }
    Row result = row;
    result.null_value = holds.is_null() || !holds.as_boolean();
    return next_.push(result, context);
  }

 private:
  const expr::Labelled& condition_;
  Operator& next_;
};

}  // namespace

std::unique_ptr<Operator> make_table_filter(const expr::Labelled& condition, Operator& next) {
  return std::make_unique<TableFilter>(condition, next);
}

std::unique_ptr<Operator> make_filter(const expr::Labelled& condition, Operator& next) {
  return std::make_unique<Filter>(condition, next);
}

}  // namespace weir::operators
