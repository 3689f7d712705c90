#pragma once

#include <memory>
#include <optional>
#include <span>

#include "operators/operator.hpp"

namespace weir::operators {

/// All of it must outlive the operator.
struct Projection {
  std::span<const expr::Labelled> columns;
  /// If set, a row with a null value stays one, and only these columns are computed for it.
  /// If not, it becomes an ordinary row, whose value columns read as NULL.
  std::optional<std::span<const std::size_t>> kept_by_null_value;
  /// The row has a key even if the record had none.
  bool rekeys = false;
};

/// Replaces each row's columns.
std::unique_ptr<Operator> make_project(const Projection& projection, Operator& next);

}  // namespace weir::operators
