#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "base/record.hpp"
#include "runtime/placement.hpp"

namespace weir::runtime {

/// Topics with equal partition counts are joined in place, which is wrong if their producers put a key in
/// different partitions, as the defaults of Java's client and of librdkafka do. This looks at a task's first
/// keys, and warns if one topic follows Java's partitioner and another does not.
class PartitionerWatch {
 public:
  /// The topology must outlive this.
  PartitionerWatch(const Topology& topology, const Stage& stage, std::int32_t partition,
                   std::int32_t partitions);

  void look_at(TopicId topic, const Record& record) {
    if (unsettled_ > 0 && record.key) note(topic, *record.key);
  }

 private:
  /// Keys that lie where Java would put them by chance do so at most every other time.
  static constexpr int keys_to_trust = 64;

  struct Evidence {
    int fitting = 0;
    bool has_stray = false;
    std::size_t last_hash = 0;
  };

  void note(TopicId topic, std::string_view key);

  const Topology& topology_;
  std::int32_t partition_;
  std::int32_t partitions_;
  std::map<TopicId, Evidence> topics_;
  std::size_t unsettled_ = 0;
};

}  // namespace weir::runtime
