#pragma once

#include <memory>

#include "operators/stateful.hpp"

/// The step before the aggregation of a table, which remembers what each row has added to its group.
namespace weir::operators {

std::unique_ptr<Stateful> make_operator(const Regrouping& spec, const Site& site);

}  // namespace weir::operators
