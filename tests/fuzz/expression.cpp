#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.hpp"
#include "base/error.hpp"
#include "checks.hpp"
#include "expr/compiler.hpp"
#include "functions/catalog.hpp"
#include "sql/parser.hpp"
#include "targets.hpp"

namespace weir::fuzz {
namespace {

using Sample = std::pair<std::string_view, std::string_view>;

/// The columns, with values at the edges of their types.
constexpr auto samples = std::to_array<Sample>({
    {"I", "-2147483647 - 1"},
    {"L", "9223372036854775807"},
    {"F", "-1.5e300"},
    {"D", "CAST(-99999.99 AS DECIMAL(7, 2))"},
    {"S", "' Zoë,😀 ß'"},
    {"B", "TO_BYTES('00FF80', 'hex')"},
    {"T", "CAST('9999-12-31T23:59:59.999' AS TIMESTAMP)"},
    {"A", "ARRAY[3, NULL, -1]"},
    {"M", "MAP('a' := 1, '' := NULL)"},
    {"R", "STRUCT(X := 1, Y := ARRAY['y'])"},
});

expr::ExpressionPtr compile(std::string_view text);

struct Columns {
  Columns() {
    for (const Sample& sample : samples) {
      expr::Frame frame{.arena = arena};
      values.push_back(code.emplace_back(compile(sample.second))->evaluate(frame));
    }
  }

  Arena arena;
  std::vector<expr::ExpressionPtr> code;
  std::vector<Value> values;
};

const Columns& columns() {
  static const Columns made;
  return made;
}

expr::ExpressionPtr read_column(const sql::Expr& reference) {
  const auto index =
      static_cast<std::size_t>(std::ranges::find(samples, reference.text, &Sample::first) - samples.begin());
  if (index == samples.size()) throw ScriptError(reference.span, "there is no such column");
  return expr::make_column(index, columns().code[index]->type());
}

expr::ExpressionPtr compile(std::string_view text) {
  return expr::compile(sql::parse_expression(text), {.column = read_column, .function = functions::bind});
}

void evaluate(const expr::Expression& expression, const std::vector<Value>& values) {
  Arena arena;
  const Row row{.columns = values};
  expr::Frame frame{.row = &row, .arena = arena};
  const Value result = expression.evaluate(frame);
  if (frame.tolerated) check_message(*frame.tolerated);
  if (frame.failure) {
    check_message(*frame.failure);
  } else {
    check_value(result, expression.type());
  }
}

}  // namespace

bool expression_target(std::string_view input) {
  const std::vector<Value>& values = columns().values;
  expr::ExpressionPtr expression;
  try {
    expression = compile(input);
  } catch (const ScriptError& error) {
    check_error(error);
    return false;
  }
  evaluate(*expression, values);
  evaluate(*expression, std::vector<Value>(values.size()));
  return true;
}

}  // namespace weir::fuzz
