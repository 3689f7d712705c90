#pragma once

#include <memory>

#include "operators/stateful.hpp"

/// Operators that pass a table's rows on unchanged.
namespace weir::operators {

std::unique_ptr<Stateful> make_operator(const Presence& spec, const Site& site);
std::unique_ptr<Stateful> make_operator(const Expiry& spec, const Site& site);
std::unique_ptr<Stateful> make_operator(const FinalRows& spec, const Site& site);

}  // namespace weir::operators
