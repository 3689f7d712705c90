#include "simulation/worker.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "simulation/clients.hpp"

namespace weir::simulation {

using commit::Offsets;
using commit::Partition;
using commit::Partitions;

Worker::Worker(World& world, state::Storage& storage, const std::string& name)
    : world_(world),
      membership_(world.group.join()),
      committer_(make_committer(world, name, membership_)),
      changelogs_(make_changelogs(world)),
      redrive_(make_redrive_log(world)),
      crew_({.pipeline = world.pipeline,
             .wiring = world.wiring,
             .run = world.run,
             .storage = storage,
             .committer = *committer_,
             .feed = *this,
             .changelogs = *changelogs_,
             .ending = world.ending,
             .queue_bytes = world.conditions.memory_bytes,
             .redrive = redrive_.get()},
            std::to_string(++world.crews)) {}

void Worker::step() {
  if (now() < frozen_until_) return;
  // News of a rebalance may take a while, in which commits are refused.
  const bool listens = now() >= deaf_until_ && arriving_.empty() && !world_.random.one_in(4);
  const std::optional<Group::Rebalance> change = listens ? world_.group.poll(membership_) : std::nullopt;
  if (change) {
    rebalance(*change);
  } else if (!in_place_ || !crew_.in_step()) {
    if (crew_.in_step()) commit();
    in_place_ = get_in_place();
  } else {
    process();
    world_.events.may_crash(Event::crash_between_batches);
    if (now() >= commit_due_ && crew_.in_step()) commit();
  }
}

void Worker::finish() {
  crew_.take_leave(crew_.partitions());
  commit();
  if (!crew_.in_doubt().empty() && !(committer_->prepare() && settle())) world_.may_have_lost_counts = true;
  world_.group.remove(member(), now());
}

void Worker::expel() {
  world_.group.remove(member(), now());
  frozen_until_ = now() + world_.random.among({0, 500, 3000});
  deaf_until_ = frozen_until_ + world_.random.among({100, 1000, 3000});
}

void Worker::rebalance(const Group::Rebalance& change) {
  in_place_ = false;
  switch (change.kind) {
    case Group::Rebalance::Kind::lose:
      crew_.roll_back();
      crew_.release(crew_.partitions());
      membership_ = world_.group.join();
      break;
    case Group::Rebalance::Kind::revoke:
      world_.events.note(Event::revocation);
      crew_.take_leave(change.partitions);
      commit();
      crew_.release(change.partitions);
      world_.group.release(member());
      break;
    case Group::Rebalance::Kind::assign:
      commit();
      arriving_ = change.partitions;
      in_place_ = get_in_place();
      break;
  }
}

bool Worker::settle() {
  const std::optional<Offsets> committed = world_.broker.committed(crew_.in_doubt());
  if (committed && !crew_.settle(*committed)) world_.may_have_lost_counts = true;
  return committed.has_value();
}

bool Worker::get_in_place() {
  if (!committer_->prepare() || !settle()) return false;
  Partitions ours = crew_.partitions();
  ours.insert(ours.end(), arriving_.begin(), arriving_.end());
  const std::optional<Offsets> committed = world_.broker.committed(ours);
  if (!committed) return false;

  Offsets fresh;
  fetches_.clear();
  for (const Partition& partition : ours) {
    const auto found = committed->find(partition);
    fetches_[partition] = {.log = &world_.broker.topic(world_.id_of(partition.topic))[partition.number],
                           .next = found != committed->end() ? found->second.offset : fresh[partition].offset,
                           .slowness = world_.random.between(1, world_.conditions.unevenness)};
  }
  crew_.restart(*committed, fresh);
  arriving_.clear();
  commit_due_ = now() + world_.conditions.commit_millis;
  return true;
}

void Worker::process() {
  // Copies, which last no longer than the crew may count on.
  std::deque<Message> batch;
  headers_.reset();
  for (auto& [partition, fetch] : fetches_) {
    if (fetch.is_paused || !world_.random.one_in(fetch.slowness)) continue;
    if (!hand_in(partition, fetch, batch)) return;
  }
  std::ignore = crew_.advance(world_.random.between(1, world_.conditions.slice_steps));
}

bool Worker::hand_in(const Partition& partition, Fetch& fetch, std::deque<Message>& batch) {
  if (fetch.told_end == fetch.log->stable_end()) return true;
  const commit::Crew::Intake intake = crew_.intake(partition).value();
  for (int left = world_.random.between(1, world_.conditions.batch_records); left > 0; --left) {
    const Log::Entry* entry = fetch.log->read(fetch.next);
    if (entry == nullptr) {
      fetch.told_end = fetch.next = std::max(fetch.next, fetch.log->stable_end());
      commit::Crew::take_end(intake, fetch.next);
      break;
    }
    fetch.next = entry->offset + 1;
    const Message& message = batch.emplace_back(entry->message);
    const std::span<Header> headers = headers_.array<Header>(message.headers.size());
    for (std::size_t i = 0; i < headers.size(); ++i)
      headers[i] = {.name = message.headers[i].first, .value = message.headers[i].second};
    const Record record{.topic = intake.inlet.partition.topic,
                        .partition = partition.number,
                        .offset = entry->offset,
                        .timestamp = message.timestamp,
                        .key = message.key,
                        .value = message.value,
                        .headers = headers};
    if (!crew_.take(intake, {.record = record})) return false;
  }
  return true;
}

void Worker::commit() {
  commit_due_ = now() + world_.conditions.commit_millis;
  crew_.commit();
}

void Worker::pause(const Partition& partition) { fetches_.at(partition).is_paused = true; }

void Worker::resume(const Partition& partition, const commit::Position& from) {
  world_.events.note(Event::full_queue);
  Fetch& fetch = fetches_.at(partition);
  fetch = {.log = fetch.log, .next = from.offset, .slowness = fetch.slowness};
}

std::int64_t Worker::limit(const Partition& partition) const {
  const std::vector<std::int64_t>& limits = world_.limits[world_.id_of(partition.topic)];
  return limits.empty() ? no_limit : limits[partition.number];
}

}  // namespace weir::simulation
