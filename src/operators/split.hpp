#pragma once

#include <memory>
#include <span>

#include "operators/operator.hpp"

namespace weir::operators {

/// Makes a row for each position in the longest of `arrays`, which must outlive the operator: the
/// row's first `width` columns, then the element of each array there, or NULL if it has run out.
/// A row with a null value makes none.
std::unique_ptr<Operator> make_split(std::size_t width, std::span<const expr::Labelled> arrays,
                                     Operator& next);

}  // namespace weir::operators
