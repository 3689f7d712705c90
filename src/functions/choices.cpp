#include <algorithm>
#include <compare>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "expr/coercion.hpp"
#include "functions/families.hpp"
#include "functions/overloads.hpp"
#include "functions/total_order.hpp"

namespace weir::functions {
namespace {

using expr::Operand;

bool is_temporal(const Type& type) {
  return type.is(TypeKind::date) || type.is(TypeKind::time) || type.is(TypeKind::timestamp);
}

/// The type that the others must come to.
Type widest_type(std::span<const Operand> arguments) {
  Type widest;
  for (const Operand& argument : arguments) {
    const Type& type = argument.type();
    if (widest.is(TypeKind::decimal) && type.is(TypeKind::decimal)) {
      const int scale = std::max(widest.scale(), type.scale());
      const int whole = std::max(widest.precision() - widest.scale(), type.precision() - type.scale());
      widest = Type::decimal(std::min(whole + scale, limits::decimal_digits), scale);
    } else if (widest.is(TypeKind::null) || type.is(TypeKind::double_precision) || is_temporal(type)) {
      widest = type;
    }
  }
  return widest;
}

bool comes_to(const Type& type, const Type& widest) {
  return type.is(TypeKind::null) || type.is(widest.kind()) ||
         (type.is_numeric() && widest.is(TypeKind::double_precision)) ||
         (type.is(TypeKind::string) && is_temporal(widest));
}

template <Extreme extreme>
expr::ExpressionPtr bind_extreme(expr::Call& call) {
  std::vector<Operand> arguments;
  arguments.reserve(call.size());
  for (std::size_t i = 0; i < call.size(); ++i) arguments.push_back(call.argument(i));
  if (arguments.empty()) refuse(call, arguments);
  const Type type = widest_type(arguments);
  if (type.is(TypeKind::null)) refuse(call, arguments, "give one of them a type, as in CAST(NULL AS INT)");
  if (type.is_nested() || type.is(TypeKind::boolean)) refuse(call, arguments, "such values have no order");
  if (!std::ranges::all_of(arguments,
                           [&](const Operand& argument) { return comes_to(argument.type(), type); })) {
    refuse(call, arguments,
           "the type of the result would be ambiguous; give all arguments one type with CAST");
  }
  const Operand subject{&call.syntax(), expr::make_constant({}, type)};
  for (Operand& argument : arguments) {
    expr::read_text_as_time(subject, argument);
    expr::convert(argument, type);
  }
  const auto kernel = [order = TotalOrder(type)](Arguments values, Frame& frame) {
    return order.find(extreme, values, frame.arena);
  };
  return make_call(arguments, type, kernel, Nulls::passed);
}

Value element(Arguments arguments, Frame& /*frame*/) {
  const std::int64_t position = arguments[0].is_null() ? 0 : arguments[0].as_integer();
  return position >= 1 && position < std::ssize(arguments) ? arguments[position] : Value();
}

Value field(Arguments arguments, Frame& /*frame*/) {
  if (arguments[0].is_null()) return Value::of_integer(0);
  for (std::int64_t i = 1; i < std::ssize(arguments); ++i) {
    if (!arguments[i].is_null() && arguments[i].as_text() == arguments[0].as_text())
      return Value::of_integer(i);
  }
  return Value::of_integer(0);
}

}  // namespace

Family choice_functions() {
  return {
      .title = "Choosing among arguments",
      .functions =
          {
              {.name = "ELT",
               .summary = "The `n`th of the texts, counted from 1, or NULL if there is none. The others may "
                          "be NULL.",
               .overloads = {{"(n INT, texts STRING...) -> STRING", element, Nulls::passed}},
               .examples = {{"ELT(2, 'low', 'high')", "'high'"}, {"ELT(3, 'low', 'high')", "NULL"}}},
              {.name = "FIELD",
               .summary =
                   "The position of `text` among the texts, counted from 1. 0 if it is not there or is NULL.",
               .overloads = {{"(text STRING, texts STRING...) -> INT", field, Nulls::passed}},
               .examples = {{"FIELD('high', 'low', NULL, 'high')", "3"}, {"FIELD(NULL, 'low', NULL)", "0"}}},
              {.name = "GREATEST",
               .summary =
                   "The greatest argument that is not NULL. They are numbers, strings, bytes, dates or times "
                   "of one type, except that decimals of any sizes mix, any number mixes with a `DOUBLE`, "
                   "and "
                   "text with a date or time. NaN is above every number.",
               .overloads = {{"(values T...) -> T"}},
               .examples = {{"GREATEST(3, NULL, 7)", "7"}, {"GREATEST(10.5, 2.25)", "10.50"}},
               .binder = bind_extreme<Extreme::greatest>},
              {.name = "LEAST",
               .summary = "The least argument that is not NULL, by the rules of `GREATEST`.",
               .overloads = {{"(values T...) -> T"}},
               .examples = {{"LEAST('pear', 'fig')", "'fig'"}, {"LEAST(1, 2.5e0)", "1e0"}},
               .binder = bind_extreme<Extreme::least>},
          },
  };
}

}  // namespace weir::functions
