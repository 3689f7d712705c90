#include "transport/kafka/finish_line.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/log.hpp"
#include "runtime/redelivery.hpp"
#include "transport/commit/end_mark.hpp"
#include "transport/commit/site.hpp"

namespace weir::kafka {
namespace {

using runtime::TopicId;

/// Whether `offsets` has every partition of `marks`, at its mark or beyond.
bool covers(const Offsets& offsets, const Offsets& marks) {
  return std::ranges::all_of(marks, [&](const auto& mark) {
    const auto found = offsets.find(mark.first);
    return found != offsets.end() && found->second.offset >= mark.second.offset;
  });
}

}  // namespace

FinishLine::FinishLine(const runtime::Topology& topology, const Layout& layout, const RoutedTopics& routed,
                       const Cluster& cluster, runtime::Progress& progress, runtime::Ending ending)
    : topology_(topology),
      placement_(layout.wiring.placement),
      first_offsets_(layout.first_offsets),
      routed_(routed),
      cluster_(cluster),
      progress_(progress),
      ending_(ending),
      legs_(topology.topics.size()) {
  for (TopicId id = 0; id < legs_.size(); ++id) {
    const PlacedTopic& topic = layout.topics[id];
    legs_[id].done = !topic.is_consumed;
    if (topic.is_loaded) loading_.insert(id);
    if (!topic.is_consumed && topology.topics[id].is_internal()) continue;
    Partitions& list = topic.is_consumed ? legs_[id].partitions : written_;
    list.insert(list.end(), topic.partitions.begin(), topic.partitions.end());
  }
}

bool FinishLine::is_input(TopicId topic) const {
  return topology_.topics[topic].is_input() && !legs_[topic].partitions.empty();
}

bool FinishLine::is_done(TopicId topic) const {
  // Rows pass by a repartition topic that is not used, so it stands for what is upstream of it.
  if (topology_.topics[topic].is_internal() && legs_[topic].partitions.empty()) {
    return std::ranges::all_of(topology_.topics[topic].upstream, [&](TopicId id) { return is_done(id); });
  }
  const std::scoped_lock lock(mutex_);
  return legs_[topic].done && !loading_.contains(topic);
}

void FinishLine::note_loaded(TopicId topic) {
  const std::scoped_lock lock(mutex_);
  loading_.erase(topic);
}

Attempt<void> FinishLine::draw() {
  std::vector<TopicId> inputs;
  for (TopicId id = 0; id < legs_.size(); ++id) {
    if (is_input(id)) inputs.push_back(id);
  }
  return fix_ends(inputs);
}

Attempt<void> FinishLine::measure() {
  std::uint64_t total = 0;
  for (TopicId id = 0; id < legs_.size(); ++id) {
    if (!is_input(id)) continue;
    const Leg& leg = legs_[id];
    Attempt<Offsets> starts = cluster_.offsets_at(Mark::start, leg.partitions);
    Attempt<Offsets> from = starts ? cluster_.committed(leg.partitions) : starts;
    if (!from) return std::unexpected(from.error());
    from->insert(first_offsets_.begin(), first_offsets_.end());
    from->merge(*starts);
    for (const auto& [partition, end] : *leg.goal) {
      const std::int64_t first = std::min(from->at(partition).offset, end.offset);
      uncounted_[partition] = {first, end.offset};
      total += static_cast<std::uint64_t>(end.offset - first);
    }
  }
  progress_.total += total;
  measured_ = true;
  return {};
}

Attempt<void> FinishLine::fix_ends(const std::vector<TopicId>& topics) {
  Partitions partitions;
  for (const TopicId id : topics) {
    partitions.insert(partitions.end(), legs_[id].partitions.begin(), legs_[id].partitions.end());
  }
  // On a growing topic, two processes that each look once could each see the later end of a partition
  // that the other owns, and wait for one another for ever. With the goals read before the limits,
  // one process's limits always cover the other's goals.
  const Attempt<Offsets> goals = cluster_.offsets_at(Mark::end, partitions);
  if (!goals) return std::unexpected(goals.error());
  const Attempt<Offsets> limits = cluster_.offsets_at(Mark::end, partitions);
  if (!limits) return std::unexpected(limits.error());

  for (const TopicId id : topics) {
    Offsets& goal = legs_[id].goal.emplace();
    for (const Partition& partition : legs_[id].partitions) goal[partition] = goals->at(partition);
  }
  const std::scoped_lock lock(mutex_);
  limits_.insert(limits->begin(), limits->end());
  return {};
}

Attempt<void> FinishLine::fix_end_once_settled(TopicId topic) {
  Leg& leg = legs_[topic];
  if (!leg.settling) leg.settling.emplace(timing::request);
  if (!leg.settling->passed()) {
    // The records are all there, but an end that is fixed before their markers leaves a lag of one.
    const Attempt<Offsets> ends = cluster_.offsets_at(Mark::end, leg.partitions);
    const Attempt<Offsets> stable = ends ? cluster_.offsets_at(Mark::stable_end, leg.partitions) : ends;
    if (!stable) return std::unexpected(stable.error());
    if (!covers(*stable, *ends)) return {};
  }
  return fix_ends({topic});
}

bool FinishLine::has_had_entries(TopicId topic, const Position& position) const {
  if (!runtime::takes_redeliveries(topology_, topic)) return true;
  // An offset that another tool has set needs weir's stamp before anything can be redriven to it.
  const std::optional<commit::RedriveMark> mark = commit::RedriveMark::of_stamp(position.stamp);
  return mark && !(entries_ && mark->is_behind(*entries_));
}

bool FinishLine::is_through(TopicId topic, const Offsets& committed) {
  const Offsets& goal = *legs_[topic].goal;
  bool through = true;
  for (const auto& [partition, end] : goal) {
    const auto found = committed.find(partition);
    const Position position = found == committed.end() ? Position() : found->second;
    const bool is_at_goal = position.offset >= end.offset && has_had_entries(topic, position);
    if (!commit::needs_end_marks(placement_)) {
      through = through && is_at_goal && found != committed.end();
      continue;
    }
    // A mark short of the goal is an earlier run's, unless it is new. It is then that of a process which saw
    // an earlier end, will read no further, and may be waiting for our marks downstream.
    const bool is_new = first_stamps_.try_emplace(partition, position.stamp).first->second != position.stamp;
    through = through && commit::has_end_mark(position, ending_) && (is_at_goal || is_new);
  }
  return through;
}

Attempt<void> FinishLine::check(TopicId topic) {
  // A mark counts only beside the offsets of the earlier inputs of its stage that were committed with it.
  std::vector<TopicId> inputs;
  Partitions partitions;
  for (const TopicId input : placement_.stages[placement_.stage_of[topic].value()].inputs) {
    if (input > topic) break;
    if (!legs_[input].goal) return {};
    inputs.push_back(input);
    partitions.insert(partitions.end(), legs_[input].partitions.begin(), legs_[input].partitions.end());
  }
  const Attempt<Offsets> committed = cluster_.committed(partitions);
  if (!committed) return std::unexpected(committed.error());
  report_progress(*committed);
  bool through = true;
  for (const TopicId input : inputs) through = is_through(input, *committed) && through;
  if (!through) return {};
  // Offsets beyond the end were committed for an earlier topic of this name. Their owner deals with them.
  const Attempt<Offsets> ends = cluster_.offsets_at(Mark::end, partitions);
  if (!ends) return std::unexpected(ends.error());
  legs_[topic].done = covers(*ends, *committed);
  return {};
}

Attempt<bool> FinishLine::reached() {
  if (!measured_) {
    if (const Attempt<void> measured = measure(); !measured) return std::unexpected(measured.error());
  }
  const auto done = [&](TopicId id) { return is_done(id); };
  for (TopicId id = 0; id < legs_.size(); ++id) {
    Leg& leg = legs_[id];
    if (leg.done || !std::ranges::all_of(topology_.topics[id].upstream, done)) continue;
    Attempt<void> step = leg.goal ? Attempt<void>() : fix_end_once_settled(id);
    if (step && leg.goal) step = check(id);
    if (!step) return std::unexpected(step.error());
  }
  const auto all = std::views::iota(TopicId{0}, static_cast<TopicId>(legs_.size()));
  return std::ranges::all_of(all, done) ? is_output_readable() : false;
}

Attempt<bool> FinishLine::is_output_readable() {
  if (!readable_by_) {
    readable_by_.emplace(timing::readable);
    const Partitions routed = routed_.partitions();
    written_.insert(written_.end(), routed.begin(), routed.end());
  }
  if (written_.empty()) return true;
  if (readable_by_->passed()) {
    log::warn(
        "the output is committed, but another producer's open transaction still hides some of it from "
        "readers");
    return true;
  }
  if (!written_ends_) {
    const Attempt<Offsets> ends = cluster_.offsets_at(Mark::end, written_);
    if (!ends) return std::unexpected(ends.error());
    written_ends_ = *ends;
  }
  const Attempt<Offsets> stable = cluster_.offsets_at(Mark::stable_end, written_);
  if (!stable) return std::unexpected(stable.error());
  if (covers(*stable, *written_ends_)) return true;
  if (readable_by_->left() < timing::readable - timing::request && !std::exchange(said_why_, true)) {
    log::info(
        "the output is committed; waiting for an open transaction, as of a killed process, that hides it "
        "from readers");
  }
  return false;
}

void FinishLine::report_progress(const Offsets& committed) {
  for (const auto& [partition, position] : committed) {
    const auto found = uncounted_.find(partition);
    if (found == uncounted_.end()) continue;
    auto& [from, to] = found->second;
    const std::int64_t now = std::clamp(position.offset, from, to);
    progress_.done += static_cast<std::uint64_t>(now - from);
    from = now;
  }
}

std::int64_t FinishLine::limit(const Partition& partition) const {
  const std::scoped_lock lock(mutex_);
  const auto found = limits_.find(partition);
  if (found != limits_.end()) return found->second.offset;
  // A partition that was added since the end was fixed has nothing to be read.
  return limits_.contains({partition.topic, 0}) ? 0 : commit::Feed::no_limit;
}

}  // namespace weir::kafka
