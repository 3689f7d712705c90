#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/fault.hpp"
#include "base/record.hpp"
#include "runtime/topology.hpp"

namespace weir::runtime {
struct Redelivery;
}

namespace weir::kafka {

/// A record that comes from no topic.
struct InputRow {
  Record record;
  /// Set if it could not be read.
  const Fault* fault = nullptr;
  /// Set if it was redriven.
  const runtime::Redelivery* again = nullptr;
};

struct RowBatch {
  std::vector<InputRow> rows;
  /// What the rows borrow from, besides the file.
  std::shared_ptr<const void> memory;
};

/// A file whose rows take the place of a topic's records.
class RowFile {
 public:
  struct Facts {
    runtime::TopicId topic = 0;
    /// For messages.
    std::string name;
    /// What it is known by from one run to the next. A pipe has none, as it cannot be read again.
    std::optional<std::string> lasting_name;
    std::uint64_t bytes = 0;
  };

  virtual ~RowFile() = default;

  [[nodiscard]] virtual const Facts& facts() const = 0;
  /// Waits for the next rows, which may be none, and adds their bytes to `progress`, which is always the
  /// same. Empty at the end. Throws RunError.
  [[nodiscard]] virtual std::optional<RowBatch> read(std::atomic<std::uint64_t>& progress) = 0;
  /// Makes the file end early: a pipe, after the rows that were taken from it. Safe from any thread.
  virtual void cut_short() = 0;
};

using RowFiles = std::vector<std::unique_ptr<RowFile>>;

}  // namespace weir::kafka
