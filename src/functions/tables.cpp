#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "functions/budget.hpp"
#include "functions/families.hpp"

namespace weir::functions {
namespace {

using Items = std::span<const Value>;

Items elements(Value array) { return array.is_null() ? Items() : array.as_items(); }

Value explode(Arguments arguments, Frame& /*frame*/) { return Value::of_items(elements(arguments[0])); }

Value explode_outer(Arguments arguments, Frame& /*frame*/) {
  static constexpr Value null{};
  return elements(arguments[0]).empty() ? Value::of_items(Items(&null, 1)) : arguments[0];
}

Value explode_index(Arguments arguments, Frame& frame) {
  const std::optional<std::span<Value>> positions = new_items(elements(arguments[0]).size(), frame);
  if (!positions) return {};
  std::int64_t position = 0;
  for (Value& item : *positions) item = Value::of_integer(++position);
  return Value::of_items(*positions);
}

/// Counts in binary over the elements that are not NULL, with the last of them as the lowest bit.
Value cube_explode(Arguments arguments, Frame& frame) {
  if (arguments[0].is_null()) return Value::of_items({});
  const Items columns = arguments[0].as_items();
  const auto known = std::ssize(columns) - std::ranges::count_if(columns, &Value::is_null);
  if (known >= std::bit_width(limits::children_per_record)) {
    return frame.fail(fmt::format("a cube of {} has more than {}", count_of(known, "value"),
                                  count_of(limits::children_per_record, "row")));
  }
  const std::size_t count = std::size_t{1} << known;
  const std::optional<std::span<Value>> items = new_items(count + count * columns.size(), frame);
  if (!items) return {};
  for (std::size_t row = 0; row < count; ++row) {
    const std::span<Value> cells = items->subspan(count + row * columns.size(), columns.size());
    std::size_t bit = count;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].is_null()) continue;
      bit >>= 1U;
      if ((row & bit) != 0) cells[i] = columns[i];
    }
    (*items)[row] = Value::of_items(cells);
  }
  return Value::of_items(items->first(count));
}

}  // namespace

Family table_functions() {
  return {
      .title = "Table functions",
      .introduction =
          "A table function stands in a `SELECT` list and turns one row into many. Its result is shown "
          "here as an array, with an element for each row. Several in one list advance together, and "
          "the shorter are filled with NULL.",
      .functions =
          {
              {.name = "CUBE_EXPLODE",
               .summary =
                   "A row for each way of replacing some of the elements with NULL. A NULL array gives no "
                   "rows. More than 16 elements that are not NULL fail.",
               .overloads = {{"(array ARRAY<T>) -> ARRAY<ARRAY<T>>", cube_explode, Nulls::passed}},
               .examples =
                   {{"CUBE_EXPLODE(ARRAY[1, 2])",
                     "ARRAY[ARRAY[CAST(NULL AS INT), NULL], ARRAY[NULL, 2], ARRAY[1, NULL], ARRAY[1, 2]]"}},
               .is_table = true},
              {.name = "EXPLODE",
               .summary = "A row for each element. An empty or NULL array gives none.",
               .overloads = {{"(array ARRAY<T>) -> ARRAY<T>", explode, Nulls::passed}},
               .examples = {{"EXPLODE(ARRAY[14, NULL, 9])", "ARRAY[14, NULL, 9]"}},
               .is_table = true},
              {.name = "EXPLODE_INDEX",
               .summary =
                   "The position of each element, counted from 1, in step with `EXPLODE`. Not in ksqlDB.",
               .overloads = {{"(array ARRAY<T>) -> ARRAY<INT>", explode_index, Nulls::passed}},
               .examples = {{"EXPLODE_INDEX(ARRAY['a', NULL, 'c'])", "ARRAY[1, 2, 3]"}},
               .is_table = true},
              {.name = "EXPLODE_OUTER",
               .summary = "As `EXPLODE`, but an empty or NULL array gives one row, with NULL. Not in ksqlDB.",
               .overloads = {{"(array ARRAY<T>) -> ARRAY<T>", explode_outer, Nulls::passed}},
               .examples = {{"EXPLODE_OUTER(ARRAY[14, 9])", "ARRAY[14, 9]"},
                            {"EXPLODE_OUTER(CAST(NULL AS ARRAY<INT>))", "ARRAY[CAST(NULL AS INT)]"}},
               .is_table = true},
          },
  };
}

}  // namespace weir::functions
