#include "functions/extras.hpp"

#include <algorithm>
#include <utility>

namespace weir::functions {
namespace {

std::span<const Extra>& current() {
  thread_local std::span<const Extra> extras;
  return extras;
}

}  // namespace

ExtrasInScope::ExtrasInScope(std::span<const Extra> extras) : outer_(std::exchange(current(), extras)) {}
ExtrasInScope::~ExtrasInScope() { current() = outer_; }

std::span<const Extra> extras_in_scope() { return current(); }

const Extra* find_extra(std::string_view name) {
  const auto found =
      std::ranges::find_if(current(), [&](const Extra& extra) { return extra.function.name == name; });
  return found == current().end() ? nullptr : &*found;
}

}  // namespace weir::functions
