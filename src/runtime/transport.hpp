#pragma once

#include "runtime/pipeline.hpp"
#include "runtime/run.hpp"

namespace weir::runtime {

/// Brings records to a pipeline's tasks and takes their output away.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Blocks until the input ends, a stop is requested or the console is satisfied. Call it once.
  /// Throws UsageError if its options do not fit the pipeline, and RunError if it cannot go on.
  /// At an Output::failure it delivers everything before the bad record and then throws RunError.
  virtual void run(const Pipeline& pipeline, Run& run) = 0;
};

}  // namespace weir::runtime
