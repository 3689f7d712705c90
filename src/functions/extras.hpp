#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "functions/aggregate.hpp"
#include "functions/function.hpp"

namespace weir::functions {

/// A function that an embedding program brings. It hides a built-in one of its name, so that a later
/// release's new function breaks no program. It has one of the two binders, which throw ScriptError.
struct Extra {
  /// As find() gives it. Its name is upper case.
  Function function;
  std::function<expr::ExpressionPtr(expr::Call&)> bind;
  std::function<BoundAggregate(expr::Call&)> bind_aggregate;
};

/// For as long as it lives, scripts that this thread binds can call those functions. Names are looked up from
/// all over the binder, often where only syntax is at hand.
class ExtrasInScope {
 public:
  explicit ExtrasInScope(std::span<const Extra> extras);
  ExtrasInScope(const ExtrasInScope&) = delete;
  ExtrasInScope& operator=(const ExtrasInScope&) = delete;
  ExtrasInScope(ExtrasInScope&&) = delete;
  ExtrasInScope& operator=(ExtrasInScope&&) = delete;
  ~ExtrasInScope();

 private:
  std::span<const Extra> outer_;
};

std::span<const Extra> extras_in_scope();
/// By upper-case name. Null if there is none.
const Extra* find_extra(std::string_view name);

}  // namespace weir::functions
