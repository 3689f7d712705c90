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
};

/// The last operator of a query: it encodes rows for the topic of a stream.
std::unique_ptr<operators::Operator> make_topic_sink(const plan::ToStream& sink, Outlet& outlet);

/// The last operator of a bare SELECT.
std::unique_ptr<operators::Operator> make_console_sink(const formats::Layout& layout, StepId step,
                                                       Outlet& outlet);

}  // namespace weir::runtime
