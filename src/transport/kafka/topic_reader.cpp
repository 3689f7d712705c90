#include "transport/kafka/topic_reader.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "transport/kafka/admin.hpp"
#include "transport/kafka/first_offsets.hpp"
#include "transport/kafka/log_reader.hpp"
#include "transport/kafka/rights.hpp"

namespace weir::kafka {

std::uint64_t read_topic(const Options& options, const Reading& reading,
                         const std::function<void(const Record&)>& take) {
  const std::string& topic = reading.topic;
  if (!is_valid_topic_name(topic)) {
    throw UsageError(fmt::format("{} is not a valid topic name", quote(topic)),
                     "a name has letters, digits, dots, dashes and underscores");
  }
  Options without_group = options;
  without_group.group.clear();
  const Settings settings(without_group);
  Diagnostics diagnostics(settings);
  const Cluster cluster(settings, diagnostics);
  const StopCheck stop = [&] { return reading.stop && reading.stop(); };
  const Admin admin(options, cluster, diagnostics, stop);

  admin.connect();
  const PartitionCounts counts =
      admin.require("look up the topic", on_topic(admin.partition_counts({topic}), "Read", topic));
  if (counts.empty()) throw admin.missing("topic", topic, "");
  const Partitions partitions = partitions_of(topic, counts.at(topic));
  const Offsets ends = admin.require("read the end offsets", admin.offsets_at(Mark::end, partitions));
  const Offsets starts = offsets_for(admin, cluster, options.start.value_or(Start()), partitions);
  diagnostics.started();

  LogReader reader(settings, diagnostics, stop);
  std::uint64_t count = 0;
  const auto take_and_count = [&](const Record& record) {
    take(record);
    return ++count != reading.limit;
  };
  for (const auto& [partition, end] : ends) {
    if (count == reading.limit) break;
    if (starts.at(partition).offset >= end.offset) continue;
    // Retention may move the start before the reading begins.
    const std::int64_t from = options.start ? starts.at(partition).offset : RD_KAFKA_OFFSET_BEGINNING;
    admin.require("read " + describe(partition), reader.read(partition, end.offset, take_and_count, from));
  }
  return count;
}

}  // namespace weir::kafka
