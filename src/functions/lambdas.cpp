#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "expr/value_text.hpp"
#include "functions/budget.hpp"
#include "functions/families.hpp"
#include "functions/overloads.hpp"
#include "functions/total_order.hpp"

namespace weir::functions {
namespace {

using expr::ExpressionPtr;
using expr::Input;
using expr::Lambda;
using expr::Operand;
using Items = std::span<const Value>;

bool take_room(Value value, const Type& type, std::size_t& room, Frame& frame) {
  ++frame.steps;
  const bool is_text = !value.is_null() && (type.is(TypeKind::string) || type.is(TypeKind::bytes));
  const std::size_t size = sizeof(Value) + (is_text ? value.as_text().size() : 0);
  if (size > room) return false;
  room -= size;
  if (value.is_null() || !type.is_nested()) return true;
  const Items items = value.as_items();
  const std::span<const Field> parts = type.fields();
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!take_room(items[i], parts[i % parts.size()].type, room, frame)) return false;
  }
  return true;
}

/// Calls a lambda within the limits. The caller stops once the frame has failed.
Value run(const Lambda& lambda, Items arguments, std::size_t& room, Frame& frame) {
  const Value result = lambda(arguments, frame);
  if (frame.failure) return {};
  if (!take_room(result, lambda.result(), room, frame)) {
    return frame.fail(
        fmt::format("the results of a lambda come to more than {}", describe_bytes(result_limit)));
  }
  return spend(0, frame) ? result : Value();
}

/// A node that goes through an array or a map.
class Loop : public expr::Expression {
 public:
  Loop(Type result, Operand& collection)
      : Expression(std::move(result)), width_(collection.type().fields().size()), collection_(collection) {}

 protected:
  /// The items in one element or entry.
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] bool is_map() const { return width_ == 2; }
  Value collection(Frame& frame) const { return collection_(frame); }

 private:
  std::size_t width_;
  Input collection_;
};

class Transform final : public Loop {
 public:
  /// With a lambda for each item of an element or entry.
  Transform(const Type& result, Operand& source, std::vector<Lambda> lambdas)
      : Loop(result, source), lambdas_(std::move(lambdas)), keys_(is_map() ? result.key() : Type()) {}

  Value evaluate(Frame& frame) const override {
    const Value given = collection(frame);
    if (given.is_null() || frame.failure) return {};
    const Items items = given.as_items();
    const std::optional<std::span<Value>> results = new_items(items.size(), frame);
    if (!results) return {};
    std::size_t room = result_limit;
    for (std::size_t i = 0; i < items.size(); i += width()) {
      for (std::size_t part = 0; part < width(); ++part) {
        (*results)[i + part] = run(lambdas_[part], items.subspan(i, width()), room, frame);
        if (frame.failure) return {};
      }
    }
    return is_map() ? checked_map(*results, frame) : Value::of_items(*results);
  }

 private:
  Value checked_map(Items items, Frame& frame) const {
    const std::span<Value> keys = frame.arena.array<Value>(items.size() / 2);
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = items[2 * i];
    const std::span<const std::size_t> firsts = keys_.first_equals(keys, frame.arena);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (keys[i].is_null()) return frame.fail("TRANSFORM gives a NULL key");
      if (firsts[i] == i && !items[2 * i + 1].is_null()) continue;
      return frame.fail(fmt::format("TRANSFORM gives the key {} {}", expr::describe(keys[i], type().key()),
                                    firsts[i] == i ? "a NULL value" : "twice"));
    }
    return Value::of_items(items);
  }

  std::vector<Lambda> lambdas_;
  TotalOrder keys_;
};

class Filter final : public Loop {
 public:
  Filter(Operand& source, Lambda test) : Loop(source.type(), source), test_(std::move(test)) {}

  Value evaluate(Frame& frame) const override {
    const Value given = collection(frame);
    if (given.is_null() || frame.failure) return {};
    const Items items = given.as_items();
    const std::optional<std::span<Value>> kept = new_items(items.size(), frame);
    if (!kept) return {};
    std::size_t count = 0;
    std::size_t room = result_limit;
    for (std::size_t i = 0; i < items.size(); i += width()) {
      const Items element = items.subspan(i, width());
      const Value passes = run(test_, element, room, frame);
      if (frame.failure) return {};
      if (passes.is_null() || !passes.as_boolean()) continue;
      if (is_map() && element[1].is_null()) {
        return frame.fail(fmt::format("FILTER keeps the key {}, whose value is NULL",
                                      expr::describe(element[0], type().key())));
      }
      for (const Value item : element) (*kept)[count++] = item;
    }
    return Value::of_items(kept->first(count));
  }

 private:
  Lambda test_;
};

class Reduce final : public Loop {
 public:
  Reduce(Operand& source, Operand& initial, Lambda step)
      : Loop(initial.type(), source), initial_(initial), step_(std::move(step)) {}

  Value evaluate(Frame& frame) const override {
    const Value given = collection(frame);
    std::array<Value, 3> arguments = {initial_(frame)};
    if (given.is_null() || arguments[0].is_null()) return arguments[0];
    const Items items = given.as_items();
    for (std::size_t i = 0; i < items.size() && !frame.failure; i += width()) {
      std::ranges::copy(items.subspan(i, width()), arguments.begin() + 1);
      std::size_t room = result_limit;
      arguments[0] = run(step_, Items(arguments).first(1 + width()), room, frame);
    }
    return arguments[0];
  }

 private:
  Input initial_;
  Lambda step_;
};

