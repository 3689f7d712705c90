#include "runtime/local_tasks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "runtime/global_tables.hpp"
#include "runtime/redelivery.hpp"

namespace weir::runtime {
namespace {

/// Counted, and not timed, so that a run can be repeated.
constexpr std::uint64_t records_between_ticks = 1024;
constexpr std::size_t flush_records = 4096;
constexpr std::size_t flush_bytes = 8 * limits::mib;

}  // namespace

LocalTasks::LocalTasks(const Pipeline& pipeline, const Wiring& wiring, state::Storage& storage, Flush flush)
    : pipeline_(pipeline),
      wiring_(wiring),
      storage_(storage),
      flush_(std::move(flush)),
      repartitions_(
          std::ranges::any_of(wiring.placement.senders, [](const auto& ways) { return !ways.empty(); })) {}

// Calls between these small steps would cost a record as much as the steps do. What is rare stays out of
// line.
[[gnu::flatten]] bool LocalTasks::process(TopicId topic, const Record& record, Output& out) {
  const std::size_t first = out.records.size();
  Task& task = task_for(topic, record.partition);
  if (!task.process(topic, record, out)) return false;
  if (pipeline_.topology().topics[topic].is_global) wiring_.global_tables->apply(topic, record);
  return after_record(topic, task, first, out);
}

bool LocalTasks::reject(TopicId topic, const Record& record, const Fault& fault, Output& out) {
  const std::size_t first = out.records.size();
  Task& task = task_for(topic, record.partition);
  return task.reject(topic, record, fault, out) && after_record(topic, task, first, out);
}

bool LocalTasks::redeliver(TopicId topic, const Redelivery& again, Output& out) {
  const std::size_t first = out.records.size();
  Task& task = task_for(topic, again.record.partition);
  return task.redeliver(topic, again, out) && follow_up(task, first, out);
}

bool LocalTasks::idle(Output& out) { return tick_all(Reading::caught_up, out); }

bool LocalTasks::finish(Ending ending, Output& out) {
  ending_ = ending;
  while (first_unfinished_ < wiring_.placement.stage_of.size()) {
    const TopicId topic = first_unfinished_++;
    const std::optional<StageId> stage = wiring_.placement.stage_of[topic];
    if (!stage || !wiring_.placement.stages[*stage].keeps_time) continue;
    for (auto at = stations_.lower_bound({*stage, 0}); at != stations_.end() && at->first.first == *stage;
         ++at) {
      Task& task = *at->second.task;
      task.finish(topic, ending);
      if (!follow_up(task, out.records.size(), out) || !tick(*stage, task, Reading::behind, out))
        return false;
    }
  }
  return true;
}

void LocalTasks::report(Vitals& vitals) const {
  for (const auto& [place, station] : stations_) station.task->report(vitals);
}

bool LocalTasks::after_record(TopicId topic, Task& task, std::size_t first, Output& out) {
  // A task counts only records of an input topic, but a file may feed any.
  if (pipeline_.topology().topics[topic].is_written()) ++out.tally.records;
  if (!follow_up(task, first, out)) return false;
  return !repartitions_ || ++records_ % records_between_ticks != 0 || tick_all(Reading::behind, out);
}

bool LocalTasks::follow_up(Task& task, std::size_t first, Output& out) {
  while (feed_downstream(first, out)) {
    if (storage_.is_over_budget()) relieve();
    if (!task.is_busy()) return true;
    const bool is_large =
        out.records.size() + out.console.size() > flush_records || out.arena.used() > flush_bytes;
    if (is_large && !flush_(out)) return false;
    first = out.records.size();
    if (!task.work(out)) return false;
  }
  return false;
}

Task& LocalTasks::task_for(TopicId topic, std::int32_t partition) {
  const StageId stage = *wiring_.placement.stage_of[topic];
  const bool folds =
      wiring_.placement.stages[stage].keeps_time && partition >= wiring_.placement.partitions[topic];
  const Place place(stage, folds ? partition % wiring_.placement.partitions[topic] : partition);
  if (last_ == nullptr || last_place_ != place) {
    const auto found = stations_.find(place);
    last_ = found != stations_.end() ? &found->second : &open_station(place);
    last_place_ = place;
  }
  return *last_->task;
}

[[gnu::noinline]] LocalTasks::Station& LocalTasks::open_station(Place place) {
  if (stations_.size() == limits::local_partitions) {
    throw RunError(fmt::format("the records name more partitions than the limit of {}",
                               with_commas(limits::local_partitions)));
  }
  const Stage& stage = wiring_.placement.stages[place.first];
  Station station;
  std::vector<state::Shard*> shards;
  while (shards.size() < stage.changelogs.size())
    shards.push_back(station.shards.emplace_back(storage_.open_scratch()).get());
  station.task = pipeline_.make_task(place.first, place.second, wiring_, shards);
  for (const TopicId input : stage.inputs) {
    if (input < first_unfinished_) station.task->finish(input, ending_);
  }
  return stations_.emplace(place, std::move(station)).first->second;
}

bool LocalTasks::feed_downstream(std::size_t first, Output& out) {
  const std::vector<Topic>& topics = pipeline_.topology().topics;
  bool goes_on = true;
  // What the tasks add to `out` is fed on by this same loop, so a long chain needs no deep stack.
  for (std::size_t i = first; goes_on && i < out.records.size(); ++i) {
    if (topics[out.records[i].topic].is_read && out.records[i].routed_to.empty())
      goes_on = feed(OutputRecord(out.records[i]), out);
  }
  if (!repartitions_) return goes_on;
  const auto internal =
      std::ranges::remove_if(out.records.begin() + static_cast<std::ptrdiff_t>(first), out.records.end(),
                             [&](const OutputRecord& record) { return topics[record.topic].is_internal(); });
  out.records.erase(internal.begin(), internal.end());
  return goes_on;
}

[[gnu::noinline]] bool LocalTasks::feed(const OutputRecord& written, Output& out) {
  const Topic& topic = pipeline_.topology().topics[written.topic];
  const std::int32_t count = wiring_.placement.partitions[written.topic];
  std::int32_t partition = written.partition.value_or(written.source_partition);
  if (count > 1 && written.key)
    partition = partition_of_key(written.key->substr(0, written.key->size() - written.window_bytes), count);
  const Record record{.topic = topic.name,
                      .partition = partition,
                      .offset = next_offsets_[{written.topic, partition}]++,
                      .timestamp = written.timestamp.value_or(0),
                      .key = written.key,
                      .value = written.value,
                      .headers = written.headers};
  Task& task = task_for(written.topic, partition);
  if (!task.process(written.topic, record, out)) return false;
  if (topic.is_global) wiring_.global_tables->apply(written.topic, record);
  while (task.is_busy()) {
    if (!task.work(out)) return false;
  }
  return true;
}

bool LocalTasks::tick(StageId stage, Task& task, Reading reading, Output& out) {
  const std::size_t first = out.records.size();
  task.tick(std::vector(wiring_.placement.stages[stage].inputs.size(), reading), out);
  return follow_up(task, first, out);
}

[[gnu::noinline]] bool LocalTasks::tick_all(Reading reading, Output& out) {
  return std::ranges::all_of(stations_, [&](const auto& entry) {
    const StageId stage = entry.first.first;
    return !wiring_.placement.stages[stage].keeps_time || tick(stage, *entry.second.task, reading, out);
  });
}

[[gnu::noinline]] void LocalTasks::relieve() {
  for (const auto& [place, station] : stations_) {
    station.task->write_down();
    for (const auto& shard : station.shards) {
      shard->save({});
      shard->trim();
    }
  }
  if (wiring_.global_tables != nullptr) wiring_.global_tables->relieve();
}

}  // namespace weir::runtime
