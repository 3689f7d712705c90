#pragma once

#include <memory>

#include "plan/plan.hpp"
#include "runtime/task.hpp"
#include "runtime/wiring.hpp"

namespace weir::runtime {

/// The task for one partition of `input`. The plan and the topology must outlive it.
std::unique_ptr<Task> make_stage_task(const plan::Plan& plan, const Topology& topology, TopicId input,
                                      const Wiring& wiring);

}  // namespace weir::runtime
