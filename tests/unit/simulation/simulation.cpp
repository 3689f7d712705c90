#include "simulation/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <list>
#include <set>
#include <stdexcept>
#include <utility>

#include "operators/stateful.hpp"
#include "simulation/clients.hpp"
#include "simulation/worker.hpp"
#include "state/layout.hpp"
#include "transport/commit/end_mark.hpp"

namespace weir::simulation {
namespace {

using runtime::TopicId;
using Role = runtime::Topic::Role;

constexpr std::int64_t first_moment = 1'800'000'000'000;
constexpr int most_steps = 30'000;
constexpr int most_faults = 12;

class NoConsole final : public runtime::Console {
 public:
  void show(std::span<const runtime::ConsoleRow> /*rows*/) override {}
  [[nodiscard]] bool satisfied() const override { return false; }
};

struct Process {
  int worker_count = 1;
  /// The id is kept on the disk, so another disk means another id.
  int id = 0;
  std::shared_ptr<state::MemoryDisk> disk;
  /// Null while it is down.
  std::unique_ptr<state::Storage> storage;
  std::list<Worker> workers;
  std::int64_t starts_at = 0;
};

std::vector<std::int32_t> partition_counts(const runtime::Topology& topology, const Workload& workload,
                                           const runtime::Placement& placement) {
  std::vector<std::int32_t> counts = placement.partitions;
  for (TopicId id = 0; id < counts.size(); ++id) {
    if (!topology.topics[id].is_internal()) counts[id] = workload.topics[id].count;
  }
  return counts;
}

std::vector<commit::Partitions> lanes_of(const runtime::Topology& topology,
                                         const runtime::Placement& placement) {
  std::vector<commit::Partitions> lanes;
  for (const runtime::Stage& stage : placement.stages) {
    for (std::int32_t number = 0; number < placement.partitions[stage.inputs.front()]; ++number) {
      commit::Partitions& lane = lanes.emplace_back();
      for (const TopicId input : stage.inputs) lane.push_back({topology.topics[input].name, number});
    }
  }
  return lanes;
}

bool is_bookkeeping(std::string_view key) {
  return key == operators::watermark_key || key == operators::sequence_key ||
         key.starts_with(operators::origins_key);
}

std::size_t count_stored_keys(const Log& changelog) {
  std::set<std::string> keys;
  for (const Message& change : changelog.committed()) {
    const state::Address address = state::parse_address(change.key.value()).value();
    if (!address.list && is_bookkeeping(address.key)) continue;
    if (change.value) {
      keys.insert(change.key.value());
    } else {
      keys.erase(change.key.value());
    }
  }
  return keys.size();
}

class Simulation {
 public:
  Simulation(const runtime::Pipeline& pipeline, const Workload& workload, const Conditions& conditions)
      : topics_(pipeline.topology().topics),
        wiring_{.topics = std::vector<runtime::TopicWiring>(topics_.size()),
                .placement = pipeline.place(workload.topics),
                .wall_clock = now},
        random_(conditions.seed),
        events_(random_.next(), conditions.has_faults),
        broker_(partition_counts(pipeline.topology(), workload, wiring_.placement), events_),
        group_(lanes_of(pipeline.topology(), wiring_.placement), random_),
        world_{pipeline, wiring_, conditions, run_, random_, events_, broker_, group_} {
    set_clock(first_moment);
    for (const int workers : conditions.processes) processes_.emplace_back().worker_count = workers;
  }

