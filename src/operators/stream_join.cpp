#include "operators/stream_join.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/short_bytes.hpp"
#include "operators/joined.hpp"

namespace weir::operators {
namespace {

/// Each side of a key is a list of rows, by time and then arrival. An item's value begins with whether the
/// row is still to be given without a match.
class StreamJoiner final : public Stateful {
 public:
  StreamJoiner(const StreamJoin& spec, const Site& site) : Stateful(site), spec_(spec) {}

  Verdict push(const Row& row, Context& context) override { return take(Side::left, row, context); }
  Verdict push_right(const Row& row, Context& context) override { return take(Side::right, row, context); }

  std::optional<Firing> fire(Context& context) override {
    const state::Shard::Due due = shard().take_due();
    packed::Reader value(due.value);
    if (value.byte() == 0) return std::nullopt;
    packed::Reader list(*due.list);
    const Side side = list.byte() == 0 ? Side::left : Side::right;
    const std::optional<Window> window = unpack_key(list, site().output, columns(), context.arena());
    read_side(side, value, context.arena());
    std::ranges::fill(part_of(columns(), site(), other_of(side)), Value());
    return Firing{made_row(packed::Reader(due.key).integer(), window, /*is_deletion=*/false)};
  }

  [[nodiscard]] std::int64_t hold_back(std::int64_t watermark) const override {
    if (spec_.is_eager || (!spec_.outer.left && !spec_.outer.right)) return watermark;
    const std::int64_t longest =
        std::max(spec_.outer.left ? reach(Side::left) : 0, spec_.outer.right ? reach(Side::right) : 0);
    return earlier_by(watermark, longest + spec_.grace);
  }

 private:
  /// How far after a row of this side its matches may lie.
  [[nodiscard]] std::int64_t reach(Side side) const {
    return side == Side::left ? spec_.after : spec_.before;
  }
  [[nodiscard]] std::int64_t closing(Side side, std::int64_t time) const {
    return time + reach(side) + spec_.grace + 1;
  }
  /// Kafka Streams keeps a row for the whole width of the window, and a late row may still find it.
  [[nodiscard]] std::int64_t forgetting(Side side, std::int64_t time) const {
    return std::max(closing(side, time), time + spec_.before + spec_.after + spec_.grace);
  }

  Verdict take(Side side, const Row& row, Context& context) {
    place(row, site(), side, columns());
    if (std::ranges::any_of(row.columns.first(site().left.key_count), &Value::is_null))
      return emit_unmatched(side, row, /*has_key=*/false, context);

    name_lists(row);
    shard().prefetch_lists(list_of(Side::left), list_of(Side::right));
    bool is_matched = false;
    if (Verdict fault = emit_matches(side, row, context, is_matched)) return fault;
    const bool is_alone = !is_matched && is_outer(spec_.outer, side);
    const bool is_closed = closing(side, row.timestamp) <= watermark();
    if (is_alone && (spec_.is_eager || is_closed)) {
      if (Verdict fault = emit_unmatched(side, row, /*has_key=*/true, context)) return fault;
    }

    const bool waits = is_alone && !spec_.is_eager;
    const std::int64_t due = waits ? closing(side, row.timestamp) : forgetting(side, row.timestamp);
    if (due > watermark()) return store(side, row, waits, due, context);
    if (is_matched || is_alone) return std::nullopt;
    return late_fault(row.timestamp, "its join window", due, watermark());
  }

  Verdict emit_unmatched(Side side, const Row& row, bool has_key, Context& context) {
    std::ranges::fill(part_of(columns(), site(), other_of(side)), Value());
    Row result = made_row(row.timestamp, row.window, /*is_deletion=*/false);
    result.null_key = !has_key;
    return emit(result, row, context);
  }

  Verdict emit_matches(Side side, const Row& row, Context& context, bool& is_matched) {
    const Side other = other_of(side);
    key_.clear();
    packed::put_integer(key_, row.timestamp - reach(other));
    const std::size_t split = key_.view().size();
    packed::put_integer(key_, row.timestamp + reach(side) + 1);
    shard().scan(list_of(other), key_.view().substr(0, split), key_.view().substr(split), matches_);

    for (const state::Shard::Item& match : matches_) {
      const std::int64_t time = packed::Reader(match.key).integer();
      packed::Reader value(match.value);
      const bool was_waiting = value.byte() != 0;
      // It is due, and only waits for its turn to be deleted.
      if ((was_waiting ? closing(other, time) : forgetting(other, time)) <= watermark()) continue;
      is_matched = true;
      read_side(other, value, context.arena());
      const Row result = made_row(std::max(time, row.timestamp), row.window, /*is_deletion=*/false);
      if (Verdict fault = emit(result, row, context)) return fault;
      if (!was_waiting) continue;
      value_.clear();
      value_ += '\0';
      value_ += match.value.substr(1);
      shard().put_item(list_of(other), context.arena().copy(match.key), value_.view(),
                       forgetting(other, time));
    }
    return std::nullopt;
  }

  Verdict store(Side side, const Row& row, bool waits, std::int64_t due, Context& context) {
    key_.clear();
    packed::put_integer(key_, row.timestamp);
    packed::put_integer(key_, next_sequence());
    value_.clear();
    value_ += static_cast<char>(waits);
    packed::put(value_, row.columns.subspan(site().left.key_count), shape_of(site(), side).values());
    return put_item(list_of(side), key_.view(), value_.view(), due, context);
  }

  void name_lists(const Row& row) {
    auto& [left, right] = lists_;
    left.clear();
    left += static_cast<char>(Side::left);
    pack_key(left, row, site().output);
    right.clear();
    right += static_cast<char>(Side::right);
    append_bytes(right, left.view().substr(1));
  }
  [[nodiscard]] std::string_view list_of(Side side) const { return lists_[std::to_underlying(side)].view(); }

  void read_side(Side side, packed::Reader& value, Arena& arena) {
    value.values(shape_of(site(), side).values(), part_of(columns(), site(), side), arena);
    require_sound(value);
  }

  const StreamJoin& spec_;
  std::array<Buffer, 2> lists_;  // by Side
  Buffer key_;
  Buffer value_;
  std::vector<state::Shard::Item> matches_;
};

}  // namespace

std::unique_ptr<Stateful> make_operator(const StreamJoin& spec, const Site& site) {
  return std::make_unique<StreamJoiner>(spec, site);
}

}  // namespace weir::operators
