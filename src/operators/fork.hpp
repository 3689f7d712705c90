#pragma once

#include <memory>

#include "operators/operator.hpp"

namespace weir::operators {

/// Hands each row to `side`, and then to `next`. Both must outlive the operator.
std::unique_ptr<Operator> make_fork(Operator& side, Operator& next);

}  // namespace weir::operators
