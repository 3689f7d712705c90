#include <algorithm>
#include <compare>
#include <optional>
#include <span>

#include "functions/budget.hpp"
#include "functions/families.hpp"
#include "functions/total_order.hpp"

namespace weir::functions {
namespace {

using Items = std::span<const Value>;

/// The keys, from 0, or the values, from 1.
template <std::size_t first>
Value every_second(Arguments arguments, Frame& frame) {
  const Items items = arguments[0].as_items();
  const std::optional<std::span<Value>> picked = new_items(items.size() / 2, frame);
  if (!picked) return {};
  for (std::size_t i = 0; i < picked->size(); ++i) (*picked)[i] = items[2 * i + first];
  return Value::of_items(*picked);
}

/// Makes a map of the items, in place. A key that repeats keeps its first place and its last value.
Value merged(std::span<Value> items, const TotalOrder& order, Frame& frame) {
  const Value whole = Value::of_items(items);
  const Value keys = every_second<0>(Arguments(&whole, 1), frame);
  if (keys.is_null()) return {};
  const std::span<const std::size_t> firsts = order.first_equals(keys.as_items(), frame.arena);
  for (std::size_t i = 0; i < firsts.size(); ++i) items[2 * firsts[i] + 1] = items[2 * i + 1];
  std::size_t count = 0;
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    if (firsts[i] != i) continue;
    items[count++] = items[2 * i];
    items[count++] = items[2 * i + 1];
  }
  return Value::of_items(items.first(count));
}

BoundKernel make_as_map(const Chosen& call) {
  return [order = TotalOrder(call.result.key())](Arguments arguments, Frame& frame) -> Value {
    const Items keys = arguments[0].as_items();
    const Items values = arguments[1].as_items();
    const std::optional<std::span<Value>> items = new_items(2 * keys.size(), frame);
    if (!items) return {};
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (keys[i].is_null()) return frame.fail("a key of the map is NULL");
      (*items)[2 * i] = keys[i];
      if (i < values.size()) (*items)[2 * i + 1] = values[i];
    }
    return merged(*items, order, frame);
  };
}

BoundKernel make_union(const Chosen& call) {
  return [order = TotalOrder(call.result.key())](Arguments arguments, Frame& frame) -> Value {
    if (arguments[0].is_null()) return arguments[1];
    if (arguments[1].is_null()) return arguments[0];
    const Items left = arguments[0].as_items();
    const Items right = arguments[1].as_items();
    const std::optional<std::span<Value>> items = new_items(left.size() + right.size(), frame);
    if (!items) return {};
    std::ranges::copy(right, std::ranges::copy(left, items->begin()).out);
    return merged(*items, order, frame);
  };
}

BoundKernel make_entries(const Chosen& call) {
  return [order = TotalOrder(call.arguments[0].type().key())](Arguments arguments, Frame& frame) -> Value {
    const Items items = arguments[0].as_items();
    const std::optional<std::span<Value>> entries = new_items(items.size() / 2, frame);
    if (!entries) return {};
    // A key and its value already lie side by side, as a struct's fields do.
    for (std::size_t i = 0; i < entries->size(); ++i)
      (*entries)[i] = Value::of_items(items.subspan(2 * i, 2));
    if (arguments[1].as_boolean()) {
      std::ranges::sort(*entries, [&](Value a, Value b) {
        return std::is_lt(order(a.as_items()[0], b.as_items()[0], frame.arena));
      });
    }
    return Value::of_items(*entries);
  };
}

}  // namespace

Family map_functions() {
  return {
      .title = "Maps",
      .introduction =
          "Entries keep the order that they were read or made in. ksqlDB lists them in the order of "
          "Java's hash table.",
      .functions =
          {
              {.name = "AS_MAP",
               .summary =
                   "Pairs each key with the value at its position, or with NULL if the values run out. A key "
                   "that repeats keeps its last value, and a NULL key fails.",
               .overloads = {{"(keys ARRAY<STRING>, values ARRAY<V>) -> MAP<STRING, V>", make_as_map}},
               .examples = {{"AS_MAP(ARRAY['a', 'b'], ARRAY[1, 2])", "MAP('a' := 1, 'b' := 2)"}}},
              {.name = "ENTRIES",
               .summary = "A struct for each entry, with the fields `K` and `V`; in the order of the keys if "
                          "`sorted`.",
               .overloads = {{"(map MAP<K, V>, sorted BOOLEAN) -> ARRAY<STRUCT<K K, V V>>", make_entries}},
               .examples = {{"ENTRIES(MAP('b' := 2, 'a' := 1), TRUE)",
                             "ARRAY[STRUCT(K := 'a', V := 1), STRUCT(K := 'b', V := 2)]"}}},
              {.name = "MAP_KEYS",
               .summary = "The keys.",
               .overloads = {{"(map MAP<K, V>) -> ARRAY<K>", every_second<0>}},
               .examples = {{"MAP_KEYS(MAP('a' := 1, 'b' := 2))", "ARRAY['a', 'b']"}}},
              {.name = "MAP_UNION",
               .summary = "The entries of both maps. Where they share a key, `b` wins. If one map is NULL, "
                          "the other.",
               .overloads = {{"(a MAP<K, V>, b MAP<K, V>) -> MAP<K, V>", make_union, Nulls::passed}},
               .examples = {{"MAP_UNION(MAP('a' := 1, 'b' := 2), MAP('c' := 3, 'a' := 4))",
                             "MAP('a' := 4, 'b' := 2, 'c' := 3)"}}},
              {.name = "MAP_VALUES",
               .summary = "The values, in the order of `MAP_KEYS`.",
               .overloads = {{"(map MAP<K, V>) -> ARRAY<V>", every_second<1>}},
               .examples = {{"MAP_VALUES(MAP('a' := 1, 'b' := 2))", "ARRAY[1, 2]"}}},
          },
  };
}

}  // namespace weir::functions
