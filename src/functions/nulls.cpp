#include <compare>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "functions/families.hpp"
#include "functions/overloads.hpp"
#include "functions/total_order.hpp"

namespace weir::functions {
namespace {

using expr::ExpressionPtr;
using expr::Input;

constexpr std::size_t reason_characters = 1000;

class Coalesce final : public expr::Expression {
 public:
  explicit Coalesce(Resolved call) : Expression(std::move(call.result)) {
    choices_.reserve(call.arguments.size());
    for (expr::Operand& argument : call.arguments) choices_.emplace_back(argument);
  }

  Value evaluate(Frame& frame) const override {
    for (const Input& choice : choices_) {
      const Value value = choice(frame);
      if (!value.is_null()) return value;
    }
    return {};
  }

 private:
  std::vector<Input> choices_;
};

class Reject final : public expr::Expression {
 public:
  explicit Reject(expr::Operand& reason) : Expression(Type()), reason_(reason) {}

  // After an earlier failure the record is still rejected, and that failure is the truer reason.
  Value evaluate(Frame& frame) const override {
    const Value reason = reason_(frame);
    frame.rejected = true;
    if (reason.is_null() || reason.as_text().empty()) return frame.fail("rejected with no reason given");
    return frame.fail(printable(reason.as_text(), reason_characters));
  }

 private:
  Input reason_;
};

ExpressionPtr bind_coalesce(expr::Call& call) { return std::make_unique<Coalesce>(resolve(call)); }
ExpressionPtr bind_reject(expr::Call& call) {
  return std::make_unique<Reject>(resolve(call).arguments.front());
}

BoundKernel make_null_if(const Chosen& call) {
  return [order = TotalOrder(call.result)](Arguments arguments, Frame& frame) {
    Arena& arena = frame.arena;
    const auto relation =
        order(order.canonical(arguments[0], arena), order.canonical(arguments[1], arena), arena);
    return std::is_eq(relation) ? Value() : arguments[0];
  };
}

Value identity(Arguments arguments, Frame& /*frame*/) { return arguments[0]; }

}  // namespace

Family null_functions() {
  return {
      .title = "NULL and control",
      .functions =
          {
              {.name = "AS_VALUE",
               .summary = "Gives its argument. A query uses it to copy a key column into the record's value.",
               .overloads = {{"(value T) -> T", identity}},
               .examples = {{"AS_VALUE(1.50)", "1.50"}}},
              {.name = "COALESCE",
               .summary = "The first argument that is not NULL. Those after it are not evaluated.",
               .overloads = {{"(values T...) -> T"}},
               .examples = {{"COALESCE(NULL, 'b', 'c')", "'b'"},
                            {"COALESCE(CAST(NULL AS INT), NULL)", "NULL"}},
               .binder = bind_coalesce},
              {.name = "IFNULL",
               .summary = "`value`, unless it is NULL. Only then is `otherwise` evaluated.",
               .overloads = {{"(value T, otherwise T) -> T"}},
               .examples = {{"IFNULL(CAST(NULL AS INT), 0)", "0"}, {"IFNULL(7, 0)", "7"}},
               .binder = bind_coalesce},
              {.name = "NULLIF",
               .summary = "NULL if the two are equal, and otherwise `value`, even if `unwanted` is NULL.",
               .overloads = {{"(value T, unwanted T) -> T", make_null_if, Nulls::passed}},
               .examples = {{"NULLIF('', '')", "NULL"}, {"NULLIF(5, 0)", "5"}}},
              {.name = "REJECT",
               .summary =
                   "Makes the record a [dead letter](dead-letters.md) with this reason, whatever `ON_ERROR` "
                   "says. It fits wherever NULL does. If the expression has already failed, that failure is "
                   "the reason. A reason is cut at 1,000 characters. Not in ksqlDB.",
               .overloads = {{"(reason STRING) -> NULL"}},
               .examples = {{"COALESCE('EUR', REJECT('no currency'))", "'EUR'"},
                            {"CASE WHEN 2 > 0 THEN 2 ELSE REJECT('not positive') END", "2"}},
               .binder = bind_reject,
               .is_volatile = true},
          },
  };
}

}  // namespace weir::functions
