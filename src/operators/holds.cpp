#include "operators/holds.hpp"

#include <vector>

#include "types/packed.hpp"

namespace weir::operators {
namespace {

/// Its items are times, and their values how many keys hold each.
constexpr std::string_view list = "holds";

}  // namespace

Holds::Holds(state::Shard& shard) : shard_(shard) {
  std::vector<state::Shard::Item> items;
  shard.scan(list, "", "", items);
  for (const auto& [time, count] : items)
    counts_.emplace_hint(counts_.end(), packed::Reader(time).integer(), packed::Reader(count).integer());
}

void Holds::move(std::optional<std::int64_t> from, std::optional<std::int64_t> to) {
  if (from == to) return;
  if (from) add(*from, -1);
  if (to) add(*to, 1);
}

void Holds::add(std::int64_t time, std::int64_t change) {
  key_.clear();
  packed::put_integer(key_, time);
  const std::int64_t count = counts_[time] += change;
  if (count <= 0) {
    counts_.erase(time);
    shard_.erase_item(list, key_.view());
    return;
  }
  value_.clear();
  packed::put_integer(value_, count);
  shard_.put_item(list, key_.view(), value_.view(), state::never);
}

}  // namespace weir::operators
