#pragma once

#include <memory>
#include <string>
#include <utility>

#include "library/graph.hpp"
#include "operators/custom.hpp"

/// Adding operations of the library's own to rows.
namespace weir::library {

/// `action(row, context, next)` does what Operator::push() does. Each task has its own copy of it, which may
/// thus hold scratch memory.
template <class Action>
class ActionMaker final : public operators::OperatorMaker {
 public:
  explicit ActionMaker(Action action) : action_(std::move(action)) {}

  [[nodiscard]] std::unique_ptr<operators::Operator> make(operators::Operator& next) const override {
    return std::make_unique<Running>(action_, next);
  }

 private:
  class Running final : public operators::Operator {
   public:
    Running(Action action, operators::Operator& next) : action_(std::move(action)), next_(next) {}
    Verdict push(const Row& row, operators::Context& context) override {
      return action_(row, context, next_);
    }

   private:
    Action action_;
    operators::Operator& next_;
  };

  Action action_;
};

void append_operation(plan::Custom operation, Rows& rows);

template <class Action>
void append_action(std::string label, Action action, Rows& rows, bool rekeys = false) {
  append_operation({.maker = std::make_shared<ActionMaker<Action>>(std::move(action)),
                    .label = std::move(label),
                    .rekeys = rekeys},
                   rows);
}

/// Throws UsageError if the rows are those of a table with a TTL, which only a lookup heeds.
void refuse_ttl(const plan::Input& rows, const plan::Plan& plan);

/// With the value as one column.
Rows packed(Rows rows);
/// With a column for each member, if the value is a struct.
Rows spread(Rows rows);

}  // namespace weir::library
