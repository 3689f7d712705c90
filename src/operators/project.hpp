#pragma once

#include <memory>
#include <span>

#include "operators/operator.hpp"

namespace weir::operators {

/// Replaces each row's columns with the values of `columns`, which must outlive the operator.
/// A row with a null value stays one, and only its first `key_count` columns are computed.
/// Without a `key_count` it is an ordinary row, whose value columns read as NULL.
std::unique_ptr<Operator> make_project(std::span<const expr::Labelled> columns,
                                       std::optional<std::size_t> key_count, std::unique_ptr<Operator> next);

}  // namespace weir::operators
