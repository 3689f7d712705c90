#include "transport/kafka/redrive_topic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "transport/kafka/bookmark.hpp"
#include "transport/kafka/log_reader.hpp"

namespace weir::kafka {
namespace {

/// Each look that is refused leaves a line in the broker's log.
constexpr Millis after_refusal{60'000};
constexpr Millis longest_examination{15'000};

}  // namespace

RedriveTopic::RedriveTopic(Connection& connection, const runtime::Topology& topology)
    : connection_(connection),
      partition_{redrive::topic_of(connection.options.group), 0},
      is_possible_(is_valid_topic_name(partition_.topic) && !topology.find_topic(partition_.topic)) {}

Attempt<std::optional<RedriveExtent>> RedriveTopic::measure(Mark end) {
  const Cluster& cluster = connection_.cluster;
  const Attempt<PartitionCounts> counts = cluster.partition_counts({partition_.topic});
  if (!counts) return std::unexpected(counts.error());
  if (counts->empty() || counts->begin()->second != 1) {
    content_ = counts->empty() ? Content::none : Content::foreign;
    examined_ = {};
    return std::nullopt;
  }
  const Attempt<std::string> id = cluster.id_of(partition_.topic);
  if (!id) return std::unexpected(id.error());
  const Attempt<Offsets> starts = cluster.offsets_at(Mark::start, {partition_});
  const Attempt<Offsets> ends = starts ? cluster.offsets_at(end, {partition_}) : starts;
  if (!ends) return std::unexpected(ends.error());
  Fingerprint log;
  log.add(*id);
  const RedriveExtent extent{
      .log = log.value(), .start = starts->at(partition_).offset, .end = ends->at(partition_).offset};
  if (extent.log != examined_.log || content_ == Content::unreadable ||
      (content_ == Content::none && extent.end != examined_.end)) {
    const Attempt<Content> content = examine(extent);
    if (!content && !content.error().is_permanent()) return std::unexpected(content.error());
    content_ = content.value_or(Content::unreadable);
    examined_ = extent;
  }
  return content_ == Content::entries ? std::optional(extent) : std::nullopt;
}

Attempt<RedriveTopic::Content> RedriveTopic::examine(const RedriveExtent& extent) const {
  Content content = Content::none;
  if (extent.start >= extent.end) return content;
  // An outage must not hold up the caller, which has other things to watch.
  const Deadline deadline(longest_examination);
  LogReader log(connection_.settings, connection_.diagnostics,
                [&] { return deadline.passed() || connection_.stop(); });
  redrive::EntryReader reader;
  const auto take = [&](const Record& record) {
    content = reader.read(record.key.value_or(""), record.value) ? Content::entries : Content::foreign;
    return false;
  };
  try {
    return log.read(partition_, extent.end, take).transform([&] { return content; });
  } catch (const Stopped&) {
    return failed(RD_KAFKA_RESP_ERR__TIMED_OUT, "its first record has not come");
  }
}

std::string_view RedriveTopic::flaw() const {
  if (content_ == Content::unreadable) return "weir may not read it, or cannot";
  return content_ == Content::foreign ? "it has several partitions, or records that are not weir's" : "";
}

void RedriveTopic::require_usable() const {
  if (flaw().empty()) return;
  throw RunError(fmt::format("topic {} cannot take redriven records: {}", quote(partition_.topic), flaw()));
}

Attempt<void> RedriveTopic::look(Mark end) {
  if (!is_possible_) return {};
  const Attempt<std::optional<RedriveExtent>> extent = measure(end);
  const bool is_refused = !extent && extent.error().is_permanent();
  due_ = Deadline(is_refused || content_ == Content::unreadable ? after_refusal : timing::cluster_check);
  if (!extent && !is_refused) return std::unexpected(extent.error());
  if (!flaw().empty() && !std::exchange(has_warned_, true)) {
    log::warn(fmt::format("topic {} is not used as the group's redrive topic: {}", quote(partition_.topic),
                          flaw()));
  }
  const std::scoped_lock lock(mutex_);
  extent_ = extent.value_or(std::nullopt);
  return {};
}

void RedriveTopic::insist(Mark end) {
  connection_.admin.insist("look up topic " + quote(partition_.topic), [&] { return look(end); });
}

void RedriveTopic::look_if_due() {
  if (due_.passed()) std::ignore = look();  // an outage is reported elsewhere
}

std::optional<RedriveExtent> RedriveTopic::extent() const {
  const std::scoped_lock lock(mutex_);
  return extent_;
}

void RedriveTopic::read(std::int64_t from, redrive::EntryReader& reader, const Take& take) const {
  const RedriveExtent known = extent().value_or(RedriveExtent());
  from = std::max(from, known.start);
  if (from >= known.end) return;
  LogReader log(connection_.settings, connection_.diagnostics, connection_.stop);
  const auto take_record = [&](const Record& record) {
    const std::optional<runtime::Redelivery> entry = reader.read(record.key.value_or(""), record.value);
    return !entry || take(record.offset, *entry);
  };
  connection_.admin.require("read topic " + quote(partition_.topic),
                            log.read(partition_, known.end, take_record, from));
}

}  // namespace weir::kafka
