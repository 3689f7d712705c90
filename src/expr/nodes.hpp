#pragma once

#include <optional>
#include <span>
#include <utility>

#include "expr/compiler.hpp"
#include "expr/expression.hpp"
#include "sql/ast.hpp"

/// The families of nodes. Each function checks its operands' types, and throws ScriptError.
namespace weir::expr {

/// A compiled operand, and the syntax to point at if it is wrong.
struct Operand {
  const sql::Expr* syntax;
  ExpressionPtr code;

  [[nodiscard]] const Type& type() const { return code->type(); }
  [[nodiscard]] bool is(TypeKind kind) const { return type().is(kind); }
  [[nodiscard]] Span span() const { return syntax->span; }
};

/// In the order of sql::Expr::operands. A node takes their code.
using Operands = std::span<Operand>;

/// An operand as a node holds it. Reading a constant costs no call.
class Input {
 public:
  explicit Input(ExpressionPtr code) : code_(std::move(code)), constant_(code_->constant()) {}
  explicit Input(Operand& operand) : Input(std::move(operand.code)) {}

  [[nodiscard]] const Type& type() const { return code_->type(); }
  Value operator()(Frame& frame) const { return constant_ ? *constant_ : code_->evaluate(frame); }

 private:
  ExpressionPtr code_;
  std::optional<Value> constant_;
};

/// A node whose result is a BOOLEAN.
class Predicate : public Expression {
 public:
  Predicate() : Expression(Type(TypeKind::boolean)) {}
};

// literals.cpp
ExpressionPtr make_literal(const sql::Expr& syntax);
/// An INT, BIGINT or DECIMAL constant, whichever is the first to hold the number; else null.
ExpressionPtr make_exact_number(std::string_view text);
bool is_literal(const sql::Expr& syntax);

// arithmetic.cpp
ExpressionPtr make_sign(const sql::Expr& syntax, Operand& operand);
ExpressionPtr make_arithmetic(const sql::Expr& syntax, Operand& left, Operand& right);

// strings.cpp
ExpressionPtr make_concatenation(const sql::Expr& syntax, Operand& left, Operand& right,
                                 NullLogic nulls = NullLogic::ksqldb);
ExpressionPtr make_like(Operands operands);

// comparisons.cpp
ExpressionPtr make_comparison(const sql::Expr& syntax, Operand& left, Operand& right, NullLogic nulls);
ExpressionPtr make_between(Operands operands, NullLogic nulls);
ExpressionPtr make_in_list(Operands operands, NullLogic nulls);

// logic.cpp
ExpressionPtr make_is_null(Operand& operand);
ExpressionPtr make_not(Operand& operand);
ExpressionPtr make_junction(const sql::Expr& syntax, Operands operands);
/// `place` completes "... needs a BOOLEAN".
void require_boolean(const Operand& operand, std::string_view place);

// case.cpp
ExpressionPtr make_case(const sql::Expr& syntax, Operands operands);

// constructors.cpp
ExpressionPtr make_array(const sql::Expr& syntax, Operands operands);
ExpressionPtr make_map(const sql::Expr& syntax, Operands operands);
ExpressionPtr make_struct(const sql::Expr& syntax, Operands operands);

// access.cpp
ExpressionPtr make_field(const sql::Expr& syntax, Operand& structure);
ExpressionPtr make_subscript(Operand& container, Operand& index);

// cast.cpp
ExpressionPtr make_cast(const sql::Expr& syntax, Operand& operand);
/// Converts an operand in place, at once if it is a constant. The cast must be one that exists.
void convert(Operand& operand, const Type& type);

}  // namespace weir::expr
