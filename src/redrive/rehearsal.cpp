#include "redrive/rehearsal.hpp"

#include <fmt/format.h>

#include <array>
#include <set>
#include <tuple>
#include <utility>

namespace weir::redrive {
namespace {

using runtime::Step;

std::vector<bool> steps_with_state(const runtime::Topology& topology) {
  std::set<std::string_view> queries;
  for (const Step& step : topology.steps) {
    if (step.kind == Step::Kind::timed) queries.insert(step.name);
  }
  std::vector<bool> has_state;
  has_state.reserve(topology.steps.size());
  for (const Step& step : topology.steps) {
    has_state.push_back((step.kind == Step::Kind::query || step.kind == Step::Kind::console) &&
                        queries.contains(step.name));
  }
  return has_state;
}

}  // namespace

std::string_view name_of(Forecast::Kind kind) {
  constexpr auto names = std::to_array<std::string_view>({"pass", "filtered", "unsure", "fail"});
  return names[static_cast<std::size_t>(kind)];
}

Rehearsal::Rehearsal(const runtime::Pipeline& pipeline)
    : topology_(pipeline.topology()),
      has_state_(steps_with_state(topology_)),
      state_(pipeline, std::nullopt),
      wiring_{.topics = std::vector<runtime::TopicWiring>(topology_.topics.size()),
              .placement = runtime::LocalPartitions(pipeline).place(),
              .global_tables = state_.global_tables()},
      tasks_(pipeline, wiring_, state_.storage(), [this](runtime::Output& output) {
        study(output);
        return true;
      }) {}

Forecast Rehearsal::play(const Letter& letter) {
  using enum Forecast::Kind;
  findings_ = {};
  const runtime::TopicId topic = topology_.find_topic(letter.record.topic).value();
  std::ignore = tasks_.redeliver(topic, letter.next_attempt(), output_);  // no bad record stops it
  study(output_);

  if (findings_.failure) return {.kind = fails, .why = *findings_.failure};
  if (findings_.stateful) {
    return {.kind = unsure,
            .why = fmt::format("it reaches {}, whose state and time the dry run lacks", *findings_.stateful)};
  }
  if (!findings_.has_result) return {.kind = filtered};
  if (letter.stage == FaultStage::produce)
    return {.kind = unsure, .why = "the dry run does not know what the sink's topic accepts"};
  return {};
}

void Rehearsal::study(runtime::Output& output) {
  for (const runtime::LetterNote& note : output.letters) {
    const Step& step = topology_.steps[note.step];
    // Here, time is only what the other letters have made it.
    if (findings_.failure || note.stage == FaultStage::late || step.kind == Step::Kind::timed) continue;
    findings_.failure = fmt::format("{} in {}: {}", name_of(note.stage), step.name, note.error);
  }
  for (runtime::StepId id = 0; id < output.tally.steps.size(); ++id) {
    const runtime::StepCounts& counts = output.tally.steps[id];
    findings_.has_result = findings_.has_result || counts.written > 0;
    if (has_state_[id] && counts.in > 0 && !findings_.stateful) findings_.stateful = topology_.steps[id].name;
  }
  output.clear();
}

}  // namespace weir::redrive
