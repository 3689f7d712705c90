#include "library/sql_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "library/accumulator.hpp"
#include "library/cells.hpp"
#include "library/guard.hpp"
#include "plan/assignment.hpp"
#include "weir/detail/functions.hpp"

namespace weir::library {
namespace {

using FunctionPtr = std::shared_ptr<const detail::SqlFunction>;

/// As if a script had declared the fields without quotes.
Type with_sql_names(const Type& type) {
  if (type.is(TypeKind::array)) return Type::array(with_sql_names(type.element()));
  if (type.is(TypeKind::map)) return Type::map(type.key(), with_sql_names(type.element()));
  if (!type.is(TypeKind::structure)) return type;
  std::vector<Field> fields;
  fields.reserve(type.fields().size());
  for (const Field& field : type.fields())
    fields.push_back(
        {.name = to_upper(field.name), .type = with_sql_names(field.type), .declared = field.name});
  return Type::structure(std::move(fields));
}

Type sql_type_of(const detail::Schema& schema) { return with_sql_names(type_of(schema)); }

std::vector<expr::ExpressionPtr> bind_arguments(const detail::SqlFunction& function, expr::Call& call) {
  if (call.size() != function.parameters.size()) {
    throw ScriptError(call.syntax().span,
                      fmt::format("{} takes {}, not {}", function.name,
                                  count_of(function.parameters.size(), "argument"), call.size()));
  }
  std::vector<expr::ExpressionPtr> arguments;
  arguments.reserve(call.size());
  for (const detail::Schema& parameter : function.parameters) {
    expr::Operand given = call.argument(arguments.size());
    const Type wanted = sql_type_of(parameter);
    if (!plan::is_assignable(given.type(), wanted)) {
      throw ScriptError(given.span(),
                        fmt::format("{} takes {} here, and this is {}", function.name, wanted.to_string(),
                                    given.type().to_string()),
                        fmt::format("write CAST(... AS {})", wanted.to_string()));
    }
    expr::Labelled converted{.code = std::move(given.code)};
    plan::convert(converted, wanted, given.span());
    arguments.push_back(std::move(converted.code));
  }
  return arguments;
}

/// As with SQL's own functions, such a NULL is no mistake.
bool lacks_an_argument(const detail::SqlFunction& function, std::span<const Value> arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].is_null() && !function.parameters[i].is_optional) return true;
  }
  return false;
}

Value call_guarded(const detail::SqlFunction& function, std::span<const Value> arguments,
                   expr::Frame& frame) {
  try {
    detail::Memory memory = memory_in(frame.arena);
    return value_of(function.call(cells_of(arguments), memory));
  } catch (...) {
    frame.rejected = true;
    return frame.fail(fault_of_exception(function.name, {}).message);
  }
}

class ScalarCall final : public expr::Expression {
 public:
  ScalarCall(FunctionPtr function, expr::Call& call)
      : Expression(sql_type_of(function->result)),
        function_(std::move(function)),
        arguments_(bind_arguments(*function_, call)) {}

  Value evaluate(expr::Frame& frame) const override {
    const std::span<Value> values = frame.arena.array<Value>(arguments_.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = arguments_[i]->evaluate(frame);
    if (frame.failure || frame.voided || lacks_an_argument(*function_, values)) return {};
    return call_guarded(*function_, values, frame);
  }

 private:
  FunctionPtr function_;
  std::vector<expr::ExpressionPtr> arguments_;
};

class AggregateCall final : public functions::Aggregate {
 public:
  explicit AggregateCall(FunctionPtr function)
      : Aggregate(sql_type_of(function->result)),
        function_(std::move(function)),
        state_(make_aggregate(*function_->accumulator, {.marks_state = true})) {}

  void add(std::string_view state, const Input& input, Buffer& out, expr::Frame& frame) const override {
    if (lacks_an_argument(*function_, input.arguments)) {
      out += state;
    } else {
      state_->add(state, input, out, frame);
    }
  }
  void merge(std::string_view earlier, std::string_view later, Buffer& out,
             expr::Frame& frame) const override {
    state_->merge(earlier, later, out, frame);
  }
  [[nodiscard]] Value result(std::string_view state, expr::Frame& frame) const override {
    const Value held = state_->result(state, frame);
    return held.is_null() ? held : call_guarded(*function_, {&held, 1}, frame);
  }

 private:
  FunctionPtr function_;
  std::shared_ptr<const functions::Aggregate> state_;
};

void check_name(const std::string& name, std::span<const functions::Extra> earlier) {
  const auto is_of_a_word = [](char c) { return c == '_' || is_digit(c) || (c >= 'A' && c <= 'Z'); };
  if (name.empty() || is_digit(name.front()) || !std::ranges::all_of(name, is_of_a_word))
    throw UsageError(quote(name) + " cannot be the name of a function",
                     "use letters, digits and underscores");
  if (std::ranges::any_of(earlier,
                          [&](const functions::Extra& extra) { return extra.function.name == name; }))
    throw UsageError("two functions are named " + name);
}

}  // namespace

std::vector<functions::Extra> extras_of(std::span<const FunctionPtr> all) {
  std::vector<functions::Extra> extras;
  extras.reserve(all.size());
  for (const FunctionPtr& function : all) {
    check_name(function->name, extras);
    functions::Extra& extra =
        extras.emplace_back(functions::Function{.name = function->name, .is_table = function->is_table});
    if (function->accumulator) {
      extra.bind_aggregate = [function](expr::Call& call) {
        return functions::BoundAggregate{.code = std::make_shared<const AggregateCall>(function),
                                         .arguments = bind_arguments(*function, call)};
      };
    } else {
      extra.bind = [function](expr::Call& call) {
        return std::make_unique<const ScalarCall>(function, call);
      };
    }
  }
  return extras;
}

}  // namespace weir::library

void weir::v1::detail::add_function(const std::shared_ptr<Graph>& graph, SqlFunction function) {
  function.name = to_upper(function.name);
  graph->functions.push_back(std::make_shared<const SqlFunction>(std::move(function)));
}
