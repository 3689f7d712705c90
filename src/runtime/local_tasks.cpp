#include "runtime/local_tasks.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace weir::runtime {

bool LocalTasks::process(TopicId topic, const Record& record, Output& out) {
  const std::size_t first = out.records.size();
  return partition({topic, record.partition}).task->process(record, out) && finish(topic, first, out);
}

bool LocalTasks::reject(TopicId topic, const Record& record, const Fault& fault, Output& out) {
  const std::size_t first = out.records.size();
  return partition({topic, record.partition}).task->reject(record, fault, out) && finish(topic, first, out);
}

bool LocalTasks::finish(TopicId topic, std::size_t first, Output& out) {
  // A task counts only records of an input topic, but a file may feed any.
  if (pipeline_.topology().topics[topic].is_written()) ++out.tally.records;
  return feed_downstream(first, out);
}

LocalTasks::Partition& LocalTasks::look_up(Place place) {
  if (partitions_.size() == limits::local_partitions && !partitions_.contains(place)) {
    throw RunError(fmt::format("the records name more partitions than the limit of {}",
                               with_commas(limits::local_partitions)));
  }
  last_place_ = place;
  last_ = &partitions_[place];
  if (!last_->task) last_->task = pipeline_.make_task(place.first, wiring_);
  return *last_;
}

bool LocalTasks::feed_downstream(std::size_t first, Output& out) {
  // What the tasks add to `out` is fed on by this same loop, so a long chain needs no deep stack.
  for (std::size_t i = first; i < out.records.size(); ++i) {
    const OutputRecord& written = out.records[i];
    const Topic& topic = pipeline_.topology().topics[written.topic];
    if (!topic.is_read || !written.routed_to.empty()) continue;
    Partition& reader = partition({written.topic, written.source_partition});
    const Record record{.topic = topic.name,
                        .partition = written.source_partition,
                        .offset = reader.next_offset++,
                        .timestamp = written.timestamp.value_or(0),
                        .key = written.key,
                        .value = written.value,
                        .headers = written.headers};
    if (!reader.task->process(record, out)) return false;
  }
  return true;
}

}  // namespace weir::runtime
