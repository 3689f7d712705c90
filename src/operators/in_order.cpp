#include "operators/in_order.hpp"

#include "operators/waiting_row.hpp"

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
  pack_waiting(value_, row, site().left, origins_);
  return put(key_.view(), value_.view(), row.timestamp, context);
}

std::optional<Firing> InOrder::fire(Context& context) {
  const state::Shard::Due due = shard().take_due();
  if (due.list || !due.key.starts_with(queue_key)) return expire(due, context);

  packed::Reader reader(due.value);
  return Firing{.row = unpack_waiting(reader, due.time, site().left, origins_, released_, context.arena()),
                .is_input = true};
}

void InOrder::write_down() {
  Stateful::write_down();
  origins_.write_down();
}

}  // namespace weir::operators
