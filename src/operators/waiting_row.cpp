#include "operators/waiting_row.hpp"

#include "operators/stateful.hpp"

namespace weir::operators {
namespace {

constexpr unsigned has_null_key = 1;
constexpr unsigned has_window = 2;

}  // namespace

void pack_waiting(Buffer& out, const Row& row, const Shape& shape, Origins& origins) {
  packed::put(out, row.columns, shape.columns);
  out += static_cast<char>((row.null_key ? has_null_key : 0) | (row.window ? has_window : 0));
  if (row.window) {
    packed::put_integer(out, row.window->start);
    packed::put_integer(out, row.window->end);
  }
  origins.pack(out, *row.origin);
}

Row unpack_waiting(packed::Reader& reader, std::int64_t timestamp, const Shape& shape, const Origins& origins,
                   std::span<Value> columns, Arena& arena) {
  reader.values(shape.columns, columns, arena);
  const unsigned flags = reader.byte();
  Row row{.columns = columns, .timestamp = timestamp, .null_key = (flags & has_null_key) != 0};
  if ((flags & has_window) != 0) row.window = Window{.start = reader.integer(), .end = reader.integer()};
  row.origin = &origins.unpack(reader, timestamp, arena);
  require_sound(reader);
  return row;
}

}  // namespace weir::operators
