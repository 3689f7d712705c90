#include "transport/commit/crew.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace weir::commit {
namespace {

/// The input, or the output, that is gathered before it goes to the committer.
constexpr std::size_t hand_over_bytes = limits::mib;
constexpr std::size_t hand_over_records = 8192;
/// Other workers may be what keeps the storage over its budget, so relief is not sought for less than this.
constexpr std::size_t least_steps_to_relieve = 64;
constexpr std::size_t least_bytes_to_relieve = 256 * limits::kib;
/// Saving holds up the records, so shards that fall due together take turns, at about this much a commit.
constexpr std::size_t due_bytes_per_commit = limits::mib;
/// Each reader of a changelog fetches ahead, which takes memory.
constexpr std::ptrdiff_t most_readers = 8;

}  // namespace

Crew::Crew(const Site& site, std::string name)
    : site_(site),
      needs_ticks_(std::ranges::any_of(site.wiring.placement.stages, &runtime::Stage::keeps_time)),
      ledger_(site.committer, site.run, std::move(name)) {
  for (const runtime::Stage& stage : site.wiring.placement.stages) {
    for (const runtime::TopicId input : stage.inputs)
      inputs_[site.pipeline.topology().topics[input].name] = input;
  }
}

std::optional<Crew::Place> Crew::place_of(const Partition& partition) const {
  const auto input = inputs_.find(partition.topic);
  if (input == inputs_.end()) return std::nullopt;
  return Place{site_.wiring.placement.stage_of[input->second].value(), partition.number};
}

Partitions Crew::partitions() const {
  Partitions all;
  for (const auto& [place, lane] : lanes_) {
    for (const runtime::TopicId input : site_.wiring.placement.stages[place.first].inputs) {
      all.push_back({site_.pipeline.topology().topics[input].name, place.second});
    }
  }
  return all;
}

runtime::Vitals Crew::vitals() const {
  runtime::Vitals vitals{.is_joining = !in_step()};
  for (const auto& [place, lane] : lanes_) lane.report(vitals);
  return vitals;
}

void Crew::add_lane(const Partition& partition) {
  const Place place = place_of(partition).value();
  const runtime::Placement& placement = site_.wiring.placement;
  const std::int32_t count = placement.partitions[inputs_.at(partition.topic)];
  if (placement.stages[place.first].keeps_time && partition.number >= count) {
    throw RunError(
        fmt::format("topic {} has more than the {} that it had at the start, and state is kept by partition",
                    quote(partition.topic), count_of(count, "partition")));
  }
  lanes_.try_emplace(place, site_, place.first, place.second);
}

void Crew::restart(const Offsets& committed, const Offsets& fresh) {
  Offsets starts = committed;
  starts.insert(fresh.begin(), fresh.end());
  for (auto& [place, lane] : lanes_) {
    const auto is_in_place = [&](const Inlet& inlet) {
      const Position& start = starts.at(inlet.partition);
      return inlet.cursor->next() == start.offset &&
             inlet.cursor->redriven().value_or(RedriveMark()) ==
                 RedriveMark::of_stamp(start.stamp).value_or(RedriveMark());
    };
    if (!std::ranges::all_of(lane.inlets(), is_in_place)) lane.close();
  }
  ledger_.restart(committed, fresh);
  for (const auto& [partition, start] : starts) add_lane(partition);
  for (auto& [place, lane] : lanes_) {
    for (Inlet& inlet : lane.inlets()) inlet.start_at(ledger_.cursor(inlet.partition));
    if (!lane.keeps_time() && !lane.is_open()) static_cast<void>(lane.open());  // it has nothing to restore
  }
  redriver_.restart(lanes_, committed);
}

Lane* Crew::lane_of(const Partition& partition) {
  const std::optional<Place> place = place_of(partition);
  const auto found = place ? lanes_.find(*place) : lanes_.end();
  return found == lanes_.end() ? nullptr : &found->second;
}

void Crew::take_leave(const Partitions& partitions) {
  for (const Partition& partition : partitions) {
    if (Lane* lane = lane_of(partition)) lane->take_leave();
  }
}

void Crew::release(const Partitions& partitions) {
  for (const Partition& partition : partitions) {
    Lane* lane = lane_of(partition);
    if (lane == nullptr) continue;
    for (const Inlet& inlet : lane->inlets()) ledger_.forget(inlet.partition);
    lanes_.erase(place_of(partition).value());
  }
}

