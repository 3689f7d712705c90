#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "runtime/redelivery.hpp"
#include "transport/commit/redrive_mark.hpp"
#include "transport/commit/site.hpp"

namespace weir::commit {

/// The group's redrive topic, as one worker reads it. No call waits.
class RedriveLog {
 public:
  virtual ~RedriveLog() = default;

  /// As it was last seen, which is no earlier than the start of the run. Empty if there is no such topic.
  /// In a run that has an end, it does not change.
  [[nodiscard]] virtual std::optional<RedriveExtent> extent() const = 0;
  /// There is one reader at a time. Null if there can be none just now.
  [[nodiscard]] virtual std::unique_ptr<ChangelogReader> read(std::int64_t from) = 0;
  /// Empty if the record is no entry. The result lasts until the next call, and no longer than the record.
  /// The form of a row lasts as long as this.
  [[nodiscard]] virtual std::optional<runtime::Redelivery> open(const ChangelogReader::Entry& record) = 0;
};

}  // namespace weir::commit
