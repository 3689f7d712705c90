#pragma once

#include <memory>

#include "operators/stateful.hpp"

/// The join of two tables on a foreign key.
namespace weir::operators {

std::unique_ptr<Stateful> make_operator(const ForeignKeySend& spec, const Site& site);
std::unique_ptr<Stateful> make_operator(const ForeignKeyMatch& spec, const Site& site);
std::unique_ptr<Stateful> make_operator(const ForeignKeyResolve& spec, const Site& site);

}  // namespace weir::operators
