#include "transport/kafka/redrive_topic.hpp"

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "transport/kafka/bookmark.hpp"
#include "transport/kafka/log_reader.hpp"

namespace weir::kafka {
namespace {

/// Each look that is refused leaves a line in the broker's log.
constexpr Millis after_refusal{60'000};

}  // namespace

RedriveTopic::RedriveTopic(Connection& connection, const runtime::Topology& topology)
    : connection_(connection),
      partition_{redrive::topic_of(connection.options.group), 0},
      is_possible_(is_valid_topic_name(partition_.topic) && !topology.find_topic(partition_.topic)) {}

Attempt<std::optional<RedriveExtent>> RedriveTopic::measure(Mark end) const {
  const Cluster& cluster = connection_.cluster;
  const Attempt<PartitionCounts> counts = cluster.partition_counts({partition_.topic});
  if (!counts) return std::unexpected(counts.error());
  if (counts->empty()) return std::nullopt;
  const Attempt<std::string> id = cluster.id_of(partition_.topic);
  if (!id) return std::unexpected(id.error());
  const Attempt<Offsets> starts = cluster.offsets_at(Mark::start, {partition_});
  const Attempt<Offsets> ends = starts ? cluster.offsets_at(end, {partition_}) : starts;
  if (!ends) return std::unexpected(ends.error());
  Fingerprint log;
  log.add(*id);
  return RedriveExtent{
      .log = log.value(), .start = starts->at(partition_).offset, .end = ends->at(partition_).offset};
}

Attempt<void> RedriveTopic::look(Mark end) {
  if (!is_possible_) return {};
  const Attempt<std::optional<RedriveExtent>> extent = measure(end);
  const bool is_refused = !extent && extent.error().is_permanent();
  due_ = Deadline(is_refused ? after_refusal : timing::cluster_check);
  if (!extent && !is_refused) return std::unexpected(extent.error());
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

bool RedriveTopic::is_ours() {
  insist();
  const std::optional<RedriveExtent> known = extent();
  if (!known) return false;
  const std::string action = "read topic " + quote(partition_.topic);
  const Admin& admin = connection_.admin;
  if (admin.require(action, admin.partition_counts({partition_.topic}))[partition_.topic] != 1) return false;
  if (known->start >= known->end) return true;
  bool begins_with_entry = true;
  redrive::EntryReader reader;
  LogReader log(connection_.settings, connection_.diagnostics, connection_.stop);
  admin.require(action, log.read(partition_, known->end, [&](const Record& record) {
    begins_with_entry = reader.read(record.key.value_or(""), record.value).has_value();
    return false;
  }));
  return begins_with_entry;
}

}  // namespace weir::kafka
