#pragma once

#include <memory>

#include "operators/stateful.hpp"

/// GROUP BY: over all time, in windows of one size, or in sessions.
namespace weir::operators {

std::unique_ptr<Stateful> make_operator(const Aggregation& spec, const Site& site);

}  // namespace weir::operators
