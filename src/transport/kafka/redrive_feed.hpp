#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "redrive/entry.hpp"
#include "transport/commit/redrive_log.hpp"
#include "transport/kafka/changelogs.hpp"
#include "transport/kafka/job.hpp"

namespace weir::kafka {

/// The redrive topic for one worker's crew. It is read by the client that restores state.
class RedriveFeed final : public commit::RedriveLog {
 public:
  /// Both must outlive this.
  RedriveFeed(const Job& job, KafkaChangelogs& changelogs) : job_(job), changelogs_(changelogs) {}

  [[nodiscard]] std::optional<commit::RedriveExtent> extent() const override;
  [[nodiscard]] std::unique_ptr<commit::ChangelogReader> read(std::int64_t from) override;
  [[nodiscard]] std::optional<runtime::Redelivery> open(
      const commit::ChangelogReader::Entry& record) override;

 private:
  const Job& job_;
  KafkaChangelogs& changelogs_;
  redrive::EntryReader entries_;
};

}  // namespace weir::kafka
