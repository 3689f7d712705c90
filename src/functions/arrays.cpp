#include <fmt/format.h>

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "expr/value_text.hpp"
#include "functions/budget.hpp"
#include "functions/families.hpp"
#include "functions/total_order.hpp"

namespace weir::functions {
namespace {

using Items = std::span<const Value>;

TotalOrder element_order(const Chosen& call) { return TotalOrder(call.arguments[0].type().element()); }

TotalOrder sortable_elements(const Chosen& call) {
  const Type& element = call.arguments[0].type().element();
  if (element.is_nested()) {
    throw ScriptError(call.arguments[0].span(),
                      fmt::format("elements of type {} have no order", element.to_string()),
                      "pick a part of each with TRANSFORM");
  }
  return TotalOrder(element);
}

Value length(Arguments arguments, Frame& /*frame*/) {
  return Value::of_integer(std::ssize(arguments[0].as_items()));
}

Value concatenate(Arguments arguments, Frame& frame) {
  if (arguments[0].is_null()) return arguments[1];
  if (arguments[1].is_null()) return arguments[0];
  const Items left = arguments[0].as_items();
  const Items right = arguments[1].as_items();
  const std::optional<std::span<Value>> both = new_items(left.size() + right.size(), frame);
  if (!both) return {};
  std::ranges::copy(right, std::ranges::copy(left, both->begin()).out);
  return Value::of_items(*both);
}

Value slice(Arguments arguments, Frame& /*frame*/) {
  if (arguments[0].is_null()) return {};
  const Items items = arguments[0].as_items();
  const std::int64_t begin = arguments[1].is_null() ? 0 : arguments[1].as_integer() - 1;
  const std::int64_t end = arguments[2].is_null() ? std::ssize(items) : arguments[2].as_integer();
  if (begin < 0 || end > std::ssize(items) || begin > end) return {};
  return Value::of_items(items.subspan(begin, end - begin));
}

/// A test for being equal to `wanted`.
auto equal_to(Value wanted, const TotalOrder& order, Arena& arena) {
  return [canonical = order.canonical(wanted, arena), &order, &arena](Value item) {
    return std::is_eq(order(order.canonical(item, arena), canonical, arena));
  };
}

BoundKernel make_contains(const Chosen& call) {
  return [order = element_order(call)](Arguments arguments, Frame& frame) -> Value {
    const Items items = arguments[0].is_null() ? Items() : arguments[0].as_items();
    if (!spend(items.size(), frame)) return {};
    return Value::of_boolean(std::ranges::any_of(items, equal_to(arguments[1], order, frame.arena)));
  };
}

BoundKernel make_remove(const Chosen& call) {
  return [order = element_order(call)](Arguments arguments, Frame& frame) -> Value {
    if (arguments[0].is_null()) return {};
    const Items items = arguments[0].as_items();
    const std::optional<std::span<Value>> kept = new_items(items.size(), frame);
    if (!kept) return {};
    const auto end =
        std::ranges::remove_copy_if(items, kept->begin(), equal_to(arguments[1], order, frame.arena)).out;
    return Value::of_items(kept->first(end - kept->begin()));
  };
}

template <Extreme extreme>
BoundKernel make_extreme(const Chosen& call) {
  return [order = sortable_elements(call)](Arguments arguments, Frame& frame) {
    const Items items = arguments[0].as_items();
    return spend(items.size(), frame) ? order.find(extreme, items, frame.arena) : Value();
  };
}

BoundKernel make_sort(const Chosen& call) {
  return [order = sortable_elements(call)](Arguments arguments, Frame& frame) -> Value {
    const std::string_view direction = arguments.size() > 1 ? arguments[1].as_text() : "ASC";
    const auto is = [direction](std::string_view word) { return equals_ignoring_case(direction, word); };
    const bool descending = is("DESC") || is("DESCENDING");
    if (!descending && !is("ASC") && !is("ASCENDING")) {
      return frame.fail(fmt::format("the direction {} is neither ASC nor DESC", quote(direction)));
    }
    const Items items = arguments[0].as_items();
    const std::optional<std::span<Value>> sorted = new_items(items.size(), frame);
    if (!sorted) return {};
    // The places that are left over hold NULL already.
    const std::span<Value> known(sorted->begin(),
                                 std::ranges::remove_copy_if(items, sorted->begin(), &Value::is_null).out);
    std::ranges::sort(known, [&](Value a, Value b) { return std::is_lt(order(a, b, frame.arena)); });
    if (descending) std::ranges::reverse(known);
    return Value::of_items(*sorted);
  };
}

enum class Keep : std::uint8_t { all, those_in_both, those_only_in_first };

/// The distinct elements of one array or two, in the order that they first appear.
Value distinct_elements(Keep keep, const TotalOrder& order, Arguments arrays, Frame& frame) {
  const Value joined = arrays.size() == 1 ? arrays[0] : concatenate(arrays, frame);
  if (joined.is_null()) return {};
  const Items items = joined.as_items();
  const std::optional<std::span<Value>> result = new_items(items.size(), frame);
  if (!result) return {};
  const std::span<const std::size_t> firsts = order.first_equals(items, frame.arena);
  const std::size_t candidates = keep == Keep::all ? items.size() : arrays[0].as_items().size();
  const std::span<bool> in_second = frame.arena.array<bool>(items.size());
  for (const std::size_t first : firsts.subspan(candidates)) in_second[first] = true;
  std::size_t count = 0;
  for (std::size_t i = 0; i < candidates; ++i) {
    if (firsts[i] == i && in_second[i] == (keep == Keep::those_in_both)) (*result)[count++] = items[i];
  }
  return Value::of_items(result->first(count));
}

template <Keep keep>
BoundKernel make_set(const Chosen& call) {
  return [order = element_order(call)](Arguments arguments, Frame& frame) {
    return distinct_elements(keep, order, arguments, frame);
  };
}

BoundKernel make_join(const Chosen& call) {
  return [element = call.arguments[0].type().element()](Arguments arguments, Frame& frame) -> Value {
    if (arguments[0].is_null()) return {};
    const Items items = arguments[0].as_items();
    if (!spend(items.size(), frame)) return {};
    std::string_view delimiter = ",";
    if (arguments.size() > 1) delimiter = arguments[1].is_null() ? "" : arguments[1].as_text();
    thread_local std::string text;  // keeps its memory from one record to the next
    text.clear();
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i > 0) text += delimiter;
      expr::append_text(text, items[i], element);
      if (text.size() > limits::record_bytes) {
        return frame.fail(
            fmt::format("the joined text is longer than {}", describe_bytes(limits::record_bytes)));
      }
    }
    return Value::of_text(frame.arena.copy(text));
  };
}

