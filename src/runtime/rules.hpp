#pragma once

#include "base/fault.hpp"
#include "plan/plan.hpp"
#include "types/row.hpp"

/// What a stream demands of its rows, whether they are read from its topic or inserted into it.
namespace weir::runtime {

/// NOT NULL and CHECK.
[[nodiscard]] Verdict enforce_rules(const plan::Stream& stream, const Row& row, Arena& arena);

/// Sets a row's timestamp from a stream's TIMESTAMP column.
[[nodiscard]] Verdict stamp(const expr::Labelled& event_time, Arena& arena, Row& row);

}  // namespace weir::runtime
