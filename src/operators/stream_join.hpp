#pragma once

#include <memory>

#include "operators/stateful.hpp"

/// The join of two streams.
namespace weir::operators {

std::unique_ptr<Stateful> make_operator(const StreamJoin& spec, const Site& site);

}  // namespace weir::operators
