#pragma once

#include <string>

#include "expr/expression.hpp"

namespace weir::expr {

/// An expression and how the script spelled it, for plans and messages.
struct Labelled {
  ExpressionPtr code;
  std::string label;
};

}  // namespace weir::expr
