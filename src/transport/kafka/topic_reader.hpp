#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/record.hpp"
#include "transport/kafka/kafka_transport.hpp"

namespace weir::kafka {

struct Reading {
  std::string topic;
  /// The most records to read.
  std::optional<std::uint64_t> limit;
  /// Whether to give up, which is a RunError. May be empty.
  std::function<bool()> stop;
};

/// Calls `take` with a topic's committed records, one partition after another, up to the end offsets seen
/// at start. A record's bytes last for that call. Gives the number of records.
///
/// Of `options` only the brokers, the start and the settings count: no group is joined and nothing is
/// committed. Throws UsageError at a bad name or setting, and RunError if the cluster or the topic is not
/// there. Once reading, it waits out outages and transactions that were open at start.
std::uint64_t read_topic(const Options& options, const Reading& reading,
                         const std::function<void(const Record&)>& take);

}  // namespace weir::kafka