Value series(Arguments arguments, Frame& frame) {
  const std::int64_t start = arguments[0].as_integer();
  const std::int64_t end = arguments[1].as_integer();
  const std::int64_t usual_step = end < start ? -1 : 1;
  const std::int64_t step = arguments.size() > 2 ? arguments[2].as_integer() : usual_step;
  if (step == 0 || (start != end && (step < 0) != (end < start))) {
    return frame.fail(fmt::format("a step of {} does not lead from {} to {}", step, start, end));
  }
  // Unsigned, because two BIGINTs can be further apart than a BIGINT holds.
  const std::uint64_t distance =
      static_cast<std::uint64_t>(std::max(start, end)) - static_cast<std::uint64_t>(std::min(start, end));
  const std::uint64_t steps = distance / static_cast<std::uint64_t>(step < 0 ? -step : step);
  const std::optional<std::span<Value>> items = new_items(std::min(steps, limits::record_values) + 1, frame);
  if (!items) return {};
  for (std::int64_t i = 0; i < std::ssize(*items); ++i) (*items)[i] = Value::of_integer(start + i * step);
  return Value::of_items(*items);
}

constexpr std::string_view of_two_arrays = "(a ARRAY<T>, b ARRAY<T>) -> ARRAY<T>";

}  // namespace

