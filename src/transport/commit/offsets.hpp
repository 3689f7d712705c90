#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace weir::commit {

struct Partition {
  std::string topic;
  std::int32_t number = 0;

  auto operator<=>(const Partition&) const = default;
};

/// The next offset to read.
struct Position {
  static constexpr std::int32_t unknown_epoch = -1;

  std::int64_t offset = 0;
  /// That of the record before `offset`. It lets the broker tell that the log was truncated since.
  std::int32_t leader_epoch = unknown_epoch;
  /// The metadata of a committed offset. weir keeps the name of the commit there, and any marks.
  std::string stamp;
};

using Partitions = std::vector<Partition>;
using Offsets = std::map<Partition, Position>;

inline Partitions partitions_of(const std::string& topic, int count) {
  Partitions partitions;
  for (int number = 0; number < count; ++number) partitions.push_back({topic, number});
  return partitions;
}

}  // namespace weir::commit
