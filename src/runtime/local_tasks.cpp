#include "runtime/local_tasks.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace weir::runtime {

LocalTasks::LocalTasks(const Pipeline& pipeline, const Wiring& wiring)
    : pipeline_(pipeline), wiring_(wiring), wiring_within_(wiring) {
  for (TopicWiring& topic : wiring_within_.topics) topic.reads_rows = false;
}

bool LocalTasks::process(TopicId topic, const Record& record, Output& out) {
  const std::size_t first = out.records.size();
  return task_for_transport({topic, record.partition}).process(record, out) && feed_downstream(first, out);
}

bool LocalTasks::reject(TopicId topic, const Record& record, const Fault& fault, Output& out) {
  const std::size_t first = out.records.size();
  return task_for_transport({topic, record.partition}).reject(record, fault, out) &&
         feed_downstream(first, out);
}

LocalTasks::Partition& LocalTasks::look_up(Place place) {
  if (partitions_.size() == limits::local_partitions && !partitions_.contains(place)) {
    throw RunError(fmt::format("the records name more partitions than the limit of {}",
                               with_commas(limits::local_partitions)));
  }
  last_place_ = place;
  last_ = &partitions_[place];
  return *last_;
}

Task& LocalTasks::task_for_transport(Place place) {
  std::unique_ptr<Task>& task = partition(place).for_transport;
  if (!task) task = pipeline_.make_task(place.first, wiring_);
  return *task;
}

bool LocalTasks::feed_downstream(std::size_t first, Output& out) {
  // What the tasks add to `out` is fed on by this same loop, so a long chain needs no deep stack.
  for (std::size_t i = first; i < out.records.size(); ++i) {
    const OutputRecord& written = out.records[i];
    const Topic& topic = pipeline_.topology().topics[written.topic];
    if (!topic.is_read) continue;
    Partition& reader = partition({written.topic, written.source_partition});
    const Record record{.topic = topic.name,
                        .partition = written.source_partition,
                        .offset = reader.next_offset++,
                        .timestamp = written.timestamp.value_or(0),
                        .key = written.key,
                        .value = written.value,
                        .headers = written.headers};
    if (!reader.for_script) reader.for_script = pipeline_.make_task(written.topic, wiring_within_);
    if (!reader.for_script->process(record, out)) return false;
  }
  return true;
}

}  // namespace weir::runtime
