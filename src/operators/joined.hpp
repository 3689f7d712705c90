#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "operators/stateful.hpp"

/// What the joins share: the two sides of a row, and how a table's row is stored.
namespace weir::operators {

enum class Side : std::uint8_t { left, right };

inline Side other_of(Side side) { return side == Side::left ? Side::right : Side::left; }
inline bool is_outer(const Outer& outer, Side side) { return side == Side::left ? outer.left : outer.right; }
inline const Shape& shape_of(const Site& site, Side side) {
  return side == Side::left ? site.left : site.right;
}

/// Where a side's columns, less its key, lie among those of a joined row.
inline std::span<Value> part_of(std::span<Value> joined, const Site& site, Side side) {
  return side == Side::left ? joined.subspan(site.left.key_count, site.left.values().size())
                            : joined.subspan(site.left.columns.size());
}

/// Puts a row's key and its other columns in their places in a joined row.
inline void place(const Row& row, const Site& site, Side side, std::span<Value> joined) {
  const std::size_t key_count = site.left.key_count;
  std::ranges::copy(row.columns.first(key_count), joined.begin());
  std::ranges::copy(row.columns.subspan(key_count), part_of(joined, site, side).begin());
}

/// Replaces `out` with the row's time and the columns after its key.
inline void pack_table_row(Buffer& out, const Row& row, const Shape& shape) {
  out.clear();
  packed::put_integer(out, row.timestamp);
  packed::put(out, row.columns.subspan(shape.key_count), shape.values());
}

/// Reads that, and gives the time. Without bytes it gives NULLs, and the start of time.
inline std::int64_t unpack_table_row(const Bytes& bytes, const Shape& shape, std::span<Value> values,
                                     Arena& arena) {
  if (!bytes) {
    std::ranges::fill(values, Value());
    return start_of_time;
  }
  packed::Reader reader(*bytes);
  const std::int64_t time = reader.integer();
  reader.values(shape.values(), values, arena);
  require_sound(reader);
  return time;
}

}  // namespace weir::operators
