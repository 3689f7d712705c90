#include "library/operations.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "library/cells.hpp"
#include "plan/node_input.hpp"

namespace weir::library {

using operators::Context;
using operators::Operator;

void append_operation(plan::Custom operation, Rows& rows) {
  plan::append(std::move(operation), rows.input.branches);
}

void append_rekeying(std::string label, Rows& rows) {
  const auto pass = [](const Row& row, Context& context, Operator& next) { return next.push(row, context); };
  append_action(std::move(label), pass, rows, /*rekeys=*/true);
}

void refuse_ttl(const plan::Input& rows, const plan::Plan& plan) {
  const plan::Branch& branch = rows.branches.front();
  if (!rows.shape.is_table || branch.node || !plan.streams[branch.source].table->ttl_millis) return;
  throw UsageError("a table with a TTL can only be looked up by a stream's join",
                   "for other uses, declare and select it in App::sql()");
}

Rows packed(Rows rows) {
  if (!rows.is_flat) return rows;
  const auto pack = [packing = rows.packing()](Row row, Context& context, Operator& next) {
    const std::array columns{key_in(row, packing), value_in(row, packing)};
    row.columns = std::span(columns).last(packing.key_count + 1);
    return next.push(row, context);
  };
  append_action("gather the fields", pack, rows);
  plan::Shape& shape = rows.input.shape;
  const Type whole = Type::structure({shape.values().begin(), shape.values().end()});
  shape.columns.resize(shape.key_count);
  shape.columns.push_back({.name = "value", .type = whole});
  rows.is_flat = false;
  return rows;
}

Rows spread(Rows rows) {
  plan::Shape& shape = rows.input.shape;
  if (rows.is_flat || !shape.columns.back().type.is(TypeKind::structure)) return rows;
  flatten(shape);
  const auto spread_out = [key_count = shape.key_count, columns = std::vector<Value>(shape.columns.size())](
                              Row row, Context& context, Operator& next) mutable {
    const auto members = std::ranges::copy(row.columns.first(key_count), columns.begin()).out;
    row.null_value = row.null_value || row.columns.back().is_null();
    if (row.null_value) {
      std::fill(members, columns.end(), Value());
    } else {
      std::ranges::copy(row.columns.back().as_items(), members);
    }
    row.columns = columns;
    return next.push(row, context);
  };
  append_action("spread the fields", spread_out, rows);
  rows.is_flat = true;
  return rows;
}

}  // namespace weir::library
