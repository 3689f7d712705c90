#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "operators/operator.hpp"
#include "operators/specs.hpp"
#include "state/shard.hpp"

namespace weir::operators {

/// The right side of a join with a GLOBAL table, which all the tasks of a process look rows up in.
/// Its push() takes the table's rows, from one thread at a time.
class SharedTable final : public Operator {
 public:
  /// The spec and the shapes must outlive it.
  SharedTable(const Lookup& spec, const Shape& stream, const Shape& table,
              std::unique_ptr<state::Shard> shard)
      : spec_(spec), stream_(stream), table_(table), shard_(std::move(shard)) {}

  Verdict push(const Row& row, Context& context) override;
  /// Moves rows from memory to the disk.
  void spill();

  /// The join, for one task. This must outlive it.
  [[nodiscard]] std::unique_ptr<Operator> make_lookup(Operator& next);

 private:
  class Joiner;

  /// A copy of the key's row, if it is there and has not expired at that time.
  Bytes find(std::string_view key, std::int64_t time, Arena& arena);

  const Lookup& spec_;
  const Shape& stream_;
  const Shape& table_;
  std::mutex mutex_;
  std::unique_ptr<state::Shard> shard_;
  /// The latest time that any task has looked a row up for.
  std::int64_t stream_time_ = 0;
  Buffer key_;
  Buffer value_;
};

}  // namespace weir::operators
