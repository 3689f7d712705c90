#include "operators/regrouping.hpp"

#include <algorithm>
#include <vector>

namespace weir::operators {
namespace {

class Regrouper final : public Stateful {
 public:
  Regrouper(const Regrouping& spec, const Site& site)
      : Stateful(site), key_count_(spec.group_key_count), old_(site.left.values().size()) {}

  Verdict push(const Row& row, Context& context) override {
    const std::span<const Value> now = row.columns.subspan(site().left.key_count);
    key_.clear();
    pack_key(key_, row, site().left);
    const bool removes = read_old(context.arena());
    const bool adds = !row.null_value && std::ranges::none_of(now.first(key_count_), &Value::is_null);
    // The row has left its old group all the same.
    if (!adds && !row.null_value)
      context.report({.stage = FaultStage::key, .message = "GROUP BY needs a key, and this row's is NULL"});

    if (adds && removes && is_in_old_group(now)) {
      if (Verdict fault = send(now, Regrouping::adds | Regrouping::removes, row, context)) return fault;
    } else {
      if (Verdict fault = removes ? send(old_, Regrouping::removes, row, context) : std::nullopt)
        return fault;
      if (Verdict fault = adds ? send(now, Regrouping::adds, row, context) : std::nullopt) return fault;
    }
    if (!adds) {
      shard().erase(key_.view());
      return std::nullopt;
    }
    value_.clear();
    packed::put(value_, now, site().left.values());
    return put(key_.view(), value_.view(), state::never, context);
  }

 private:
  bool read_old(Arena& arena) {
    const Bytes stored = shard().get(key_.view());
    if (!stored) return false;
    packed::Reader reader(*stored);
    reader.values(site().left.values(), old_, arena);
    require_sound(reader);
    return true;
  }

  bool is_in_old_group(std::span<const Value> now) {
    value_.clear();
    packed::put_key(value_, now, site().output.keys());
    const std::size_t half = value_.view().size();
    packed::put_key(value_, old_, site().output.keys());
    return value_.view().substr(0, half) == value_.view().substr(half);
  }

  /// `values` has the group's key, and any arguments to add.
  Verdict send(std::span<const Value> values, std::int64_t changes, const Row& row, Context& context) {
    std::ranges::fill(columns(), Value());
    std::ranges::copy((changes & Regrouping::adds) != 0 ? values : values.first(key_count_),
                      columns().begin());
    if ((changes & Regrouping::removes) != 0)
      std::ranges::copy(std::span(old_).subspan(key_count_), columns().subspan(old_.size()).begin());
    columns().back() = Value::of_integer(changes);
    return emit(made_row(row.timestamp, std::nullopt, /*is_deletion=*/false), row, context);
  }

  std::size_t key_count_;
  std::vector<Value> old_;
  Buffer key_;
  Buffer value_;
};

}  // namespace

std::unique_ptr<Stateful> make_operator(const Regrouping& spec, const Site& site) {
  return std::make_unique<Regrouper>(spec, site);
}

}  // namespace weir::operators
