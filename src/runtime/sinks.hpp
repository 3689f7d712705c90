#pragma once

#include <memory>

#include "operators/operator.hpp"
#include "plan/plan.hpp"
#include "runtime/output.hpp"
#include "runtime/wiring.hpp"

namespace weir::runtime {

/// What all the sinks of a task share. It must outlive them.
struct Outlet {
  const plan::Plan& plan;
  const Topology& topology;
  const Wiring& wiring;
  /// Where to put the results of the record in hand.
  Output* output = nullptr;
  /// The step that has it.
  StepId step = 0;
};

/// Adds to what the record in hand has been made into, which has a limit: a split or a join can repeat a
/// large column in every row.
[[nodiscard]] Verdict count_bytes(std::size_t bytes, operators::Context& context);

/// The last operator of a query: it encodes rows for the topic of a stream.
std::unique_ptr<operators::Operator> make_topic_sink(const plan::ToStream& sink, Outlet& outlet);

/// The last operator of a bare SELECT.
std::unique_ptr<operators::Operator> make_console_sink(const plan::ToConsole& console, StepId step,
                                                       Outlet& outlet);

/// Counts each row as one that has come through, and writes nothing.
std::unique_ptr<operators::Operator> make_dead_end();

}  // namespace weir::runtime
