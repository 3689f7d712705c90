#include <map>
#include <utility>

#include "simulation/clients.hpp"

namespace weir::simulation {
namespace {

using commit::Outcome;
using runtime::OutputRecord;

bool is_change(const World& world, const OutputRecord& record) {
  return world.topic(record.topic).role == runtime::Topic::Role::changelog;
}

Message message_of(const World& world, const OutputRecord& record) {
  const auto count = static_cast<std::int32_t>(world.broker.topic(record.topic).size());
  Message message{.partition = record.partition.value_or(record.source_partition % count),
                  .timestamp = record.timestamp.value_or(now()),
                  .key = std::optional<std::string>(record.key),
                  .value = std::optional<std::string>(record.value)};
  if (!record.partition && record.key) {
    message.partition =
        runtime::partition_of_key(record.key->substr(0, record.key->size() - record.window_bytes), count);
  }
  for (const Header& header : record.headers)
    message.headers.emplace_back(header.name, std::optional<std::string>(header.value));
  return message;
}

/// Output and offsets in one transaction.
class Transactional final : public commit::Committer {
 public:
  Transactional(World& world, std::string id, const Group::Membership& membership)
      : world_(world), events_(world.events), id_(std::move(id)), membership_(membership) {}

  bool prepare() override {
    if (!producer_ && !events_.strikes(Event::failed_prepare)) producer_ = world_.broker.initialise(id_);
    return producer_.has_value();
  }

  bool send(std::span<const OutputRecord> records) override {
    while (!records.empty()) {
      const bool are_changes = is_change(world_, records.front());
      events_.may_crash(are_changes ? Event::crash_before_changelog : Event::crash_before_output);
      for (; !records.empty() && is_change(world_, records.front()) == are_changes;
           records = records.subspan(1)) {
        if (!send_one(records.front())) return false;
      }
      events_.may_crash(are_changes ? Event::crash_after_changelog : Event::crash_after_output);
    }
    if (!events_.strikes(Event::failed_send)) return true;
    abort();
    return false;
  }

  Outcome commit(const commit::Offsets& offsets) override {
    events_.may_crash(Event::crash_before_commit);
    if (!world_.group.has(membership_.member)) events_.note(Event::zombie_fenced);
    if (!world_.group.accepts(membership_) || events_.strikes(Event::failed_commit)) {
      abort();
      return Outcome::failed;
    }
    if (!world_.broker.send_offsets(producer_.value(), offsets)) {
      producer_.reset();
      return Outcome::failed;
    }
    events_.may_crash(Event::crash_after_offsets);
    if (events_.strikes(Event::unknown_and_committed)) return lose_answer(/*commits=*/true);
    if (events_.strikes(Event::unknown_and_aborted)) return lose_answer(/*commits=*/false);
    world_.broker.decide(producer_.value(), /*commits=*/true, now());
    events_.may_crash(Event::crash_after_commit);
    return Outcome::committed;
  }

  [[nodiscard]] std::int64_t end_of(runtime::TopicId changelog, std::int32_t partition) const override {
    const auto found = ends_.find({changelog, partition});
    return found == ends_.end() ? 0 : found->second;
  }

  void abort() override {
    if (producer_) world_.broker.decide(*producer_, /*commits=*/false, now());
  }

 private:
  bool send_one(const OutputRecord& record) {
    Message message = message_of(world_, record);
    const std::int32_t partition = message.partition;
    Log& log = world_.broker.topic(record.topic).at(partition);
    if (!world_.broker.send(producer_.value(), log, std::move(message))) {
      producer_.reset();
      return false;
    }
    if (is_change(world_, record)) ends_[{record.topic, partition}] = log.end();
    return true;
  }

  Outcome lose_answer(bool commits) {
    world_.broker.decide(producer_.value(), commits, now() + world_.random.among({0, 100, 1000}));
    producer_.reset();
    return Outcome::unknown;
  }

  World& world_;
  Events& events_;
  std::string id_;
  const Group::Membership& membership_;
  std::optional<Broker::Producer> producer_;
  std::map<std::pair<runtime::TopicId, std::int32_t>, std::int64_t> ends_;
};

/// Takes the offsets, or the changelog records, out of the transaction.
class Misordered final : public commit::Committer {
 public:
  Misordered(World& world, std::unique_ptr<Committer> sound, const Group::Membership& membership)
      : world_(world), sound_(std::move(sound)), membership_(membership) {}

  bool send(std::span<const OutputRecord> records) override {
    if (world_.conditions.misorder != Misorder::changelog_outside_transaction) return sound_->send(records);
    std::vector<OutputRecord> others;
    for (const OutputRecord& record : records) {
      if (is_change(world_, record)) {
        world_.broker.topic(record.topic)[record.partition.value()].append(message_of(world_, record));
      } else {
        others.push_back(record);
      }
    }
    return sound_->send(others);
  }

  Outcome commit(const commit::Offsets& offsets) override {
    if (world_.conditions.misorder == Misorder::offsets_committed_before_output &&
        world_.group.accepts(membership_))
      world_.broker.store_offsets(offsets);
    return sound_->commit(offsets);
  }

  bool prepare() override { return sound_->prepare(); }
  [[nodiscard]] std::int64_t end_of(runtime::TopicId changelog, std::int32_t partition) const override {
    return sound_->end_of(changelog, partition);
  }
  void abort() override { sound_->abort(); }

 private:
  World& world_;
  std::unique_ptr<Committer> sound_;
  const Group::Membership& membership_;
};

}  // namespace

std::unique_ptr<commit::Committer> make_committer(World& world, std::string transactional_id,
                                                  const Group::Membership& membership) {
  auto sound = std::make_unique<Transactional>(world, std::move(transactional_id), membership);
  if (world.conditions.misorder == Misorder::none) return sound;
  return std::make_unique<Misordered>(world, std::move(sound), membership);
}

}  // namespace weir::simulation
