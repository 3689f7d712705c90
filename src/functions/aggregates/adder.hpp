#pragma once

#include <cstdint>
#include <utility>

#include "base/buffer.hpp"
#include "expr/expression.hpp"
#include "types/packed.hpp"

namespace weir::functions {

/// Whether a row comes or goes.
enum class Sign : std::int8_t { minus = -1, plus = 1 };

/// Wraps around, as in Java.
inline std::int64_t wrapped_sum(std::int64_t left, std::int64_t right, Sign sign = Sign::plus) {
  const auto a = static_cast<std::uint64_t>(left);
  const auto b = static_cast<std::uint64_t>(right);
  return static_cast<std::int64_t>(sign == Sign::plus ? a + b : a - b);
}

/// Keeps a running sum in one numeric type. No value that it takes or gives is NULL.
class Adder {
 public:
  explicit Adder(Type type) : type_(std::move(type)) {}

  [[nodiscard]] const Type& type() const { return type_; }

  [[nodiscard]] Value zero(Arena& arena) const;
  /// Integers wrap around. A DECIMAL that does not fit fails the frame.
  [[nodiscard]] Value sum(Value left, Value right, Sign sign, expr::Frame& frame) const;
  /// For any type but DECIMAL.
  [[nodiscard]] double to_double(Value number) const {
    return type_.is(TypeKind::double_precision) ? number.as_double()
                                                : static_cast<double>(number.as_integer());
  }

  /// Where the bytes hold no number, it fails the frame and gives zero.
  [[nodiscard]] Value read(packed::Reader& reader, expr::Frame& frame) const;
  void write(Buffer& out, Value number) const { packed::put(out, number, type_); }

 private:
  Type type_;
};

}  // namespace weir::functions
