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
class Acting final : public operators::Operator {
 public:
  Acting(Action action, operators::Operator& next) : action_(std::move(action)), next_(next) {}

  Verdict push(const Row& row, operators::Context& context) override { return action_(row, context, next_); }

  [[nodiscard]] const Action& action() const { return action_; }
  [[nodiscard]] operators::Operator& next() const { return next_; }

 private:
  Action action_;
  operators::Operator& next_;
};

template <class Action>
class ActionMaker final : public operators::OperatorMaker {
 public:
  explicit ActionMaker(Action action) : action_(std::move(action)) {}

  [[nodiscard]] std::unique_ptr<operators::Operator> make(operators::Operator& next) const override {
    return std::make_unique<Acting<Action>>(action_, next);
  }

 private:
  Action action_;
};

template <class Action>
std::shared_ptr<const operators::OperatorMaker> maker_of(Action action) {
  return std::make_shared<ActionMaker<Action>>(std::move(action));
}

void append_operation(plan::Custom operation, Rows& rows);

template <class Action>
void append_action(std::string label, Action action, Rows& rows, bool rekeys = false) {
  append_operation({.maker = maker_of(std::move(action)), .label = std::move(label), .rekeys = rekeys}, rows);
}

/// Says that a row may no longer be in its key's partition.
void append_rekeying(std::string label, Rows& rows);

/// Throws UsageError if the rows are those of a table with a TTL, which only a lookup heeds.
void refuse_ttl(const plan::Input& rows, const plan::Plan& plan);

/// With the value as one column.
Rows packed(Rows rows);
/// With a column for each member, if the value is a struct.
Rows spread(Rows rows);

}  // namespace weir::library
