#pragma once

#include <memory>
#include <optional>

#include "functions/aggregate.hpp"
#include "library/graph.hpp"

namespace weir::library {

struct AccumulatorUse {
  /// Of its one argument, if it has one, to say which part of that was null.
  std::optional<detail::Schema> argument;
  /// The engine's arguments are the members of that one.
  bool is_flat = false;
  /// Each state begins with a mark of its type, since the query's signature does not have that.
  bool marks_state = false;
};

/// An aggregate function whose result is its state. Throws UsageError if that has no type.
std::shared_ptr<const functions::Aggregate> make_aggregate(detail::Accumulator accumulator,
                                                           AccumulatorUse use);

}  // namespace weir::library