  void run(const Instalment& instalment) {
    write(instalment.messages);
    world_.ending = instalment.ending;
    world_.limits.assign(topics_.size(), {});
    done_.assign(topics_.size(), false);
    events_.allow(most_faults);
    if (instalment.ending != runtime::Ending::close)
      events_.note(instalment.ending ? Event::run_left_open : Event::run_without_end);

    for (const Message& entry : instalment.entries) {
      write(entry, world_.entries);
      for (int left = instalment.ending ? 0 : random_.among({0, 0, 5}); left > 0; --left) step();
    }
    for (int steps = 0; !(instalment.ending ? has_reached_end() : has_read_input()); ++steps) {
      if (steps == most_steps) throw std::runtime_error("the run does not end");
      for (int i = 0; i < 4; ++i) step();
    }
    if (!instalment.ending) {
      for (const std::int64_t until = now() + random_.among({0, 1000, 12'000}); now() < until;) step();
    }
    for (Process& process : processes_) stop(process);
    pass_time(random_.among({0, 1000, 60'000}));
  }

  Result result() {
    Result result{.totals = run_.totals(), .may_have_lost_counts = world_.may_have_lost_counts};
    for (TopicId id = 0; id < topics_.size(); ++id) {
      for (const Log& log : broker_.topic(id)) gather(topics_[id], log, result);
    }
    for (const runtime::Stage& stage : wiring_.placement.stages) {
      if (!stage.fed_back.empty()) events_.note(Event::stage_feeds_itself);
    }
    result.events = events_.counts();
    return result;
  }

 private:
  void write(const std::vector<Message>& messages) {
    for (const Message& message : messages)
      write(message, broker_.topic(world_.id_of(message.topic))[message.partition]);
  }

  /// Some records have a gap after them, as a transactional producer leaves.
  static void write(const Message& message, Log& log) {
    constexpr std::uint64_t foreign_transaction = ~std::uint64_t{0};
    log.append(message);
    if (message.timestamp % 5 != 0) return;
    log.append(message, foreign_transaction);
    log.end_transaction(foreign_transaction, /*commits=*/false);
  }

  void gather(const runtime::Topic& topic, const Log& log, Result& result) {
    if (topic.role == Role::changelog) result.stored_keys += count_stored_keys(log);
    if (topic.role == Role::repartition) events_.note(Event::repartition);
    if (topic.is_input() && log.end() == 0) events_.note(Event::empty_partition);
    if (topic.is_internal() || !topic.is_written()) return;
    for (Message& message : log.committed()) {
      message.topic = topic.name;
      result.output.push_back(std::move(message));
    }
  }

  void pass_time(std::int64_t millis) {
    set_clock(now() + millis);
    broker_.pass_time();
    group_.pass_time();
  }

  void step() {
    pass_time(events_.strikes(Event::long_pause) ? Log::tombstone_millis + 1 : random_.between(1, 100));
    if (events_.strikes(Event::rebalance)) group_.rebalance();
    if (events_.strikes(Event::compaction)) compact();
    Process& process = processes_[random_.below(processes_.size())];
    if (!process.storage) {
      if (now() >= process.starts_at) start(process);
      return;
    }
    if (events_.strikes(Event::departure)) {
      stop(process);
      return;
    }
    try {
      for (Worker& worker : process.workers) {
        if (events_.strikes(Event::expulsion)) worker.expel();
        worker.step();
      }
    } catch (const Crash&) {
      bury(process);
    }
  }

  void compact() {
    for (TopicId id = 0; id < topics_.size(); ++id) {
      if (topics_[id].role != Role::changelog) continue;
      for (Log& log : broker_.topic(id)) log.compact(events_);
    }
  }

  void start(Process& process) {
    if (!process.disk || events_.strikes(Event::wiped_disk)) {
      process.disk = state::make_memory_disk();
      process.id = ++last_id_;
    }
    process.storage = make_storage(world_, process.disk);
    for (int number = 0; number < process.worker_count; ++number)
      process.workers.emplace_back(world_, *process.storage, fmt::format("{}-{}", process.id, number));
  }

  void stop(Process& process) {
    try {
      for (Worker& worker : process.workers) worker.finish();
      put_down(process);
    } catch (const Crash&) {
      bury(process);
    }
  }

  /// Its transactions stay open, and the group is slow to miss it.
  void bury(Process& process) {
    world_.may_have_lost_counts = true;
    for (const Worker& worker : process.workers)
      group_.remove(worker.member(), now() + random_.among({0, 0, 1000}));
    put_down(process);
  }

  void put_down(Process& process) {
    process.workers.clear();
    process.storage.reset();
    process.starts_at = now() + random_.among({0, 0, 500, 3000});
  }

  /// Whether the group is at these offsets of the topic, and has marked them if the run has an end.
  bool has_committed(TopicId topic, const std::vector<std::int64_t>& ends) {
    const std::optional<commit::Offsets> offsets =
        broker_.committed(commit::partitions_of(topics_[topic].name, static_cast<int>(ends.size())));
    return offsets && offsets->size() == ends.size() && std::ranges::all_of(*offsets, [&](const auto& entry) {
             return entry.second.offset >= ends[entry.first.number] && has_had_entries(topic, entry.second) &&
                    (!world_.ending || commit::has_end_mark(entry.second, *world_.ending));
           });
  }

  [[nodiscard]] bool has_had_entries(TopicId topic, const commit::Position& position) const {
    const std::optional<commit::RedriveExtent> extent = redrive_extent(world_);
    return !extent || topics_[topic].is_internal() ||
           !commit::RedriveMark::of_stamp(position.stamp).value().is_behind(*extent);
  }

  std::vector<std::int64_t> ends_of(TopicId topic) {
    std::vector<std::int64_t> ends;
    ends.reserve(broker_.topic(topic).size());
    for (const Log& log : broker_.topic(topic)) ends.push_back(log.end());
    return ends;
  }

  bool has_read_input() {
    for (TopicId id = 0; id < topics_.size(); ++id) {
      if (topics_[id].is_input() && !has_committed(id, ends_of(id))) return false;
    }
    return true;
  }

  /// As on Kafka, a topic's end is fixed once all upstream of it is done.
  bool has_reached_end() {
    for (TopicId id = 0; id < topics_.size(); ++id) {
      if (done_[id] || !std::ranges::all_of(topics_[id].upstream, [&](TopicId up) { return done_[up]; }))
        continue;
      const std::optional<runtime::StageId> stage = wiring_.placement.stage_of[id];
      if (stage && world_.limits[id].empty()) world_.limits[id] = ends_of(id);
      done_[id] = !stage || std::ranges::all_of(wiring_.placement.stages[*stage].inputs, [&](TopicId input) {
        return input > id || (!world_.limits[input].empty() && has_committed(input, world_.limits[input]));
      });
    }
    return !std::ranges::contains(done_, false);
  }

  const std::vector<runtime::Topic>& topics_;
  runtime::Wiring wiring_;
  NoConsole console_;
  runtime::Run run_{{}, console_};
  Random random_;
  Events events_;
  Broker broker_;
  Group group_;
  World world_;
  std::deque<Process> processes_;
  int last_id_ = 0;
  std::vector<bool> done_;  // by TopicId
};

}  // namespace

Result simulate(const runtime::Pipeline& pipeline, const Workload& workload, const Conditions& conditions) {
  Simulation simulation(pipeline, workload, conditions);
  for (const Instalment& instalment : workload.instalments) simulation.run(instalment);
  return simulation.result();
}

std::vector<Message> run_in_memory(const runtime::Pipeline& pipeline, const Workload& workload,
                                   bool keeps_partitions) {
  std::vector<Message> input;
  for (const Instalment& instalment : workload.instalments)
    input.insert(input.end(), instalment.messages.begin(), instalment.messages.end());
  if (!keeps_partitions) {
    for (Message& message : input) message.partition = 0;
  }
  NoConsole console;
  runtime::Run run({}, console);
  memory::MemoryTransport transport(std::move(input), {.ending = runtime::Ending::close, .wall_clock = now});
  transport.run(pipeline, run);
  return transport.output();
}

}  // namespace weir::simulation
