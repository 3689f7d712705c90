#pragma once

#include "base/fault.hpp"
#include "base/record.hpp"
#include "runtime/output.hpp"

namespace weir::runtime {

/// One stage of a script for one partition: it decodes and validates records, runs the queries that
/// read them and encodes the results. One thread drives it at a time.
///
/// Both calls append to `out`. They return false only under Wiring::fail_on_error, at a bad record:
/// that record then leaves nothing in `out` but `failure`, and must not be committed.
class Task {
 public:
  virtual ~Task() = default;

  [[nodiscard]] virtual bool process(const Record& record, Output& out) = 0;

  /// Dead-letters a record that the transport itself could not read.
  [[nodiscard]] virtual bool reject(const Record& record, const Fault& fault, Output& out) = 0;
};

}  // namespace weir::runtime
