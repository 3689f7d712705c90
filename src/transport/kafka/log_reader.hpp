#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "base/record.hpp"
#include "transport/kafka/admin.hpp"
#include "transport/kafka/client.hpp"

namespace weir::kafka {

/// Reads partitions from their start or a given offset, outside any group.
class LogReader {
 public:
  /// Gives whether it wants more. The record's bytes last for the call.
  using Take = std::function<bool(const Record&)>;

  /// `diagnostics` must outlive this.
  LogReader(const Settings& settings, Diagnostics& diagnostics, StopCheck stop)
      : diagnostics_(diagnostics),
        stop_(std::move(stop)),
        client_(RD_KAFKA_CONSUMER, settings.for_reader(), diagnostics) {}

  /// Hands over the committed records from `from` to before `end`, waiting out outages and open transactions.
  /// Throws Stopped.
  [[nodiscard]] Attempt<void> read(const Partition& partition, std::int64_t end, const Take& take,
                                   std::optional<std::int64_t> from = {});

 private:
  [[nodiscard]] Attempt<void> drain(rd_kafka_topic_t* topic, const Partition& partition, std::int64_t end,
                                    const Take& take);

  Diagnostics& diagnostics_;
  StopCheck stop_;
  Client client_;
};

}  // namespace weir::kafka
