#pragma once

#include <cstddef>
#include <optional>

#include "expr/expression.hpp"

namespace weir::expr {

/// The column that the expression reads, if that is all that it does.
std::optional<std::size_t> copied_column(const Expression& expression);

}  // namespace weir::expr
