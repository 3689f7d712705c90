#pragma once

#include <optional>
#include <vector>

#include "operators/origins.hpp"
#include "operators/stateful.hpp"

namespace weir::operators {

/// An operator that takes a stream's rows in the order of their times, and ties in the order of arrival.
/// A row waits in the shard until the watermark reaches it, and one behind the watermark is late.
///
/// take_in_order() gets each row once. By then expire() has had all that was due before the row's time. What
/// is due at that very time may come before or after. Its keys and lists begin with a byte below 0xfc.
class InOrder : public Stateful {
 public:
  explicit InOrder(const Site& site);

  [[nodiscard]] Verdict push(const Row& row, Context& context) final;
  [[nodiscard]] std::optional<Firing> fire(Context& context) override;
  void write_down() override;

 protected:
  /// One of the operator's own entries or items is due, and has been erased. As fire().
  [[nodiscard]] virtual std::optional<Firing> expire(const state::Shard::Due& due, Context& context) = 0;
  /// From now on every row waits its turn, even if that has come. take_in_order() is then never taken back
  /// but for a fault of its own.
  void queue_every_row() { queues_every_row_ = true; }
  [[nodiscard]] Origins& origins() { return origins_; }

 private:
  Origins origins_;
  bool queues_every_row_ = false;
  Buffer key_;
  Buffer value_;
  std::vector<Value> released_;
};

}  // namespace weir::operators
