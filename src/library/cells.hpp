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
// NOLINTBEGIN(cppcoreguidelines-pro-type-reinterpret-cast): a Cell may alias a Value, and Memory is only a
// name
inline std::span<const detail::Cell> cells_of(std::span<const Value> values) {
  return {reinterpret_cast<const detail::Cell*>(values.data()), values.size()};
}
/// As `to = value_of(cell)`, for which GCC goes by way of the stack.
inline void store(detail::Cell cell, Value& to) {
  auto& place = reinterpret_cast<detail::Cell&>(to);
  place.integer = cell.integer;
  place.size = cell.size;
}
inline detail::Memory& memory_of(Arena& arena) { return reinterpret_cast<detail::Memory&>(arena); }
inline Arena& arena_of(detail::Memory& memory) { return reinterpret_cast<Arena&>(memory); }
// NOLINTEND(cppcoreguidelines-pro-type-reinterpret-cast)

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
