#include "transport/kafka/redrive_feed.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "transport/kafka/redrive_topic.hpp"

namespace weir::kafka {

std::optional<commit::RedriveExtent> RedriveFeed::extent() const { return job_.redrive.extent(); }

std::unique_ptr<commit::ChangelogReader> RedriveFeed::read(std::int64_t from) {
  return changelogs_.read_other(job_.redrive.partition(), from);
}

std::optional<runtime::Redelivery> RedriveFeed::open(const commit::ChangelogReader::Entry& record) {
  std::optional<runtime::Redelivery> entry = entries_.read(record.key, record.value);
  if (!entry) {
    job_.diagnostics.warn(
        "redrive", fmt::format("weir did not write the record at offset {} of topic {}, and passes it by",
                               record.offset, quote(job_.redrive.partition().topic)));
  }
  return entry;
}

}  // namespace weir::kafka
