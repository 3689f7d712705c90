#pragma once

#include <memory>
#include <string>

#include "library/graph.hpp"
#include "operators/custom.hpp"
#include "weir/detail/store.hpp"

namespace weir::library {

/// A program's processor, and the types that it is given.
struct ProcessorSpec {
  /// What messages call it.
  std::string label;
  detail::Processing code;
  detail::Schema key;
  detail::Schema value;
};

/// Its operators take and give rows of the key, if there is one, and the value. Throws UsageError if the
/// state cannot have its type.
std::shared_ptr<const operators::StatefulMaker> make_processor(ProcessorSpec spec);

}  // namespace weir::library
