#pragma once

#include <string>

#include "base/error.hpp"
#include "expr/value_text.hpp"
#include "functions/catalog.hpp"
#include "sql/parser.hpp"

namespace weir::functions {

/// Compiles an expression that reads no column. Throws ScriptError.
inline expr::ExpressionPtr compile_text(const std::string& sql) {
  const auto no_column = [](const sql::Expr& reference) -> expr::ExpressionPtr {
    throw ScriptError(reference.span, "unknown column " + reference.text);
  };
  return expr::compile(sql::parse_expression(sql), {.column = no_column, .function = functions::bind});
}

/// "TYPE value", "fails: message" or "refused: message".
inline std::string evaluate(const std::string& sql) {
  try {
    const expr::ExpressionPtr code = compile_text(sql);
    Arena arena;
    Frame frame{.arena = arena};
    const Value value = code->evaluate(frame);
    if (frame.failure) return "fails: " + *frame.failure;
    std::string result = code->type().to_string() + " ";
    expr::append_text(result, value, code->type());
    return result;
  } catch (const ScriptError& error) {
    return std::string("refused: ") + error.what();
  }
}

}  // namespace weir::functions
