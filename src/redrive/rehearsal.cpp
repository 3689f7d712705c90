#include "redrive/rehearsal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>
#include <utility>
#include <variant>

#include "plan/plan.hpp"

namespace weir::redrive {
namespace {

using runtime::Step;

/// A join with a GLOBAL table has no node.
bool joins(const plan::Query& query) {
  const auto looks_up = [](const plan::Path& path) {
    return std::ranges::any_of(path.operations, [](const auto& operation) {
      return std::holds_alternative<plan::GlobalLookup>(*operation);
    });
  };
  return std::ranges::any_of(
             query.reads,
             [&](const plan::Query::Read& read) { return std::ranges::any_of(read.paths, looks_up); }) ||
         std::ranges::any_of(query.nodes, [&](const plan::Query::PlacedNode& placed) {
           return placed.node->inputs.size() > 1 || looks_up(placed.out);
         });
}

bool has_state(const plan::Query& query) { return !query.nodes.empty() || joins(query); }

/// For each step, whether it belongs to such a query.
std::vector<bool> steps_of(const runtime::Pipeline& pipeline, bool (*is_such)(const plan::Query&)) {
  std::set<std::string_view> queries;
  for (const plan::Query& query : pipeline.plan().queries) {
    if (is_such(query)) queries.insert(query.name);
  }
  std::vector<bool> found;
  found.reserve(pipeline.topology().steps.size());
  for (const Step& step : pipeline.topology().steps) {
    found.push_back(step.kind != Step::Kind::source && step.kind != Step::Kind::dispatch &&
                    step.kind != Step::Kind::timed && queries.contains(step.name));
  }
  return found;
}

}  // namespace

std::string_view name_of(Forecast::Kind kind) {
  constexpr auto names = std::to_array<std::string_view>({"pass", "filtered", "unsure", "fail"});
  return names[static_cast<std::size_t>(kind)];
}

Rehearsal::Rehearsal(const runtime::Pipeline& pipeline)
    : topology_(pipeline.topology()),
      has_state_(steps_of(pipeline, has_state)),
      joins_(steps_of(pipeline, joins)),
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
  const runtime::TopicId topic = topology_.find_topic(letter.record.topic).value();
  findings_ = {.topic = topic};
  std::ignore = tasks_.redeliver(topic, letter.next_attempt(), output_);  // no bad record stops it
  study(output_);

  if (findings_.failure) return {.kind = fails, .why = *findings_.failure};
  if (findings_.doubtful_failure)
    return {.kind = unsure,
            .why = "without the rows that it is joined to, it fails: " + *findings_.doubtful_failure};
  if (findings_.stateful) {
    return {.kind = unsure,
            .why = fmt::format("it reaches {}, whose state, tables and time the dry run lacks",
                               *findings_.stateful)};
  }
  if (!findings_.has_result) return {.kind = filtered};
  if (letter.stage == FaultStage::produce)
    return {.kind = unsure, .why = "the dry run does not know what the sink's topic accepts"};
  return {};
}

void Rehearsal::study(runtime::Output& output) {
  for (runtime::StepId id = 0; id < output.tally.steps.size(); ++id) {
    const runtime::StepCounts& counts = output.tally.steps[id];
    findings_.has_result = findings_.has_result || counts.written > 0;
    if (has_state_[id] && counts.in > 0 && !findings_.stateful) findings_.stateful = topology_.steps[id].name;
    findings_.has_joined = findings_.has_joined || (joins_[id] && counts.in > 0);
  }
  for (const runtime::LetterNote& note : output.letters) {
    const Step& step = topology_.steps[note.step];
    // Here, time is only what the other letters have made it.
    if (note.stage == FaultStage::late || step.kind == Step::Kind::timed) continue;
    // A later step may have been given a join's result.
    const bool is_doubtful = step.input == findings_.topic
                                 ? joins_[note.step] && note.stage != FaultStage::decode
                                 : findings_.has_joined;
    std::optional<std::string>& failure = is_doubtful ? findings_.doubtful_failure : findings_.failure;
    if (!failure) failure = fmt::format("{} in {}: {}", name_of(note.stage), step.name, note.error);
  }
  output.clear();
}

}  // namespace weir::redrive
