#include "operators/table_passes.hpp"

#include "operators/joined.hpp"

namespace weir::operators {
namespace {

/// Remembers which keys the table has, and with a TTL until when.
class KeyKeeper final : public Stateful {
 public:
  KeyKeeper(std::optional<std::int64_t> ttl, const Site& site) : Stateful(site), ttl_(ttl) {}

  Verdict push(const Row& row, Context& context) override {
    key_.clear();
    pack_key(key_, row, site().left);
    const bool was_there = shard().get(key_.view()).has_value();
    if (row.null_value) {
      if (!was_there) return std::nullopt;
      shard().erase(key_.view());
    } else if (ttl_ || !was_there) {
      if (Verdict fault = put(key_.view(), "", ttl_ ? later_by(row.timestamp, *ttl_) : state::never, context))
        return fault;
    }
    return site().next.push(row, context);
  }

  std::optional<Firing> fire(Context& context) override {
    const state::Shard::Due due = shard().take_due();
    packed::Reader key(due.key);
    return Firing{made_row(due.time, unpack_key(key, site().output, columns(), context.arena()),
                           /*is_deletion=*/true)};
  }

  [[nodiscard]] bool closes() const override { return false; }

 private:
  std::optional<std::int64_t> ttl_;
  Buffer key_;
};

class FinalRowKeeper final : public Stateful {
 public:
  using Stateful::Stateful;

  Verdict push(const Row& row, Context& context) override {
    key_.clear();
    pack_key(key_, row, site().left);
    if (row.null_value) {
      shard().erase(key_.view());
      return std::nullopt;
    }
    pack_table_row(value_, row, site().left);
    return put(key_.view(), value_.view(), state::never - 1, context);
  }

  std::optional<Firing> fire(Context& context) override {
    const state::Shard::Due due = shard().take_due();
    packed::Reader key(due.key);
    const Shape& shape = site().output;
    const std::optional<Window> window = unpack_key(key, shape, columns(), context.arena());
    return Firing{
        made_row(unpack_table_row(due.value, shape, columns().subspan(shape.key_count), context.arena()),
                 window, /*is_deletion=*/false)};
  }

  /// Its rows come at the end and in the order of their keys, however old they are.
  [[nodiscard]] std::int64_t hold_back(std::int64_t /*watermark*/) const override { return start_of_time; }

 private:
  Buffer key_;
  Buffer value_;
};

}  // namespace

std::unique_ptr<Stateful> make_operator(const Presence& /*spec*/, const Site& site) {
  return std::make_unique<KeyKeeper>(std::nullopt, site);
}

std::unique_ptr<Stateful> make_operator(const Expiry& spec, const Site& site) {
  return std::make_unique<KeyKeeper>(spec.ttl, site);
}

std::unique_ptr<Stateful> make_operator(const FinalRows& /*spec*/, const Site& site) {
  return std::make_unique<FinalRowKeeper>(site);
}

}  // namespace weir::operators
