#include "operators/table_joins.hpp"

#include <algorithm>

#include "operators/joined.hpp"

namespace weir::operators {
namespace {

class StreamTableJoiner final : public Stateful {
 public:
  StreamTableJoiner(const Lookup& spec, const Site& site) : Stateful(site), spec_(spec) {}

  Verdict push(const Row& row, Context& context) override {
    key_.clear();
    pack_key(key_, row, site().left);
    Bytes found = shard().get(key_.view());
    if (found && spec_.ttl && later_by(packed::Reader(*found).integer(), *spec_.ttl) <= row.timestamp)
      found.reset();
    if (!found && !spec_.keeps_unmatched) return std::nullopt;
    place(row, site(), Side::left, columns());
    unpack_table_row(found, site().right, part_of(columns(), site(), Side::right), context.arena());
    Row result = made_row(row.timestamp, row.window, /*is_deletion=*/false);
    result.null_key = std::ranges::all_of(row.columns.first(site().left.key_count), &Value::is_null);
    return emit(result, row, context);
  }

  Verdict push_right(const Row& row, Context& context) override {
    key_.clear();
    pack_key(key_, row, site().right);
    if (row.null_value) {
      context.counts().kept = true;
      shard().erase(key_.view());
      return std::nullopt;
    }
    pack_table_row(value_, row, site().right);
    return put(key_.view(), value_.view(), spec_.ttl ? later_by(row.timestamp, *spec_.ttl) : state::never,
               context);
  }

  [[nodiscard]] bool closes() const override { return false; }

 private:
  const Lookup& spec_;
  Buffer key_;
  Buffer value_;
};

class TableJoiner final : public Stateful {
 public:
  TableJoiner(const TableJoin& spec, const Site& site) : Stateful(site), outer_(spec.outer) {}

  Verdict push(const Row& row, Context& context) override { return take(Side::left, row, context); }
  Verdict push_right(const Row& row, Context& context) override { return take(Side::right, row, context); }

 private:
  Verdict take(Side side, const Row& row, Context& context) {
    const bool was_there = shard().get(key_of(side, row)).has_value();
    const bool is_there = !row.null_value;
    context.counts().kept = true;
    if (is_there) {
      pack_table_row(value_, row, shape_of(site(), side));
      if (Verdict fault = put(key_.view(), value_.view(), state::never, context)) return fault;
    } else {
      shard().erase(key_.view());
    }

    const Side other = other_of(side);
    const Bytes match = shard().get(key_of(other, row));
    const bool has_result = match ? is_there || is_outer(outer_, other) : is_there && is_outer(outer_, side);
    if (!has_result && !match && !(was_there && is_outer(outer_, side))) return std::nullopt;
    place(row, site(), side, columns());
    if (!is_there) std::ranges::fill(part_of(columns(), site(), side), Value());
    const std::int64_t time =
        unpack_table_row(match, shape_of(site(), other), part_of(columns(), site(), other), context.arena());
    return emit(made_row(std::max(time, row.timestamp), row.window, /*is_deletion=*/!has_result), row,
                context);
  }

  std::string_view key_of(Side side, const Row& row) {
    key_.clear();
    key_ += static_cast<char>(side);
    pack_key(key_, row, site().output);
    return key_.view();
  }

  Outer outer_;
  Buffer key_;
  Buffer value_;
};

}  // namespace

std::unique_ptr<Stateful> make_operator(const Lookup& spec, const Site& site) {
  return std::make_unique<StreamTableJoiner>(spec, site);
}

std::unique_ptr<Stateful> make_operator(const TableJoin& spec, const Site& site) {
  return std::make_unique<TableJoiner>(spec, site);
}

}  // namespace weir::operators
