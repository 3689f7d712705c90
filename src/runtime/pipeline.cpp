#include "runtime/pipeline.hpp"

#include "plan/binder.hpp"
#include "plan/describe.hpp"
#include "runtime/intake.hpp"
#include "runtime/literal_task.hpp"
#include "runtime/placer.hpp"
#include "runtime/stage_task.hpp"
#include "runtime/topology_builder.hpp"

namespace weir::runtime {

Pipeline::Pipeline(std::shared_ptr<const plan::Plan> plan, std::string text)
    : plan_(std::move(plan)), text_(std::make_shared<const std::string>(std::move(text))) {
  auto numbering = std::make_shared<Numbering>();
  topology_ = topology_of(*plan_, *numbering);
  numbering_ = std::move(numbering);
}

Pipeline Pipeline::compile(const Script& script, const CompileOptions& options) {
  const plan::Surroundings surroundings{.group = options.group,
                                        .variables = options.variables,
                                        .settings = options.settings,
                                        .prelude = options.prelude,
                                        .registry = options.registry,
                                        .shows_final_rows = options.shows_final_rows,
                                        .extension = options.extension};
  return Pipeline(std::make_shared<const plan::Plan>(plan::bind(script, surroundings)), script.text);
}

std::span<const Warning> Pipeline::warnings() const { return plan_->warnings; }
std::span<const std::filesystem::path> Pipeline::files() const { return plan_->files; }
std::string Pipeline::describe() const { return plan::describe(*plan_); }

Placement Pipeline::place(std::span<const Partitioning> topics) const {
  return place_stages({.plan = *plan_, .topology = topology_, .numbering = *numbering_}, topics);
}

std::unique_ptr<Task> Pipeline::make_task(StageId stage, std::int32_t partition, const Wiring& wiring,
                                          std::span<state::Shard* const> shards) const {
  const TopicId first = wiring.placement.stages[stage].inputs.front();
  if (topology_.topics[first].is_literal())
    return make_literal_task(*plan_, topology_, numbering_->intakes.at(first).first_step, wiring);
  return make_stage_task({.plan = *plan_, .topology = topology_, .numbering = *numbering_}, stage, partition,
                         wiring, shards);
}

std::unique_ptr<EventClock> Pipeline::make_clock(TopicId input) const {
  return make_event_clock(*plan_, plan_->intakes[numbering_->intakes.at(input).position], wall_clock_millis);
}

}  // namespace weir::runtime
