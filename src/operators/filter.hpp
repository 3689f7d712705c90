#pragma once

#include <memory>

#include "operators/operator.hpp"

namespace weir::operators {

/// Passes on the rows for which `condition` is true. As in ksqlDB, a null value never passes.
/// The condition must outlive the operator.
std::unique_ptr<Operator> make_filter(const expr::Labelled& condition, Operator& next);

/// For a table: any other row becomes the deletion of its key, and deletions pass.
std::unique_ptr<Operator> make_table_filter(const expr::Labelled& condition, Operator& next);

}  // namespace weir::operators
