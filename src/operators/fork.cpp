#include "operators/fork.hpp"

namespace weir::operators {
namespace {

class Fork final : public Operator {
 public:
  Fork(Operator& side, Operator& next) : side_(side), next_(next) {}

  Verdict push(const Row& row, Context& context) override {
    if (Verdict fault = side_.push(row, context)) return fault;
    return next_.push(row, context);
  }

 private:
  Operator& side_;
  Operator& next_;
};

}  // namespace

std::unique_ptr<Operator> make_fork(Operator& side, Operator& next) {
  return std::make_unique<Fork>(side, next);
}

}  // namespace weir::operators
