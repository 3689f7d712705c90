#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "expr/conversion.hpp"
#include "expr/value_text.hpp"
#include "functions/families.hpp"
#include "functions/overloads.hpp"
#include "functions/rounding.hpp"

namespace weir::functions {
namespace {

Value unchanged(Arguments arguments, Frame& /*frame*/) { return arguments[0]; }

/// The least integer has no opposite, and wraps round to itself.
template <class Integer>
Value abs_integer(Arguments arguments, Frame& /*frame*/) {
  const std::int64_t number = arguments[0].as_integer();
  return Value::of_integer(number < 0 ? static_cast<Integer>(0 - static_cast<std::uint64_t>(number))
                                      : number);
}

Value abs_double(Arguments arguments, Frame& /*frame*/) {
  return Value::of_double(std::abs(arguments[0].as_double()));
}

Value abs_decimal(Arguments arguments, Frame& frame) {
  const Decimal& number = arguments[0].as_decimal();
  return number < Decimal() ? number.negated().stored_in(frame.arena) : arguments[0];
}

template <class Number>
Value sign_of(const Number& number) {
  if (number < Number()) return Value::of_integer(-1);
  return Value::of_integer(number > Number() ? 1 : 0);
}

Value sign_integer(Arguments arguments, Frame& /*frame*/) { return sign_of(arguments[0].as_integer()); }
Value sign_double(Arguments arguments, Frame& /*frame*/) { return sign_of(arguments[0].as_double()); }
Value sign_decimal(Arguments arguments, Frame& /*frame*/) { return sign_of(arguments[0].as_decimal()); }

Value ceil_double(Arguments arguments, Frame& /*frame*/) {
  return Value::of_double(std::ceil(arguments[0].as_double()));
}

Value floor_double(Arguments arguments, Frame& /*frame*/) {
  return Value::of_double(std::floor(arguments[0].as_double()));
}

template <Towards direction>
Value double_to_bigint(Arguments arguments, Frame& frame) {
  static const expr::Conversion cast =
      *expr::Conversion::between(Type(TypeKind::double_precision), Type(TypeKind::bigint));
  double number = arguments[0].as_double();
  if (direction == Towards::nearest) {
    // Adding a half first would itself round, for the double just below 0.5.
    const double below = std::floor(number);
    number = number - below >= 0.5 ? below + 1 : below;
  }
  return cast(Value::of_double(number), frame);
}

template <Towards direction>
Value double_to_places(Arguments arguments, Frame& frame) {
  const std::optional<double> result =
      rounded(arguments[0].as_double(), arguments[1].as_integer(), direction);
  if (result) return Value::of_double(*result);
  return frame.fail("cannot round " + expr::describe(arguments[0], Type(TypeKind::double_precision)));
}

Value stored(const std::optional<Decimal>& number, Frame& frame) {
  if (number) return number->stored_in(frame.arena);
  return frame.fail(fmt::format("the rounded number has more than {} digits", limits::decimal_digits));
}

template <Towards direction>
Value decimal_to_places(Arguments arguments, Frame& frame) {
  const std::int64_t places = arguments.size() > 1 ? arguments[1].as_integer() : 0;
  return stored(rounded(arguments[0].as_decimal(), places, direction), frame);
}

template <Towards direction>
Value decimal_to_whole(Arguments arguments, Frame& frame) {
  const std::optional<Decimal> whole = rounded(arguments[0].as_decimal(), 0, direction);
  return stored(whole ? whole->fitted(limits::decimal_digits, 0, Rounding::refuse) : whole, frame);
}

/// Without `places`, a decimal loses its scale.
expr::ExpressionPtr bind_rounding(expr::Call& call) {
  Resolved resolved = resolve(call);
  if (resolved.result.is(TypeKind::decimal) && call.size() == 1) {
    resolved.result = Type::decimal(std::max(1, resolved.result.precision() - resolved.result.scale()), 0);
  }
  return make_call(std::move(resolved), false);
}

template <Towards direction>
std::vector<Overload> rounding_overloads() {
  return {{"(x BIGINT) -> BIGINT", unchanged},
          {"(x DOUBLE) -> BIGINT", double_to_bigint<direction>},
          {"(x DECIMAL) -> DECIMAL", decimal_to_whole<direction>},
          {"(x DOUBLE, places INT) -> DOUBLE", double_to_places<direction>},
          {"(x DECIMAL, places INT) -> DECIMAL", decimal_to_places<direction>}};
}

std::vector<Overload> same_type(Kernel for_int, Kernel for_bigint, Kernel for_double, Kernel for_decimal) {
  return {{"(x INT) -> INT", for_int},
          {"(x BIGINT) -> BIGINT", for_bigint},
          {"(x DOUBLE) -> DOUBLE", for_double},
          {"(x DECIMAL) -> DECIMAL", for_decimal}};
}

}  // namespace

Family number_functions() {
  return {
      .title = "Signs and rounding",
      .introduction =
          "A `DECIMAL` result has its argument's type, except that `ROUND` and `TRUNC` without `places` turn "
          "`DECIMAL(p, s)` into `DECIMAL(p - s, 0)`. As in ksqlDB, that leaves no room for a carry: "
          "`CEIL(9.5)` is "
          "10.0, a digit more than its type declares. Cast the argument to a wider type if the result is to "
          "be "
          "read back as a decimal.",
      .functions =
          {
              {.name = "ABS",
               .summary =
                   "The number without its sign. The least `INT` and the least `BIGINT` stay as they are.",
               .overloads =
                   same_type(abs_integer<std::int32_t>, abs_integer<std::int64_t>, abs_double, abs_decimal),
               .examples = {{"ABS(-3)", "3"}, {"ABS(-2.50)", "2.50"}}},
              {.name = "CEIL",
               .summary = "The least whole number that is not below `x`.",
               .overloads = same_type(unchanged, unchanged, ceil_double, decimal_to_places<Towards::ceiling>),
               .examples = {{"CEIL(1.25)", "2.00"}, {"CEIL(-1.5e0)", "-1e0"}}},
              {.name = "FLOOR",
               .summary = "The greatest whole number that is not above `x`.",
               .overloads = same_type(unchanged, unchanged, floor_double, decimal_to_places<Towards::floor>),
               .examples = {{"FLOOR(1.75)", "1.00"}, {"FLOOR(-1.5e0)", "-2e0"}}},
              {.name = "ROUND",
               .summary =
                   "The nearest whole number, or the nearest with `places` digits after the point. Negative "
                   "`places` round to tens, hundreds and so on. A tie goes to the greater number. With "
                   "`places`, NaN and the infinities fail.",
               .overloads = rounding_overloads<Towards::nearest>(),
               .examples = {{"ROUND(-1.5e0)", "CAST(-1 AS BIGINT)"},
                            {"ROUND(12.50)", "CAST(13 AS DECIMAL(2, 0))"},
                            {"ROUND(2.675e0, 2)", "2.68e0"},
                            {"ROUND(1250.75, -2)", "1300.00"}},
               .binder = bind_rounding},
              {.name = "SIGN",
               .summary = "-1 for a negative number, 1 for a positive one, and 0 for zero and NaN.",
               .overloads = {{"(x BIGINT) -> INT", sign_integer},
                             {"(x DOUBLE) -> INT", sign_double},
                             {"(x DECIMAL) -> INT", sign_decimal}},
               .examples = {{"SIGN(-0.01)", "-1"}, {"SIGN(0)", "0"}}},
              {.name = "TRUNC",
               .summary = "As `ROUND`, but always towards zero.",
               .overloads = rounding_overloads<Towards::zero>(),
               .examples = {{"TRUNC(-1.9e0)", "CAST(-1 AS BIGINT)"}, {"TRUNC(12.789, 1)", "12.700"}},
               .binder = bind_rounding},
          },
  };
}

}  // namespace weir::functions
