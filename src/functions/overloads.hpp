#pragma once

#include <span>
#include <string>
#include <vector>

#include "functions/function.hpp"

/// The steps of binding a call. A function's own binder may take any of them.
namespace weir::functions {

struct Resolved {
  const Overload* overload;
  /// Each has its parameter's type.
  std::vector<expr::Operand> arguments;
  Type result;
};

/// Compiles the arguments and picks the overload that fits them best. Throws ScriptError.
Resolved resolve(const expr::Call& call);

/// Says that the function does not take these arguments. The hint, unless given, lists what it takes.
[[noreturn]] void refuse(const expr::Call& call, std::span<const expr::Operand> arguments,
                         std::string hint = {});

/// The node that runs a kernel on the arguments, which it takes. Constant arguments give a constant.
expr::ExpressionPtr make_call(expr::Operands arguments, Type result, BoundKernel kernel, Nulls nulls);

/// The same for the kernel of an overload.
expr::ExpressionPtr make_call(Resolved call, bool is_volatile);

}  // namespace weir::functions