Family array_functions() {
  return {
      .title = "Arrays",
      .introduction =
          "Positions count from 1. Elements are equal as in Java's collections: NULL equals NULL, NaN "
          "equals NaN, and -0.0 differs from 0.0. Maps are equal whatever the order of their entries.",
      .functions =
          {
              {.name = "ARRAY_CONCAT",
               .summary = "The elements of `a`, then those of `b`. If one array is NULL, the other.",
               .overloads = {{of_two_arrays, concatenate, Nulls::passed}},
               .examples = {{"ARRAY_CONCAT(ARRAY[1, 2], ARRAY[2])", "ARRAY[1, 2, 2]"},
                            {"ARRAY_CONCAT(NULL, ARRAY[2])", "ARRAY[2]"}}},
              {.name = "ARRAY_CONTAINS",
               .summary = "Whether an element equals `value`, which may be NULL. FALSE for a NULL array.",
               .overloads = {{"(array ARRAY<T>, value T) -> BOOLEAN", make_contains, Nulls::passed}},
               .examples = {{"ARRAY_CONTAINS(ARRAY['a', 'b'], 'b')", "TRUE"},
                            {"ARRAY_CONTAINS(NULL, 1)", "FALSE"}}},
              {.name = "ARRAY_DISTINCT",
               .summary = "Each element once, in the order that they first appear.",
               .overloads = {{"(array ARRAY<T>) -> ARRAY<T>", make_set<Keep::all>}},
               .examples = {{"ARRAY_DISTINCT(ARRAY[3, NULL, 1, 3, NULL])", "ARRAY[3, NULL, 1]"}}},
              {.name = "ARRAY_EXCEPT",
               .summary = "The distinct elements of `a` that are not in `b`, in their order.",
               .overloads = {{of_two_arrays, make_set<Keep::those_only_in_first>}},
               .examples = {{"ARRAY_EXCEPT(ARRAY[3, 2, 1, 3], ARRAY[2, 4])", "ARRAY[3, 1]"}}},
              {.name = "ARRAY_INTERSECT",
               .summary = "The distinct elements of `a` that are also in `b`, in their order.",
               .overloads = {{of_two_arrays, make_set<Keep::those_in_both>}},
               .examples = {{"ARRAY_INTERSECT(ARRAY[3, 2, 1, 3], ARRAY[1, 3, 4])", "ARRAY[3, 1]"}}},
              {.name = "ARRAY_JOIN",
               .summary =
                   "The elements as text, with `delimiter` between them. It is a comma if left out, and "
                   "nothing if NULL. A NULL element is written as `null`.",
               .overloads = {{"(array ARRAY<T>) -> STRING", make_join},
                             {"(array ARRAY<T>, delimiter STRING) -> STRING", make_join, Nulls::passed}},
               .examples = {{"ARRAY_JOIN(ARRAY[1, NULL, 3])", "'1,null,3'"},
                            {"ARRAY_JOIN(ARRAY['a', 'b'], ' / ')", "'a / b'"}}},
              {.name = "ARRAY_LENGTH",
               .summary = "The number of elements, NULLs included.",
               .overloads = {{"(array ARRAY<T>) -> INT", length}},
               .examples = {{"ARRAY_LENGTH(ARRAY[5, NULL])", "2"}}},
              {.name = "ARRAY_MAX",
               .summary = "The greatest element that is not NULL, in the order of `ARRAY_SORT`. NULL if "
                          "there is none.",
               .overloads = {{"(array ARRAY<T>) -> T", make_extreme<Extreme::greatest>}},
               .examples = {{"ARRAY_MAX(ARRAY[4, NULL, 9])", "9"}}},
              {.name = "ARRAY_MIN",
               .summary =
                   "The least element that is not NULL, in the order of `ARRAY_SORT`. NULL if there is none.",
               .overloads = {{"(array ARRAY<T>) -> T", make_extreme<Extreme::least>}},
               .examples = {{"ARRAY_MIN(ARRAY['ant', 'Zebra'])", "'Zebra'"}}},
              {.name = "ARRAY_REMOVE",
               .summary = "The array without the elements that equal `value`, which may be NULL.",
               .overloads = {{"(array ARRAY<T>, value T) -> ARRAY<T>", make_remove, Nulls::passed}},
               .examples = {{"ARRAY_REMOVE(ARRAY[1, 2, 1], 1)", "ARRAY[2]"},
                            {"ARRAY_REMOVE(ARRAY[1, NULL], NULL)", "ARRAY[1]"}}},
              {.name = "ARRAY_SORT",
               .summary =
                   "The elements in order, and NULLs last. `direction` is `ASC`, the default, or `DESC`. "
                   "FALSE "
                   "comes before TRUE, and NaN after every number. Arrays, maps and structs have no order.",
               .overloads = {{"(array ARRAY<T>) -> ARRAY<T>", make_sort},
                             {"(array ARRAY<T>, direction STRING) -> ARRAY<T>", make_sort}},
               .examples = {{"ARRAY_SORT(ARRAY[3, NULL, 1])", "ARRAY[1, 3, NULL]"},
                            {"ARRAY_SORT(ARRAY[1, NULL, 3], 'desc')", "ARRAY[3, 1, NULL]"}}},
              {.name = "ARRAY_UNION",
               .summary = "The distinct elements of both arrays, in the order that they first appear.",
               .overloads = {{of_two_arrays, make_set<Keep::all>}},
               .examples = {{"ARRAY_UNION(ARRAY[3, 1, 3], ARRAY[2, 1])", "ARRAY[3, 1, 2]"}}},
              {.name = "GENERATE_SERIES",
               .summary = "The integers from `start` to `end`, both included, `step` apart. Without `step` "
                          "it counts "
                          "up or down by one. A step that does not lead towards `end` fails.",
               .overloads = {{"(start INT, end INT) -> ARRAY<INT>", series},
                             {"(start INT, end INT, step INT) -> ARRAY<INT>", series},
                             {"(start BIGINT, end BIGINT) -> ARRAY<BIGINT>", series},
                             {"(start BIGINT, end BIGINT, step INT) -> ARRAY<BIGINT>", series}},
               .examples = {{"GENERATE_SERIES(3, 1)", "ARRAY[3, 2, 1]"},
                            {"GENERATE_SERIES(0, 10, 4)", "ARRAY[0, 4, 8]"}}},
              {.name = "SLICE",
               .summary = "The elements from position `from` to `to`, both included. A NULL position stands "
                          "for that "
                          "end of the array. The result is NULL if a position lies outside it.",
               .overloads = {{"(array ARRAY<T>, from INT, to INT) -> ARRAY<T>", slice, Nulls::passed}},
               .examples = {{"SLICE(ARRAY['a', 'b', 'c'], 2, NULL)", "ARRAY['b', 'c']"},
                            {"SLICE(ARRAY['a', 'b', 'c'], 2, 4)", "NULL"}}},
          },
  };
}

}  // namespace weir::functions
