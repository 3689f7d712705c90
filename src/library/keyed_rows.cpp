#include "library/keyed_rows.hpp"

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "library/cells.hpp"
#include "library/operations.hpp"
#include "plan/node_input.hpp"

namespace weir::library {

Rows keyed_rows(Rows rows, std::string_view needed_by, bool keeps_null_values) {
  rows = packed(std::move(rows));
  plan::Shape& shape = rows.input.shape;
  const auto prepare = [packing = rows.packing(), keeps_null_values](Row row, operators::Context& context,
                                                                     operators::Operator& next) {
    const std::array columns{key_in(row, packing), value_in(row, packing)};
    row.columns = std::span(columns).last(packing.key_count + 1);
    row.null_value = columns.back().is_null() && !keeps_null_values;
    row.window.reset();
    return next.push(row, context);
  };
  // A window that is dropped from the key no longer places the row.
  append_action("take the key", prepare, rows, /*rekeys=*/shape.key_count == 0 || rows.is_placed_by_window);
  plan::admit(std::vector<std::string>(shape.key_count, "the key"), needed_by, rows.input.branches);
  shape.window.reset();
  shape.columns.back().name = "value";
  if (shape.key_count > 0) shape.columns.front().name = "key";
  rows.keeps_key_bytes = rows.keeps_value_bytes = rows.is_placed_by_window = false;
  return rows;
}

}  // namespace weir::library
