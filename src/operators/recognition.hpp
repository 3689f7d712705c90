#pragma once

#include <memory>

#include "operators/stateful.hpp"

namespace weir::operators {

std::unique_ptr<Stateful> make_operator(const Recognition& spec, const Site& site);

}  // namespace weir::operators