std::optional<Crew::Intake> Crew::intake(const Partition& partition) {
  Lane* lane = lane_of(partition);
  if (lane == nullptr) return std::nullopt;
  Inlet& inlet = *std::ranges::find(lane->inlets(), partition, &Inlet::partition);
  if (inlet.limit == Feed::no_limit) inlet.limit = site_.feed.limit(partition);
  return Intake{*lane, inlet};
}

template <class Call>
Lane::Step Crew::drive(const Lane& lane, const Call& call) {
  Lane::Step step = Lane::Step::failed;
  // A task may wait here for minutes, for a registry or a routed topic. If the transaction or the
  // partitions are gone by then, the next commit fails like any other.
  try {
    step = call();
  } catch (const RunError& error) {
    if (!site_.run.stop_requested()) throw;
    log::info(error.what());  // its wait has ended at the request to stop
    roll_back();
    return Lane::Step::failed;
  }
  if (step == Lane::Step::none) return step;
  if (step == Lane::Step::failed) {
    fail_at_bad_record();
    return step;
  }
  ++pending_steps_;
  if (is_much_pending(lane)) relieve();
  return in_step() ? step : Lane::Step::failed;
}

void Crew::fail_at_bad_record() {
  const std::string failure = pending_.output.failure.value();
  // If the commit fails, we meet this record again.
  if (commit()) throw RunError(failure);
}

bool Crew::take(const Intake& intake, const Arrival& arrival) {
  if (!in_step()) return false;
  Inlet& inlet = intake.inlet;
  if (inlet.at_limit) return true;
  if (arrival.record.offset >= inlet.limit) {
    inlet.skip_to(arrival.record.offset);
    inlet.at_limit = true;
    site_.feed.pause(inlet.partition);
    return true;
  }
  return drive(intake.lane, [&] { return intake.lane.take(inlet, arrival, pending_); }) != Lane::Step::failed;
}

void Crew::take_end(const Intake& intake, std::int64_t offset) {
  if (intake.inlet.at_limit) return;
  intake.inlet.skip_to(offset);
  intake.inlet.at_end = true;
}

Pace Crew::advance(std::size_t steps) {
  if (!in_step()) return Pace::done;
  Pace pace = open_lanes();
  pace = std::max(pace, redrive(steps));
  if (!in_step()) return Pace::done;
  for (auto& [place, lane] : lanes_) {
    if (!lane.is_open() || (!needs_ticks_ && lane.inlets().size() == 1)) continue;
    pace = std::max(pace, work(lane, steps));
    if (!in_step()) return Pace::done;
  }
  relieve();
  if (!in_step()) return Pace::done;
  regulate_queues();
  return pace;
}

Pace Crew::redrive(std::size_t steps) {
  return redriver_.advance(lanes_, steps, [&](Lane& lane, const std::function<Lane::Step(Pending&)>& step) {
    return drive(lane, [&] { return step(pending_); });
  });
}

Pace Crew::open_lanes() {
  Pace pace = Pace::done;
  std::ptrdiff_t readers =
      std::ranges::count_if(lanes_, [](const auto& entry) { return entry.second.is_reading_changelog(); });
  for (auto& [place, lane] : lanes_) {
    if (lane.is_open()) continue;
    if (lane.is_reading_changelog()) --readers;
    pace = std::max(pace, readers < most_readers ? lane.open() : Pace::waiting);
    if (lane.is_reading_changelog()) ++readers;
  }
  return pace;
}

Pace Crew::work(Lane& lane, std::size_t steps) {
  for (Inlet& inlet : lane.inlets()) {
    if (inlet.limit == Feed::no_limit) inlet.limit = site_.feed.limit(inlet.partition);
  }
  for (; steps > 0; --steps) {
    if (drive(lane, [&] { return lane.step(pending_); }) != Lane::Step::taken) return Pace::done;
  }
  return Pace::working;
}