/// The first argument, if the call has as many as its kind needs.
Operand read_collection(const expr::Call& call, std::size_t size_for_array, std::size_t size_for_map) {
  if (call.size() == 0) refuse(call, {});
  Operand collection = call.argument(0);
  if ((collection.is(TypeKind::array) && call.size() == size_for_array) ||
      (collection.is(TypeKind::map) && call.size() == size_for_map)) {
    return collection;
  }
  refuse(call, std::span(&collection, 1));
}

/// Those of an element, or of a key and a value.
std::vector<Type> item_types(const Operand& collection) {
  std::vector<Type> types;
  for (const Field& part : collection.type().fields()) types.push_back(part.type);
  return types;
}

void require_type(const Operand& operand, std::string_view what) {
  if (!operand.is(TypeKind::null)) return;
  throw ScriptError(operand.span(), fmt::format("{} is always NULL, so it has no type", what),
                    "give it one, as in CAST(NULL AS STRING)");
}

ExpressionPtr bind_transform(expr::Call& call) {
  Operand collection = read_collection(call, 2, 3);
  const std::vector<Type> parameters = item_types(collection);
  std::vector<Lambda> lambdas;
  for (std::size_t i = 1; i < call.size(); ++i) {
    Operand body = call.lambda_body(i, parameters);
    require_type(body, "the result of this lambda");
    if (i + 1 < call.size() && body.type().is_nested()) {
      throw ScriptError(body.span(), "the key of a map cannot be an ARRAY, a MAP or a STRUCT",
                        "convert it with CAST(... AS STRING)");
    }
    lambdas.emplace_back(std::move(body.code));
  }
  const Type result = collection.is(TypeKind::map) ? Type::map(lambdas[0].result(), lambdas[1].result())
                                                   : Type::array(lambdas[0].result());
  return std::make_unique<Transform>(result, collection, std::move(lambdas));
}

ExpressionPtr bind_filter(expr::Call& call) {
  Operand collection = read_collection(call, 2, 2);
  Operand test = call.lambda_body(1, item_types(collection));
  expr::require_boolean(test, "the lambda of FILTER");
  return std::make_unique<Filter>(collection, Lambda(std::move(test.code)));
}

ExpressionPtr bind_reduce(expr::Call& call) {
  Operand collection = read_collection(call, 3, 3);
  Operand initial = call.argument(1);
  require_type(initial, "the first state of REDUCE");
  std::vector<Type> parameters = item_types(collection);
  parameters.insert(parameters.begin(), initial.type());
  Operand step = call.lambda_body(2, parameters);
  if (!step.is(TypeKind::null) && step.type() != initial.type()) {
    throw ScriptError(step.span(),
                      fmt::format("the lambda of REDUCE gives {}, but its state is {}",
                                  step.type().to_string(), initial.type().to_string()),
                      "give the first state and the lambda's result one type with CAST");
  }
  return std::make_unique<Reduce>(collection, initial, Lambda(std::move(step.code)));
}

}  // namespace

Family lambda_functions() {
  return {
      .title = "Lambdas",
      .introduction =
          "A lambda is `x => expression` or `(x, y) => expression`. It may read columns and the parameters "
          "of lambdas around it. If it fails for one element, the whole call fails.",
      .functions =
          {
              {.name = "FILTER",
               .summary = "The elements or entries for which the lambda is TRUE. As in ksqlDB, keeping an "
                          "entry whose "
                          "value is NULL fails; add `AND v IS NOT NULL`.",
               .overloads = {{"(array ARRAY<T>, T => BOOLEAN) -> ARRAY<T>"},
                             {"(map MAP<K, V>, (K, V) => BOOLEAN) -> MAP<K, V>"}},
               .examples = {{"FILTER(ARRAY[4, NULL, 9], x => x > 5)", "ARRAY[9]"},
                            {"FILTER(MAP('a' := 1, 'b' := 2), (k, v) => k <> 'a')", "MAP('b' := 2)"}},
               .binder = bind_filter},
              {.name = "REDUCE",
               .summary = "Starts with `state`, and replaces it with the lambda's result for each element or "
                          "entry in "
                          "turn. A NULL array or map gives `state`, and a NULL `state` gives NULL.",
               .overloads = {{"(array ARRAY<T>, state S, (S, T) => S) -> S"},
                             {"(map MAP<K, V>, state S, (S, K, V) => S) -> S"}},
               .examples = {{"REDUCE(ARRAY[1, 2, 3], 10, (sum, x) => sum + x)", "16"},
                            {"REDUCE(MAP('a' := 1, 'b' := 2), '', (s, k, v) => s + k)", "'ab'"}},
               .binder = bind_reduce},
              {.name = "TRANSFORM",
               .summary =
                   "The lambda's result for each element. For a map, one lambda gives each new key and the "
                   "other each new value; as in ksqlDB, a NULL value or a key that repeats fails, and so "
                   "does "
                   "a NULL key.",
               .overloads = {{"(array ARRAY<T>, T => U) -> ARRAY<U>"},
                             {"(map MAP<K, V>, (K, V) => L, (K, V) => W) -> MAP<L, W>"}},
               .examples = {{"TRANSFORM(ARRAY[1, 2], x => x * 10)", "ARRAY[10, 20]"},
                            {"TRANSFORM(MAP('a' := 1), (k, v) => k + '!', (k, v) => v > 0)",
                             "MAP('a!' := TRUE)"}},
               .binder = bind_transform},
          },
  };
}

}  // namespace weir::functions
