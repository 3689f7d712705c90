#pragma once

#include <bit>
#include <optional>
#include <span>
#include <string>

#include "base/arena.hpp"
#include "library/graph.hpp"
#include "types/row.hpp"

/// The engine's values and types, and the same as a program's code has them.
namespace weir::library {

inline detail::Cell cell_of(Value value) { return std::bit_cast<detail::Cell>(value); }
inline Value value_of(detail::Cell cell) { return std::bit_cast<Value>(cell); }
// NOLINTBEGIN(cppcoreguidelines-pro-type-reinterpret-cast): a Cell may alias a Value
inline std::span<const detail::Cell> cells_of(std::span<const Value> values) {
  return {reinterpret_cast<const detail::Cell*>(values.data()), values.size()};
}
inline std::span<const Value> values_of(std::span<const detail::Cell> cells) {
  return {reinterpret_cast<const Value*>(cells.data()), cells.size()};
}
// NOLINTEND(cppcoreguidelines-pro-type-reinterpret-cast)

/// What is made in it lasts as long as the arena's contents, and the cells at hand.
inline detail::Memory memory_in(Arena& arena, std::span<detail::Cell> at_hand = {}) {
  return {.arena = &arena, .at_hand = at_hand};
}
inline Arena& arena_of(const detail::Memory& memory) { return *static_cast<Arena*>(memory.arena); }

inline Value key_in(const Row& row, Packing packing) {
  return packing.key_count == 0 ? Value() : row.columns.front();
}
inline Value value_in(const Row& row, Packing packing) {
  if (row.null_value) return {};
  const std::span<const Value> rest = row.columns.subspan(packing.key_count);
  return packing.is_flat ? Value::of_items(rest) : rest.front();
}

/// Throws UsageError at a NoKey, or at a struct with no members or with two of one name.
Type type_of(const detail::Schema& schema);
/// Rows whose value is one column. Throws UsageError if the key cannot be one.
plan::Shape shape_of(const detail::Schema& key, const detail::Schema& value);

/// Puts the members of the last column, which is a STRUCT, in its place.
void flatten(plan::Shape& shape);

/// The JSON pointer of a null whose type is not optional, if there is one.
std::optional<std::string> find_unexpected_null(Value value, const detail::Schema& schema);

}  // namespace weir::library
