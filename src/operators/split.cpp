#include "operators/split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace weir::operators {
namespace {

class Split final : public Operator {
 public:
  Split(std::size_t width, std::span<const expr::Labelled> arrays, Operator& next)
      : width_(width),
        arrays_(arrays),
        elements_(arrays.size()),
        values_(width + arrays.size()),
        next_(next) {}

  Verdict push(const Row& row, Context& context) override {
    if (row.null_value) return std::nullopt;
    std::size_t rows = 0;
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      Value array;
      if (Verdict fault = context.evaluate(arrays_[i], row, array)) return fault;
      elements_[i] = array.is_null() ? std::span<const Value>() : array.as_items();
      rows = std::max(rows, elements_[i].size());
    }
    context.counts().children += rows;
    if (context.counts().children > limits::children_per_record) {
      return Fault{.stage = FaultStage::expression,
                   .message = fmt::format("{} splits the record into more rows than the limit of {}",
                                          arrays_.front().label, with_commas(limits::children_per_record))};
    }

    std::ranges::copy(row.columns.first(width_), values_.begin());
    Row child = row;
    child.columns = values_;
    // What is computed for one child is not kept while the others are made.
    Arena& parent_arena = context.swap_arena(child_arena_);
    Verdict fault;
    for (std::size_t position = 0; position < rows && !fault; ++position) {
      for (std::size_t i = 0; i < elements_.size(); ++i)
        values_[width_ + i] = position < elements_[i].size() ? elements_[i][position] : Value();
      child_arena_.reset();
      if (Verdict failed = next_.push(child, context)) fault = std::move(failed);
    }
    context.swap_arena(parent_arena);
    return fault;
  }

 private:
  std::size_t width_;
  std::span<const expr::Labelled> arrays_;
  std::vector<std::span<const Value>> elements_;
  std::vector<Value> values_;
  Arena child_arena_;
  Operator& next_;
};

}  // namespace

std::unique_ptr<Operator> make_split(std::size_t width, std::span<const expr::Labelled> arrays,
                                     Operator& next) {
  return std::make_unique<Split>(width, arrays, next);
}

}  // namespace weir::operators
