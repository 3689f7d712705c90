#pragma once

#include "runtime/run.hpp"

namespace weir::cli {

/// Makes a closed pipe or a file size limit fail the write, which can then be reported, instead of
/// ending the process.
void ignore_write_signals();

/// For as long as it lives, SIGTERM and SIGINT ask the run to stop. A second SIGINT ends the
/// process at once, which is as safe as any crash.
class StopOnSignal {
 public:
  explicit StopOnSignal(runtime::Run& run);
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;
  StopOnSignal(StopOnSignal&&) = delete;
  StopOnSignal& operator=(StopOnSignal&&) = delete;
  ~StopOnSignal();
};

}  // namespace weir::cli
