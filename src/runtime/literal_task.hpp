#pragma once

#include <memory>

#include "plan/plan.hpp"
#include "runtime/task.hpp"
#include "runtime/wiring.hpp"

namespace weir::runtime {

/// The task that writes the rows of INSERT ... VALUES: see Topic::literal_rows. All must outlive it.
std::unique_ptr<Task> make_literal_task(const plan::Plan& plan, const Topology& topology, StepId first_step,
                                        const Wiring& wiring);

}  // namespace weir::runtime
