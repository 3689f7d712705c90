#include "runtime/stage_task.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/intake.hpp"
#include "runtime/partitioner_watch.hpp"
#include "runtime/vitals.hpp"

namespace weir::runtime {
namespace {

class StageTask final : public Task {
 public:
  StageTask(const Blueprint& blueprint, const Stage& stage, std::int32_t partition, const Wiring& wiring,
            std::span<state::Shard* const> shards)
      : stage_(stage),
        parts_(blueprint, partition, wiring),
        partitioners_(blueprint.topology, stage, partition,
                      wiring.placement.partitions[stage.inputs.front()]) {
    for (std::size_t i = 0; i < stage.changelogs.size(); ++i) parts_.shards[stage.changelogs[i]] = shards[i];
    for (const TopicId topic : stage.inputs) inputs_.push_back(make_input(topic));
    for (const auto& [changelog, shard] : parts_.shards) shard->note_changes_in(&parts_.accounts.undo());
  }
  StageTask(const StageTask&) = delete;
  StageTask& operator=(const StageTask&) = delete;
  StageTask(StageTask&&) = delete;
  StageTask& operator=(StageTask&&) = delete;
  ~StageTask() override {
    for (const auto& [changelog, shard] : parts_.shards) shard->note_changes_in(nullptr);
  }

  bool process(TopicId topic, const Record& record, Output& out) override {
    partitioners_.look_at(topic, record);
    parts_.accounts.begin(out);
    const Input& input = input_for(topic);
    return input.intake ? input.intake->process(record, out) : input.segment->receive(input.feed, record);
  }

  bool reject(TopicId topic, const Record& record, const Fault& fault, Output& out) override {
    parts_.accounts.begin(out);
    const Input& input = input_for(topic);
    return input.intake ? input.intake->reject(record, fault, out) : input.segment->reject(record, fault);
  }

  bool redeliver(TopicId topic, const Redelivery& again, Output& out) override {
    parts_.accounts.begin(out);
    return input_for(topic).intake->redeliver(again, out);
  }

  [[nodiscard]] bool is_busy() const override { return std::ranges::any_of(timed_, &SegmentRun::is_busy); }

  bool work(Output& out) override {
    parts_.accounts.begin(out);
    const auto busy = std::ranges::find_if(timed_, &SegmentRun::is_busy);
    return busy == timed_.end() || (*busy)->work();
  }

  void tick(std::span<const Reading> readings, Output& out) override {
    const std::int64_t now = parts_.outlet.wiring.wall_clock();
    for (SegmentRun* segment : timed_) {
      Reading least = Reading::ended;
      for (const TopicId topic : segment->inputs()) least = std::min(least, readings[position_of(topic)]);
      segment->tick(least, now, out);
    }
  }

  void finish(TopicId topic, Ending ending) override {
    for (SegmentRun* segment : timed_) segment->finish(topic, ending);
  }

  void write_down() override {
    for (SegmentRun* segment : timed_) segment->write_down();
    parts_.accounts.undo().clear();
  }

  void report(Vitals& vitals) override {
    for (const SegmentRun* segment : timed_) segment->report(vitals);
    for (const auto& [changelog, shard] : parts_.shards) {
      const state::Usage usage = shard->usage();
      vitals.stores.push_back({.changelog = changelog, .entries = usage.entries, .bytes = usage.bytes});
    }
  }

  std::int64_t time_of(TopicId topic, const Record& record) override {
    const Input& input = input_for(topic);
    return input.intake ? input.intake->time_of(record) : input.segment->time_of(input.feed, record);
  }

  [[nodiscard]] std::int64_t frontier(TopicId topic) const override {
    const Input& input = input_for(topic);
    return input.intake ? end_of_time : input.segment->frontier(input.feed);
  }

 private:
  /// An external topic, or a segment's feed.
  struct Input {
    std::unique_ptr<IntakeRun> intake;
    SegmentRun* segment = nullptr;
    std::size_t feed = 0;
  };
  struct Part {
    Segment segment;
    std::unique_ptr<SegmentRun> run;  // null if it is another stage's
  };

  [[nodiscard]] std::size_t position_of(TopicId topic) const {
    return stage_.inputs.size() == 1 ? 0
                                     : std::ranges::lower_bound(stage_.inputs, topic) - stage_.inputs.begin();
  }
  [[nodiscard]] const Input& input_for(TopicId topic) const { return inputs_[position_of(topic)]; }

  Input make_input(TopicId topic) {
    const Numbering& numbering = parts_.blueprint.numbering;
    if (numbering.intakes.contains(topic)) {
      return {.intake = std::make_unique<IntakeRun>(
                  parts_, topic, [&](std::size_t query, Entry entry) -> SegmentRun& {
                    return *find_part(query, [&](const Segment& segment) {
                              return std::ranges::contains(segment.entries, entry);
                            }).run;
                  })};
    }
    const Part& part = find_part(numbering.owners.at(topic), [&](const Segment& segment) {
      return std::ranges::contains(segment.inputs(numbering), topic);
    });
    const std::span<const TopicId> fed = std::span(part.run->inputs()).subspan(part.segment.entries.size());
    return {.segment = part.run.get(),
            .feed = static_cast<std::size_t>(std::ranges::find(fed, topic) - fed.begin())};
  }

  /// The query's segment that is wanted, running.
  template <class IsWanted>
  Part& find_part(std::size_t query, IsWanted is_wanted) {
    std::vector<Part>& parts = queries_[query];
    if (parts.empty()) {
      for (Segment& segment : segments_of(parts_.blueprint, query, parts_.outlet.wiring.placement.partitions))
        parts.push_back({.segment = std::move(segment)});
    }
    Part& part = *std::ranges::find_if(parts, is_wanted, &Part::segment);
    if (part.run) return part;
    part.run = std::make_unique<SegmentRun>(parts_, part.segment);
    if (part.run->keeps_time()) timed_.push_back(part.run.get());
    return part;
  }

  const Stage& stage_;
  TaskParts parts_;
  PartitionerWatch partitioners_;
  std::map<std::size_t, std::vector<Part>> queries_;
  std::vector<SegmentRun*> timed_;
  std::vector<Input> inputs_;  // as the stage's
};

}  // namespace

std::unique_ptr<Task> make_stage_task(const Blueprint& blueprint, StageId stage, std::int32_t partition,
                                      const Wiring& wiring, std::span<state::Shard* const> shards) {
  return std::make_unique<StageTask>(blueprint, wiring.placement.stages[stage], partition, wiring, shards);
}

}  // namespace weir::runtime
