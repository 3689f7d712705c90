#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support.hpp"

namespace weir::functions {

inline std::string literal(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + "'";
}

/// The value alone, or "fails", for a result whose type has no space in its name.
inline std::string outcome(const std::string& sql) {
  const std::string result = evaluate(sql);
  return result.starts_with("fails: ") ? "fails" : result.substr(result.find(' ') + 1);
}

/// Each row is a call and what evaluate() gives; of a failure, the start is enough.
inline void expect_results(const std::vector<std::pair<std::string, std::string>>& rows) {
  for (const auto& [sql, expected] : rows) {
    const std::string result = evaluate(sql);
    const bool is_error = expected.starts_with("fails: ") || expected.starts_with("refused: ");
    EXPECT_EQ(is_error ? result.substr(0, expected.size()) : result, expected) << sql;
  }
}

/// Compiles an expression in which every column is one STRING, and evaluates it for each text in turn.
inline std::vector<std::string> for_each_row(const std::string& sql, const std::vector<std::string>& texts) {
  const auto column = [](const sql::Expr& /*reference*/) {
    return expr::make_column(0, Type(TypeKind::string));
  };
  const expr::ExpressionPtr code =
      expr::compile(sql::parse_expression(sql), {.column = column, .function = functions::bind});
  std::vector<std::string> results;
  for (const std::string& text : texts) {
    const Value value = Value::of_text(text);
    const Row row{.columns = {&value, 1}};
    Arena arena;
    Frame frame{.row = &row, .arena = arena};
    const Value result = code->evaluate(frame);
    results.emplace_back(frame.failure ? "fails" : "");
    if (!frame.failure) expr::append_text(results.back(), result, code->type());
  }
  return results;
}

}  // namespace weir::functions
