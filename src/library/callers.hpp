#pragma once

#include <memory>
#include <string>

#include "library/graph.hpp"
#include "operators/custom.hpp"

/// The operators that call a program's function with each row, and keep no state.
namespace weir::library {

/// A program's function, and the types that it is given. All tasks share it.
struct Function {
  std::string label;
  detail::Code code;
  detail::Schema key;
  detail::Schema value;
};
using FunctionPtr = std::shared_ptr<const Function>;
using MakerPtr = std::shared_ptr<const operators::OperatorMaker>;

/// What a transformation gives.
struct Transformed {
  std::size_t key_count = 0;
  bool rekeys = false;
  /// Of a struct, whose rows are flat. Otherwise 0.
  std::size_t members = 0;
};

MakerPtr filtering(FunctionPtr condition, const Rows& rows);
MakerPtr transforming(FunctionPtr function, const Rows& rows, Transformed result);
/// Adds the way as a last column, so that the conditions are asked once.
MakerPtr choosing(FunctionPtr function, const Rows& rows);

}  // namespace weir::library
