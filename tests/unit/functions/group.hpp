#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "functions/aggregates/definition.hpp"
#include "support.hpp"

namespace weir::functions {

/// One call of an aggregate function, and the rows that a test may give it.
class Group {
 public:
  /// The columns are written as the elements of an ARRAY, or as a series(). Throws ScriptError.
  Group(const std::string& sql, const std::string& x, const std::string& y = {},
        const AggregateSettings& settings = {}) {
    for (const std::string& values : {x, y.empty() ? x : y}) {
      columns_.push_back(
          compile_text(values.starts_with("GENERATE_SERIES") ? values : "ARRAY[" + values + "]"));
      values_.push_back(columns_.back()->evaluate(frame_).as_items());
    }
    const auto column = [this](const sql::Expr& reference) {
      const std::size_t index = reference.text == "X" ? 0 : 1;
      return expr::make_column(index, columns_[index]->type().element());
    };
    const sql::Expr syntax = sql::parse_expression(sql);
    const expr::Environment environment{.column = column, .function = functions::bind};
    expr::Call call(syntax, environment, nullptr);
    bound_ = bind_aggregate(call, settings);
  }

  static std::string series(int last) { return "GENERATE_SERIES(1, " + std::to_string(last) + ")"; }

  [[nodiscard]] const Aggregate& code() const { return *bound_.code; }
  [[nodiscard]] bool has_nested_state() const { return bound_.has_nested_state; }
  [[nodiscard]] std::size_t size() const { return values_[0].size(); }
  [[nodiscard]] const std::optional<std::string>& failure() const { return frame_.failure; }

  std::string add(const std::string& state, std::size_t row, std::int64_t sequence = 0) {
    return appended([&](Buffer& out) { code().add(state, {arguments(row), sequence}, out, frame_); });
  }
  std::string remove(const std::string& state, std::size_t row) {
    return appended([&](Buffer& out) { code().remove(state, {arguments(row)}, out, frame_); });
  }
  std::string merge(const std::string& earlier, const std::string& later) {
    return appended([&](Buffer& out) { code().merge(earlier, later, out, frame_); });
  }

  std::string add_range(std::size_t begin, std::size_t end) {
    std::string state;
    for (std::size_t row = begin; row < end; ++row) state = add(state, row);
    return state;
  }
  std::string add_all() { return add_range(0, size()); }
  /// Quicker, for many rows.
  std::string add_by_halves(std::size_t begin, std::size_t end) {
    if (end - begin == 1) return add("", begin);
    const std::size_t middle = (begin + end) / 2;
    return merge(add_by_halves(begin, middle), add_by_halves(middle, end));
  }

  Value result(const std::string& state) { return code().result(arena_.copy(state), frame_); }

  /// "TYPE value", or "fails: message" for the first failure since it was last called.
  std::string show(const std::string& state) {
    const Value value = result(state);
    if (frame_.failure) return "fails: " + *std::exchange(frame_.failure, std::nullopt);
    std::string text = code().type().to_string() + " ";
    expr::append_text(text, value, code().type());
    return text;
  }

 private:
  std::vector<Value> arguments(std::size_t position) {
    const std::vector<Value> columns = {values_[0][position], values_[1][position]};
    const Row row{.columns = columns};
    std::vector<Value> values;
    values.reserve(bound_.arguments.size());
    for (const expr::ExpressionPtr& argument : bound_.arguments) {
      Frame frame{.row = &row, .arena = arena_};
      const Value value = argument->evaluate(frame);
      values.push_back(frame.voided ? Value() : value);
    }
    return values;
  }

  /// What a change appends to a buffer that holds another call's state.
  static std::string appended(const auto& change) {
    Buffer out;
    out += '#';
    change(out);
    return std::string(out.view().substr(1));
  }

  Arena arena_;
  Frame frame_{.arena = arena_};
  std::vector<expr::ExpressionPtr> columns_;
  std::vector<std::span<const Value>> values_;
  BoundAggregate bound_;
};

/// The result over all rows: "TYPE value", "fails: message" or "refused: message".
inline std::string aggregate(const std::string& sql, const std::string& x, const std::string& y = {}) {
  try {
    Group group(sql, x, y);
    return group.show(group.add_all());
  } catch (const ScriptError& error) {
    return std::string("refused: ") + error.what();
  }
}

}  // namespace weir::functions
