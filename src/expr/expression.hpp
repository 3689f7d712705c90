#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/arena.hpp"
#include "types/row.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

namespace weir::expr {

struct LambdaArguments {
  std::span<const Value> values;
  const LambdaArguments* outer = nullptr;
};

/// What one evaluation reads and writes. One thread uses it at a time.
struct Frame {
  /// Null for an expression that reads no column.
  const Row* row = nullptr;
  /// Holds results that need memory. The caller resets it.
  Arena& arena;
  /// The first failure, such as a division by zero. Once it is set, the result means nothing.
  std::optional<std::string> failure;
  /// The failure is the script's own REJECT, so the record is a dead letter whatever ON_ERROR says.
  bool rejected = false;
  /// A NULL has reached an operator that, in ksqlDB, makes all around it NULL too. See boundary.hpp.
  bool voided = false;
  /// The arguments of the innermost lambda that is running.
  const LambdaArguments* lambda = nullptr;
  /// The first failure that made only a part NULL, such as one argument of COALESCE. The result stands,
  /// but the failure is still to be reported.
  std::optional<std::string> tolerated;
  /// Lambda calls and elements visited so far. Functions fail beyond a limit.
  std::size_t steps = 0;

  /// Records a failure and gives NULL to return.
  Value fail(std::string message) {
    if (!failure) failure = std::move(message);
    return {};
  }

  /// For an operator that cannot take NULL. Gives NULL to return. It is no failure, and is not reported.
  Value void_out() {
    voided = true;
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

  /// The value, if it is known without a row. It lives as long as this expression.
  [[nodiscard]] virtual std::optional<Value> constant() const { return std::nullopt; }

 private:
  Type type_;
};

using ExpressionPtr = std::unique_ptr<const Expression>;

/// Reads one column of the frame.
ExpressionPtr make_column(std::size_t index, Type type);

/// Copies the value, which is NULL or of a type that is not nested.
ExpressionPtr make_constant(Value value, const Type& type);

/// Evaluates, once, an expression that reads no column. If that fails, the expression comes back as
/// it was, and constant() tells the two apart.
ExpressionPtr fold(ExpressionPtr expression);

}  // namespace weir::expr
