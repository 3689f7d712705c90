#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "functions/overloads.hpp"

namespace weir::functions {
namespace {

using expr::ExpressionPtr;
using expr::Input;
using expr::Operand;

template <class Code>
class KernelCall final : public expr::Expression {
 public:
  KernelCall(expr::Operands arguments, Type result, Code kernel, Nulls nulls)
      : Expression(std::move(result)), kernel_(std::move(kernel)), nulls_(nulls) {
    inputs_.reserve(arguments.size());
    for (Operand& argument : arguments) inputs_.emplace_back(argument);
  }

  Value evaluate(Frame& frame) const override {
    std::array<Value, 6> few;
    const std::size_t count = inputs_.size();
    const std::span<Value> values =
        count <= few.size() ? std::span<Value>(few).first(count) : frame.arena.array<Value>(count);
    // All are evaluated even after a NULL, so that no failure or REJECT among them goes unseen.
    bool has_null = false;
    for (std::size_t i = 0; i < count; ++i) {
      values[i] = inputs_[i](frame);
      has_null = has_null || values[i].is_null();
    }
    if (frame.failure || (has_null && nulls_ == Nulls::give_null)) return {};
    return kernel_(values, frame);
  }

 private:
  std::vector<Input> inputs_;
  Code kernel_;
  Nulls nulls_;
};

template <class Code>
ExpressionPtr make_node(expr::Operands arguments, Type result, Code kernel, Nulls nulls, bool is_volatile) {
  const auto is_constant = [](const Operand& argument) { return argument.code->constant().has_value(); };
  const bool folds = !is_volatile && std::ranges::all_of(arguments, is_constant);
  ExpressionPtr node =
      std::make_unique<KernelCall<Code>>(arguments, std::move(result), std::move(kernel), nulls);
  return folds ? expr::fold(std::move(node)) : std::move(node);
}

}  // namespace

ExpressionPtr make_call(expr::Operands arguments, Type result, BoundKernel kernel, Nulls nulls) {
  return make_node(arguments, std::move(result), std::move(kernel), nulls, false);
}

ExpressionPtr make_call(Resolved call, bool is_volatile) {
  const Overload& overload = *call.overload;
  if (const Kernel* kernel = std::get_if<Kernel>(&overload.code)) {
    return make_node(call.arguments, call.result, *kernel, overload.nulls, is_volatile);
  }
  BoundKernel kernel = std::get<KernelMaker>(overload.code)(Chosen{call.arguments, call.result});
  return make_node(call.arguments, call.result, std::move(kernel), overload.nulls, is_volatile);
}

}  // namespace weir::functions
