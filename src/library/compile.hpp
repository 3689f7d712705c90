#pragma once

#include "base/error.hpp"
#include "library/graph.hpp"
#include "runtime/pipeline.hpp"

namespace weir::library {

/// A mistake in an application's SQL. Its message has several lines, which show the place and are printable.
class PlacedError : public UsageError {
 public:
  using UsageError::UsageError;
};

/// The group defaults to the application's name. Throws UsageError.
runtime::Pipeline compile(const detail::Graph& graph, runtime::CompileOptions options);

/// On standard error, as `weir run` does.
void show_warnings(const detail::Graph& graph, const runtime::Pipeline& pipeline);

}  // namespace weir::library
