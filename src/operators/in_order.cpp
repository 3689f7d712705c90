#include "operators/in_order.hpp"

namespace weir::operators {

InOrder::InOrder(const Site& site)
    : Stateful(site), origins_(site.shard), released_(site.left.columns.size()) {}

Verdict InOrder::push(const Row& row, Context& context) {
  if (row.timestamp < watermark()) return out_of_order_fault(row.timestamp, watermark());
  if (row.timestamp == watermark() && !queues_every_row_ && !has_due()) return take_in_order(row, context);

  key_.clear();
  key_ += queue_key;
  packed::put_integer(key_, next_sequence());
  value_.clear();
  packed::put(value_, row.columns, site().left.columns);
  value_ += static_cast<char>((row.null_key ? 1 : 0) | (row.window ? 2 : 0));
  if (row.window) {
    packed::put_integer(value_, row.window->start);
    packed::put_integer(value_, row.window->end);
  }
  origins_.pack(value_, *row.origin);
  return put(key_.view(), value_.view(), row.timestamp, context);
}

std::optional<Firing> InOrder::fire(Context& context) {
  const state::Shard::Due due = shard().take_due();
  if (due.list || !due.key.starts_with(queue_key)) return expire(due, context);

  packed::Reader reader(due.value);
  reader.values(site().left.columns, released_, context.arena());
  const unsigned flags = reader.byte();
  Row row{.columns = released_, .timestamp = due.time, .null_key = (flags & 1U) != 0};
  if ((flags & 2U) != 0) row.window = Window{.start = reader.integer(), .end = reader.integer()};
  row.origin = &origins_.unpack(reader, due.time, context.arena());
  return Firing{.row = row, .is_input = true};
}

void InOrder::write_down() {
  Stateful::write_down();
  origins_.write_down();
}

}  // namespace weir::operators
