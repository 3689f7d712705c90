#include "transport/commit/lane.hpp"

#include <algorithm>
#include <utility>

#include "transport/commit/end_mark.hpp"
#include "transport/commit/redrive_log.hpp"

namespace weir::commit {
namespace {

/// What a record costs beyond its key and value, so that empty ones fill a commit too.
constexpr std::size_t record_overhead_bytes = 16;

/// How often an idle lane commits. The offsets of topics that the group does not subscribe to would expire
/// otherwise, and its checkpoints would grow too old to be trusted.
constexpr std::int64_t idle_refresh_millis = 600'000;
/// How often an end mark is committed again, which tells other processes that it is not an earlier run's.
constexpr std::int64_t mark_refresh_millis = 2'000;

std::size_t size_of(const Bytes& bytes) { return bytes ? bytes->size() : 0; }

}  // namespace

Lane::Lane(const Site& site, runtime::StageId stage, std::int32_t partition)
    : site_(site),
      stage_id_(stage),
      stage_(site.wiring.placement.stages[stage]),
      partition_(partition),
      ending_(needs_end_marks(site.wiring.placement) ? site.ending : std::nullopt),
      inlets_(stage_.inputs.size()) {
  for (std::size_t index = 0; index < inlets_.size(); ++index) {
    Inlet& inlet = inlets_[index];
    inlet.topic = stage_.inputs[index];
    const runtime::Topic& topic = site.pipeline.topology().topics[inlet.topic];
    inlet.partition = {topic.name, partition};
    inlet.is_table = topic.is_table;
    inlet.is_fed_back = std::ranges::contains(stage_.fed_back, inlet.topic);
    inlet.is_awaited =
        site.ending && topic.is_written() && !inlet.is_fed_back && !(topic.is_internal() && site.may_go_on);
    inlet.is_loading = topic.loads_first;
    inlet.takes_entries = runtime::takes_redeliveries(site.pipeline.topology(), inlet.topic);
  }
}

bool Lane::is_reading_changelog() const { return std::ranges::any_of(shards_, &LoggedShard::is_reading); }

void Lane::report(runtime::Vitals& vitals) const {
  for (const Inlet& inlet : inlets_) {
    if (inlet.cursor == nullptr) continue;
    vitals.inputs.push_back(
        {.place = {.topic = inlet.topic, .partition = partition_},
         .position = inlet.cursor->next(),
         .end = inlet.at_end && !inlet.is_held ? std::optional(inlet.tail.offset) : std::nullopt,
         .is_awaited = task_ && is_waited_for(inlet, inlets_, *task_)});
  }
  if (task_) {
    task_->report(vitals);
    return;
  }
  for (const LoggedShard& logged : shards_) logged.report(vitals);
  if (!shards_.empty()) return;
  for (const runtime::TopicId changelog : stage_.changelogs)
    vitals.restores.push_back({.place = {.topic = changelog, .partition = partition_}});
}

Pace Lane::open() {
  if (shards_.empty()) {
    shards_.reserve(stage_.changelogs.size());
    for (const runtime::TopicId changelog : stage_.changelogs)
      shards_.emplace_back(site_, changelog, partition_);
  }
  std::vector<state::Shard*> restored;
  restored.reserve(shards_.size());
  for (LoggedShard& logged : shards_) {
    if (const Pace pace = logged.restore(); pace != Pace::done) return pace;
    restored.push_back(&logged.shard());
  }
  task_ = site_.pipeline.make_task(stage_id_, partition_, site_.wiring, restored);
  refreshed_at_ = site_.wiring.wall_clock();
  return Pace::done;
}

void Lane::close() {
  task_.reset();
  shards_.clear();
  finished_ = 0;
  marked_ = 0;
  is_touched_ = false;
  is_refreshing_ = false;
  // What had been loaded may not have been committed.
  for (Inlet& inlet : inlets_) inlet.is_loading = site_.pipeline.topology().topics[inlet.topic].loads_first;
}

Lane::Step Lane::take(Inlet& inlet, const Arrival& arrival, Pending& pending) {
  inlet.at_end = false;
  inlet.tail.offset = arrival.record.offset + 1;
  inlet.tail.leader_epoch = arrival.leader_epoch;
  if (inlets_.size() > 1 || !task_ || !inlet.queue.empty() || (keeps_time() && task_->is_busy())) {
    inlet.queue.push(arrival);
    return Step::none;
  }
  if (!process(inlet, arrival, pending)) {
    inlet.tail = inlet.cursor->position();  // or the input might seem to have ended
    return Step::failed;
  }
  inlet.cursor->pass_record(arrival.record.offset, arrival.leader_epoch);
  return Step::taken;
}

bool Lane::process(const Inlet& inlet, const Arrival& arrival, Pending& pending) {
  const Record& record = arrival.record;
  pending.input_bytes += size_of(record.key) + size_of(record.value) + record_overhead_bytes;
  if (!arrival.is_unreadable) return task_->process(inlet.topic, record, pending.output);
  return task_->reject(inlet.topic, record, {.message = "the record's headers cannot be read"},
                       pending.output);
}

Lane::Step Lane::step(Pending& pending) {
  if (task_->is_busy()) {
    is_touched_ = true;
    return task_->work(pending.output) ? Step::taken : Step::failed;
  }
  if (finish_an_input()) return Step::taken;
  Inlet* inlet = next_in_merge(inlets_, *task_);
  if (inlet == nullptr) return Step::none;
  if (!process(*inlet, inlet->queue.front(), pending)) return Step::failed;
  inlet->pop();
  return Step::taken;
}

Lane::Step Lane::redeliver(Inlet& inlet, const runtime::Redelivery& again, const RedriveMark& after,
                           Pending& pending) {
  if (task_->is_busy()) return step(pending);
  pending.input_bytes += size_of(again.record.key) + size_of(again.record.value) + record_overhead_bytes;
  // The output borrows the record's bytes, and outlasts the reader's.
  if (!task_->redeliver(inlet.topic, runtime::copy_of(again, pending.output.arena), pending.output))
    return Step::failed;
  inlet.cursor->pass_entries(after);
  return Step::taken;
}

bool Lane::awaits_entries(const Inlet& inlet) const {
  const std::optional<RedriveExtent> extent =
      site_.redrive != nullptr ? site_.redrive->extent() : std::nullopt;
  return extent && inlet.awaits_entries(*extent);
}

bool Lane::finish_an_input() {
  if (!ending_ || finished_ == inlets_.size() || !inlets_[finished_].has_ended()) return false;
  if (awaits_entries(inlets_[finished_])) return false;
  task_->finish(inlets_[finished_++].topic, *ending_);
  return true;
}

void Lane::tick(runtime::Output& out) {
  const bool was_busy = task_->is_busy();
  if (keeps_time()) {
    readings_.clear();
    for (Inlet& inlet : inlets_) {
      readings_.push_back(is_leaving_ || awaits_entries(inlet) ? runtime::Reading::behind : inlet.reading());
      inlet.front_time.reset();
    }
    const std::size_t records_before = out.records.size();
    task_->tick(readings_, out);
    task_->write_down();
    is_touched_ = is_touched_ || out.records.size() > records_before;
  }
  if (was_busy || task_->is_busy() || marked_ == finished_) return;
  marked_ = finished_;
  is_touched_ = true;
}

void Lane::log_changes(const std::function<void(const runtime::OutputRecord&)>& send) {
  for (LoggedShard& logged : shards_) {
    runtime::OutputRecord record{
        .topic = logged.changelog(), .source_partition = partition_, .partition = partition_};
    const bool has_changes = logged.log_changes([&](std::string_view key, Bytes value) {
      record.key = key;
      record.value = value;
      send(record);
    });
    is_touched_ = is_touched_ || has_changes;
  }
}

std::int64_t Lane::refresh_millis() const {
  std::int64_t millis = marked_ > 0 ? mark_refresh_millis : idle_refresh_millis;
  for (const LoggedShard& logged : shards_) millis = std::min(millis, logged.tombstone_millis() / 4);
  return std::max(millis, mark_refresh_millis);
}

void Lane::enlist(std::int64_t now) {
  const bool needs_refreshing = inlets_.size() > 1 || !shards_.empty() || marked_ > 0;
  is_refreshing_ = needs_refreshing && now - refreshed_at_ >= refresh_millis();
  const auto has_moved = [](const Inlet& inlet) { return !inlet.cursor->is_committed(); };
  is_touched_ = is_touched_ || is_refreshing_ || std::ranges::any_of(inlets_, has_moved);
  if (!is_touched_) return;
  for (std::size_t index = 0; index < inlets_.size(); ++index) {
    inlets_[index].cursor->touch();
    inlets_[index].cursor->mark(ending_ && index < marked_ ? end_mark(*ending_) : "");
  }
}

void Lane::note_commit(std::int64_t now) {
  // Only a commit with our offsets in it shows that nobody else has written to the changelogs.
  if (!std::exchange(is_touched_, false)) return;
  for (LoggedShard& logged : shards_) logged.note_commit(now, is_refreshing_);
  if (is_refreshing_) refreshed_at_ = now;
}

std::size_t Lane::save(std::int64_t now, Urgency least) {
  std::size_t bytes = 0;
  for (LoggedShard& logged : shards_) {
    if (logged.urgency(now) < (is_leaving_ ? Urgency::low : least)) continue;
    bytes += logged.shard().unsaved_bytes();
    logged.save();
  }
  return bytes;
}

std::size_t Lane::unlogged_bytes() const {
  std::size_t bytes = 0;
  for (const LoggedShard& logged : shards_) bytes += logged.shard().unlogged_bytes();
  return bytes;
}

std::size_t Lane::unsaved_bytes() const {
  std::size_t bytes = 0;
  for (const LoggedShard& logged : shards_) bytes += logged.shard().unsaved_bytes();
  return bytes;
}

void Lane::trim() {
  if (task_) task_->write_down();  // it then holds no change for taking back
  for (const LoggedShard& logged : shards_) {
    if (logged.is_restored()) logged.shard().trim();
  }
}

}  // namespace weir::commit
