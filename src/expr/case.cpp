#include <fmt/format.h>

#include <vector>

#include "expr/coercion.hpp"
#include "expr/nodes.hpp"

namespace weir::expr {
namespace {

struct Branch {
  std::optional<Comparer> comparer;  ///< With the subject, if there is one.
  Input when;
  Input then;
};

class Case final : public Expression {
 public:
  Case(Type type, std::optional<Input> subject, std::vector<Branch> branches, Operand& otherwise)
      : Expression(std::move(type)),
        subject_(std::move(subject)),
        branches_(std::move(branches)),
        otherwise_(otherwise) {}

  Value evaluate(Frame& frame) const override {
    const Value subject = subject_ ? (*subject_)(frame) : Value();
    if (subject_ && subject.is_null()) return otherwise_(frame);
    for (const Branch& branch : branches_) {
      const Value when = branch.when(frame);
      if (when.is_null() && !subject_) frame.void_out();
      if (when.is_null()) continue;
      if (subject_ ? std::is_eq((*branch.comparer)(subject, when, frame.arena)) : when.as_boolean()) {
        return branch.then(frame);
      }
    }
    return otherwise_(frame);
  }

 private:
  std::optional<Input> subject_;
  std::vector<Branch> branches_;
  Input otherwise_;
};

/// As in ksqlDB, the results are not widened: all that are not NULL have one type.
void join_result(Type& type, const Operand& result) {
  if (type.is(TypeKind::null)) type = result.type();
  if (result.is(TypeKind::null) || result.type() == type) return;
  throw ScriptError(
      result.span(),
      fmt::format("this result of the CASE is {}, but an earlier one is {}", result.type().to_string(),
                  type.to_string()),
      fmt::format("give all results one type, for example with CAST(... AS {})", type.to_string()));
}

}  // namespace

ExpressionPtr make_case(const sql::Expr& syntax, Operands operands) {
  const bool has_subject = syntax.kind == sql::ExprKind::simple_case;
  Type type;
  std::vector<Branch> branches;
  for (std::size_t i = has_subject ? 1 : 0; i + 1 < operands.size(); i += 2) {
    std::optional<Comparer> comparer;
    if (has_subject) {
      comparer = align(operands.front(), operands[i]);
    } else {
      require_boolean(operands[i], "WHEN");
    }
    join_result(type, operands[i + 1]);
    branches.push_back({std::move(comparer), Input(operands[i]), Input(operands[i + 1])});
  }
  join_result(type, operands.back());
  if (type.is(TypeKind::null)) {
    throw ScriptError(syntax.span, "every result of this CASE is NULL, so it has no type",
                      "give one of them a type, as in CAST(NULL AS STRING)");
  }
  std::optional<Input> subject;
  if (has_subject) subject.emplace(operands.front());
  return std::make_unique<Case>(std::move(type), std::move(subject), std::move(branches), operands.back());
}

}  // namespace weir::expr
