#pragma once

#include <memory>

#include "operators/stateful.hpp"

/// Joins on a table's key.
namespace weir::operators {

std::unique_ptr<Stateful> make_operator(const Lookup& spec, const Site& site);
std::unique_ptr<Stateful> make_operator(const TableJoin& spec, const Site& site);

}  // namespace weir::operators
