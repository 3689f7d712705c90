#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "transport/commit/site.hpp"
#include "transport/kafka/client.hpp"
#include "transport/kafka/job.hpp"

namespace weir::kafka {

/// The changelog topics, as one worker restores from them outside the group.
class KafkaChangelogs final : public commit::Changelogs {
 public:
  /// `job` must outlive this, and this its readers.
  explicit KafkaChangelogs(const Job& job) : job_(job) {}

  [[nodiscard]] std::optional<Extent> extent(runtime::TopicId changelog, std::int32_t partition) override;
  [[nodiscard]] std::unique_ptr<commit::ChangelogReader> read(runtime::TopicId changelog,
                                                              std::int32_t partition,
                                                              std::int64_t from) override;
  void note(const Restored& restored) override;

  /// Reads a topic that is no changelog in the same way. Null for a while after a failure.
  [[nodiscard]] std::unique_ptr<commit::ChangelogReader> read_other(Partition partition, std::int64_t from);

  /// Closes the client, and so its threads and connections. There is no reader.
  void rest() { client_.reset(); }

 private:
  class Reader;

  [[nodiscard]] std::unique_ptr<commit::ChangelogReader> open(Partition partition, std::int64_t from);
  void tolerate(const Partition& partition, const Failure& failure);

  const Job& job_;
  std::optional<Client> client_;
  /// After a failure. It also keeps a worker with many lanes from waiting out a timeout for each.
  Deadline next_try_{Millis{0}};
};

}  // namespace weir::kafka
