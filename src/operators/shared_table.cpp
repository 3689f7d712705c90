#include "operators/shared_table.hpp"

#include <algorithm>
#include <vector>

#include "operators/joined.hpp"

namespace weir::operators {

class SharedTable::Joiner final : public Operator {
 public:
  Joiner(SharedTable& table, Operator& next)
      : table_(table), columns_(table.stream_.columns.size() + table.table_.values().size()), next_(next) {}

  Verdict push(const Row& row, Context& context) override {
    key_.clear();
    pack_key(key_, row, table_.stream_);
    const Bytes found = table_.find(key_.view(), row.timestamp, context.arena());
    if (!found && !table_.spec_.keeps_unmatched) return std::nullopt;
    std::ranges::copy(row.columns, columns_.begin());
    unpack_table_row(found, table_.table_, std::span(columns_).subspan(row.columns.size()), context.arena());
    Row result = row;
    result.columns = columns_;
    result.null_key = std::ranges::all_of(row.columns.first(table_.stream_.key_count), &Value::is_null);
    return next_.push(result, context);
  }

 private:
  SharedTable& table_;
  std::vector<Value> columns_;
  Buffer key_;
  Operator& next_;
};

Verdict SharedTable::push(const Row& row, Context& /*context*/) {
  key_.clear();
  pack_key(key_, row, table_);
  const std::scoped_lock lock(mutex_);
  if (row.null_value) {
    shard_->erase(key_.view());
    return std::nullopt;
  }
  pack_table_row(value_, row, table_);
  shard_->put(key_.view(), value_.view(), spec_.ttl ? later_by(row.timestamp, *spec_.ttl) : state::never);
  // Tasks differ in their time, so a row stays until the table's own has passed it too.
  const std::int64_t time = std::min({stream_time_, row.timestamp, state::never - 1});
  // A few for each row that comes keep up, with no long hold of the lock. find() hides the others.
  constexpr int most_deletions = 16;
  for (int count = 0; spec_.ttl && count < most_deletions && shard_->next_due() <= time; ++count)
    shard_->take_due();
  return std::nullopt;
}

void SharedTable::spill() {
  const std::scoped_lock lock(mutex_);
  shard_->save({});
  shard_->trim();
}

Bytes SharedTable::find(std::string_view key, std::int64_t time, Arena& arena) {
  const std::scoped_lock lock(mutex_);
  stream_time_ = std::max(stream_time_, time);
  const Bytes found = shard_->get(key);
  if (!found || (spec_.ttl && later_by(packed::Reader(*found).integer(), *spec_.ttl) <= time))
    return std::nullopt;
  return arena.copy(*found);
}

std::unique_ptr<Operator> SharedTable::make_lookup(Operator& next) {
  return std::make_unique<Joiner>(*this, next);
}

}  // namespace weir::operators
