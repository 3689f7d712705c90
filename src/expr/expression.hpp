#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/arena.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

namespace weir::expr {

/// What one evaluation reads and writes. One thread uses it at a time.
struct Frame {
  std::span<const Value> columns;
  /// Holds results that need memory. The caller resets it.
  Arena& arena;
  /// The first failure, such as a division by zero. Once it is set, the result means nothing.
  std::optional<std::string> failure;

  /// Records a failure and gives NULL to return.
  Value fail(std::string message) {
    if (!failure) failure = std::move(message);
    return {};
  }
};

/// A compiled expression: types and overloads are settled. Immutable, so threads share it.
class Expression {
 public:
  explicit Expression(Type type) : type_(std::move(type)) {}
  Expression(const Expression&) = delete;
  Expression& operator=(const Expression&) = delete;
  Expression(Expression&&) = delete;
  Expression& operator=(Expression&&) = delete;
  virtual ~Expression() = default;

  [[nodiscard]] const Type& type() const { return type_; }

  /// Never throws, and takes nothing from the heap unless it fails.
  [[nodiscard]] virtual Value evaluate(Frame& frame) const = 0;

 private:
  Type type_;
};

using ExpressionPtr = std::unique_ptr<const Expression>;

/// Reads one column of the frame.
ExpressionPtr make_column(std::size_t index, Type type);

}  // namespace weir::expr