void Crew::regulate_queues() {
  std::size_t total = 0;
  std::size_t count = 0;
  for (auto& [place, lane] : lanes_) {
    for (const Inlet& inlet : lane.inlets()) total += inlet.queue.bytes();
    count += lane.inlets().size();
  }
  // A pause throws away what was fetched ahead, so there is none while the queues have room between them.
  // An empty queue is never paused, so no lane starves the input that it waits for.
  for (auto& [place, lane] : lanes_) {
    for (Inlet& inlet : lane.inlets()) {
      const std::size_t share = site_.queue_bytes / count;
      if (inlet.at_limit) continue;
      if (!inlet.is_held && total > site_.queue_bytes && inlet.queue.bytes() > share) {
        inlet.is_held = true;
        site_.feed.pause(inlet.partition);
      } else if (inlet.is_held && inlet.queue.bytes() <= share / 2) {
        inlet.is_held = false;
        inlet.at_end = false;
        site_.feed.resume(inlet.partition, inlet.tail);
      }
    }
  }
}

bool Crew::is_much_pending(const Lane& lane) const {
  if (pending_.input_bytes >= std::min(hand_over_bytes, ledger_.room())) return true;
  if (!lane.keeps_time()) return false;
  return pending_.output.arena.used() >= hand_over_bytes ||
         pending_.output.records.size() >= hand_over_records ||
         (pending_steps_ >= least_steps_to_relieve && site_.storage.is_over_budget());
}

void Crew::hand_over() {
  runtime::Output& output = pending_.output;
  if (!output.console.empty()) site_.run.console().show(output.console);
  // With state, little input or none may give much output.
  ledger_.add(output, std::max(pending_.input_bytes, needs_ticks_ ? output.arena.used() : 0));
  output.clear();
  pending_.input_bytes = 0;
  pending_steps_ = 0;
}

void Crew::relieve() {
  hand_over();
  std::size_t unlogged = 0;
  std::size_t unsaved = 0;
  for (auto& [place, lane] : lanes_) {
    if (lane.is_open()) {
      unlogged += lane.unlogged_bytes();
      unsaved += lane.unsaved_bytes();
    }
    for (Inlet& inlet : lane.inlets()) inlet.queue.release();
  }
  const bool is_full = unlogged >= std::min(ledger_.room(), largest_change_bytes) ||
                       (unsaved >= least_bytes_to_relieve && site_.storage.is_over_budget());
  if (is_full || !in_step()) {
    commit();
  } else {
    trim_if_over_budget();
  }
}

bool Crew::commit() {
  const std::int64_t now = site_.wiring.wall_clock();
  // During the commit, other workers may make room for a moment by giving up what they need.
  const bool was_over_budget = site_.storage.is_over_budget();
  hand_over();
  for (auto& [place, lane] : lanes_) {
    if (!lane.is_open() || !in_step()) continue;
    lane.tick(pending_.output);
    log_changes(lane, now);
    lane.enlist(now);
  }
  hand_over();
  if (!ledger_.commit()) {
    close_spoilt_lanes();
    return false;
  }
  // Only now: a disk that is ahead of its changelog could not be put right.
  save(now, was_over_budget || site_.storage.is_over_budget());
  trim_if_over_budget();
  return true;
}

void Crew::save(std::int64_t now, bool needs_room) {
  std::size_t saved = 0;
  for (auto& [place, lane] : lanes_) {
    if (!lane.is_open()) continue;
    lane.note_commit(now);
    const Urgency in_turn = saved < due_bytes_per_commit ? Urgency::due : Urgency::high;
    saved += lane.save(now, needs_room ? Urgency::low : in_turn);
  }
}

void Crew::log_changes(Lane& lane, std::int64_t now) {
  runtime::Output& output = pending_.output;
  lane.log_changes([&](const runtime::OutputRecord& change) {
    runtime::OutputRecord& record = output.records.emplace_back(change);
    record.timestamp = now;
    record.key = output.arena.copy(change.key.value_or(""));
    if (change.value) record.value = output.arena.copy(*change.value);
    if (output.arena.used() >= hand_over_bytes || output.records.size() >= hand_over_records) hand_over();
  });
}

void Crew::trim_if_over_budget() {
  if (!needs_ticks_ || !site_.storage.is_over_budget()) return;
  for (auto& [place, lane] : lanes_) lane.trim();
}

void Crew::roll_back() {
  pending_.output.clear();
  pending_.input_bytes = 0;
  close_spoilt_lanes();
  ledger_.roll_back();
}

void Crew::close_spoilt_lanes() {
  // A lane that is still restoring has done nothing yet.
  for (auto& [place, lane] : lanes_) {
    if (lane.keeps_time() && lane.is_open()) lane.close();
  }
}

}  // namespace weir::commit
