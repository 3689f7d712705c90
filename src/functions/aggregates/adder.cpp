#include "functions/aggregates/adder.hpp"

#include <fmt/format.h>

#include <optional>

#include "functions/aggregates/definition.hpp"
#include "types/decimal.hpp"

namespace weir::functions {
namespace {

Value decimal_sum(Value left, Value right, Sign sign, const Type& type, Frame& frame) {
  const Decimal term = sign == Sign::plus ? right.as_decimal() : right.as_decimal().negated();
  std::optional<Decimal> sum = left.as_decimal().plus(term, type.scale());
  if (sum) sum = sum->fitted(type.precision(), type.scale(), Rounding::refuse);
  if (sum) return sum->stored_in(frame.arena);
  frame.fail(fmt::format("the sum does not fit in {}; CAST the argument of SUM to a DECIMAL with more digits",
                         type.to_string()));
  return left;
}

}  // namespace

Value Adder::zero(Arena& arena) const {
  switch (type_.kind()) {
    case TypeKind::double_precision: return Value::of_double(0);
    case TypeKind::decimal:
      return Decimal()
          .fitted(type_.precision(), type_.scale(), Rounding::refuse)
          .value_or(Decimal())
          .stored_in(arena);
    default: return Value::of_integer(0);
  }
}

Value Adder::sum(Value left, Value right, Sign sign, Frame& frame) const {
  if (type_.is(TypeKind::decimal)) return decimal_sum(left, right, sign, type_, frame);
  if (type_.is(TypeKind::double_precision))
    return Value::of_double(left.as_double() + (static_cast<int>(sign) * right.as_double()));
  const std::int64_t wide = wrapped_sum(left.as_integer(), right.as_integer(), sign);
  return Value::of_integer(type_.is(TypeKind::integer) ? static_cast<std::int32_t>(wide) : wide);
}

Value Adder::read(packed::Reader& reader, Frame& frame) const {
  const Value number = reader.value(type_, frame.arena);
  if (!number.is_null()) return number;
  fail_damaged(frame);
  return zero(frame.arena);
}

}  // namespace weir::functions
