#include "transport/kafka/group_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "transport/kafka/changes.hpp"
#include "transport/kafka/identity.hpp"
#include "transport/kafka/log_reader.hpp"

namespace weir::kafka {
namespace {

using runtime::StatefulQuery;
using runtime::Topic;
using runtime::TopicId;

std::vector<std::string> internal_names(const QueryRecord& record) {
  std::vector<std::string> names;
  for (const auto& [name, partitions] : record.internal_topics()) names.push_back(name);
  return names;
}

/// In any of the query's sources, or if those are all files, anywhere.
bool has_offsets(const QueryRecord& record, const Offsets& offsets) {
  return std::ranges::any_of(offsets, [&](const auto& entry) {
    return record.sources.empty() || record.sources.contains(entry.first.topic);
  });
}

}  // namespace

UsageError group_is_finished(const Options& options, std::string_view what) {
  return UsageError(fmt::format("group {} is finished, as a run with --close has let its time run out{}{}",
                                quote(options.group), what.empty() ? "" : ", but ", what),
                    fmt::format("use another --group, or start afresh with `{}`", reset_command(options)));
}

void GroupRecord::admit(const PartitionCounts& existing) {
  const bool is_needed = options_.close || !topology_.stateful_queries.empty();
  if (is_needed) check_name();
  is_kept_ = (!topology_.find_topic(topic()) && log_.look_up(is_needed)) || is_needed;
  if (!is_kept_) return;
  offsets_ = connection_.group_offsets();
  manifest_ = log_.read();
  check_state();

  for (const StatefulQuery& query : topology_.stateful_queries) {
    const QueryRecord* stored = manifest_.find(query.name);
    if (stored == nullptr && is_finished())
      throw group_is_finished(options_, fmt::format("query {} is new", printable(query.name)));
    if (stored == nullptr) continue;
    check_signature(options_, query.name, *stored, query.signature);
    check_sources(options_, query.name, *stored, existing);
  }
}

void GroupRecord::check_name() const {
  if (is_valid_topic_name(topic()) && !topology_.find_topic(topic())) return;
  throw UsageError(
      fmt::format("weir would keep track of the group's queries in topic {}, but {}", quote(topic()),
                  is_valid_topic_name(topic()) ? "the script uses it" : "that is not a valid name"),
      "choose another --group");
}

void GroupRecord::check_state() const {
  if (options_.close || manifest_.state() == GroupState::open) return;
  if (is_finished()) throw group_is_finished(options_);
  throw UsageError(
      fmt::format("group {} is being closed: a run with --close has begun, and has not ended",
                  quote(options_.group)),
      fmt::format("finish it with --until-end --close, or start afresh with `{}`", reset_command(options_)));
}

QueryRecord GroupRecord::record_of(const StatefulQuery& query, const Layout& layout) const {
  QueryRecord record{.id = random_name(), .signature = query.signature};
  for (const TopicId id : query.internal_topics) {
    const Topic& topic = topology_.topics[id];
    if (!layout.topics[id].is_real()) continue;
    (topic.role == Topic::Role::changelog ? record.changelogs : record.repartitions)[topic.name] =
        layout.wiring.placement.partitions[id];
    for (const std::int32_t count : layout.wiring.placement.senders[id]) record.senders[topic.name] += count;
  }
  for (const TopicId id : query.sources) {
    const PlacedTopic& topic = layout.topics[id];
    if (topic.is_consumed) record.sources[topic.name] = static_cast<int>(topic.partitions.size());
  }
  return record;
}

void GroupRecord::claim(const Layout& layout) {
  if (!is_kept_) return;
  for (const StatefulQuery& query : topology_.stateful_queries)
    wanted_[query.name] = record_of(query, layout);
  const auto check_known = [&] {
    for (const auto& [name, record] : wanted_) {
      if (const QueryRecord* stored = manifest_.find(name)) check_record(options_, name, *stored, record);
    }
  };
  check_known();

  std::vector<ManifestEntry> claims;
  for (const auto& [name, record] : wanted_) {
    if (manifest_.is_established(name)) check_topics(name, record);
    if (manifest_.find(name) != nullptr) continue;
    check_unused(name, record);
    claims.push_back(ManifestEntry::claim(name, record));
  }
  check_offsets();
  log_.create();
  if (!claims.empty()) {
    log_.write(claims);
    manifest_ = log_.read();
    check_state();
    check_known();  // another process may have been first
  }
  for (auto& [name, record] : wanted_) {
    const QueryRecord* stored = manifest_.find(name);
    if (stored == nullptr) throw RunError(fmt::format("query {} was reset as it started", printable(name)));
    record.id = stored->id;
  }
}

/// Topics may be made beforehand, but records in them would be taken for the query's own.
void GroupRecord::check_unused(const std::string& query, const QueryRecord& record) {
  const Admin& admin = connection_.admin;
  for (const auto& [name, count] :
       admin.require("look up the internal topics", admin.partition_counts(internal_names(record)))) {
    const Offsets ends =
        admin.require("read the end offsets", admin.offsets_at(Mark::end, partitions_of(name, count)));
    if (std::ranges::all_of(ends, [](const auto& end) { return end.second.offset == 0; })) continue;
    // Another process may have started the query since the manifest was read.
    if (log_.look_up(/*is_needed=*/true) && log_.read().find(query) != nullptr) return;
    throw RunError(
        fmt::format("query {} needs topic {}, which has records that topic {} does not account for",
                    printable(query), quote(name), quote(topic())),
        "if nothing else uses that topic, delete it; otherwise choose another --group");
  }
}

void GroupRecord::check_topics(const std::string& query, const QueryRecord& record) const {
  const Admin& admin = connection_.admin;
  const std::vector<std::string> names = internal_names(record);
  // A broker may not yet know of a topic that another process has just made.
  for (const Deadline deadline(timing::longest_backoff);; admin.pause()) {
    const PartitionCounts counts =
        admin.require("look up the internal topics", admin.partition_counts(names));
    const auto missing =
        std::ranges::find_if(names, [&](const auto& name) { return !counts.contains(name); });
    if (missing == names.end()) return;
    if (!deadline.passed()) continue;
    throw RunError(fmt::format("the {} {} of query {} is missing: it was deleted, or a reset was interrupted",
                               record.changelogs.contains(*missing) ? "changelog topic" : "repartition topic",
                               quote(*missing), printable(query)),
                   way_out(options_, query));
  }
}

/// Kafka forgets offsets that go unused, but not changelogs. The inputs would be counted twice.
void GroupRecord::check_offsets() const {
  const auto stored = std::ranges::find_if(wanted_, [&](const auto& query) {
    return !has_offsets(query.second, offsets_) && manifest_.is_established(query.first) &&
           has_stored(query.second);
  });
  if (stored == wanted_.end()) return;
  // The first commit of another process may just be taking effect.
  for (const Deadline deadline(timing::longest_backoff); !deadline.passed(); connection_.admin.pause()) {
    if (has_offsets(stored->second, connection_.group_offsets())) return;
  }
  const std::string message = fmt::format(
      "group {} has state for query {} but no offsets, as when they have expired or were deleted, so records "
      "would count twice",
      quote(options_.group), printable(stored->first));
  // Without transactions, that is also what a crash before the first commit leaves.
  if (options_.guarantee == Guarantee::at_least_once) {
    log::warn(message);
    return;
  }
  throw RunError(message, fmt::format("set the offsets with Kafka's tools, or start afresh with `{}`",
                                      reset_command(options_)));
}

bool GroupRecord::has_stored(const QueryRecord& record) const {
  const Admin& admin = connection_.admin;
  LogReader reader(connection_.settings, connection_.diagnostics, connection_.stop);
  bool found = false;
  for (const auto& [name, count] : record.changelogs) {
    const Offsets ends =
        admin.require("read the end offsets", admin.offsets_at(Mark::stable_end, partitions_of(name, count)));
    for (const auto& [partition, end] : ends) {
      admin.require("read topic " + quote(name), reader.read(partition, end.offset, [&](const Record&) {
        found = true;
        return false;
      }));
      if (found) return true;
    }
  }
  return false;
}

void GroupRecord::confirm() {
  if (!is_kept_) return;
  std::vector<ManifestEntry> entries;
  for (const StatefulQuery& query : topology_.stateful_queries) {
    const QueryRecord& record = wanted_.at(query.name);
    const bool is_new = !manifest_.is_established(query.name);
    if (is_new) warn_of_missed_rows(query);
    if (is_new) warn_of_older_members(query);
    if (!is_new && *manifest_.find(query.name) == record) continue;
    entries.push_back(ManifestEntry::query(query.name, record));
    if (is_new) entries.push_back(ManifestEntry::no_claim(query.name));
  }
  if (options_.close && manifest_.state() == GroupState::open)
    entries.push_back(ManifestEntry::group(GroupState::closing));
  log_.write(entries);
  warn_of_leftovers();
}

void GroupRecord::finish() const {
  if (is_finished()) return;
  log_.write({ManifestEntry::group(GroupState::closed)});
  log::info(fmt::format("group {} is finished", quote(options_.group)));
}

void GroupRecord::warn_of_missed_rows(const StatefulQuery& query) const {
  for (const TopicId id : query.sources) {
    const Topic& topic = topology_.topics[id];
    const auto is_past_rows = [&](const auto& at) {
      return at.first.topic == topic.name && at.second.offset > 0;
    };
    if (!topic.is_table || !wanted_.at(query.name).sources.contains(topic.name)) continue;
    if (std::ranges::none_of(offsets_, is_past_rows)) continue;
    log::warn(fmt::format(
        "query {} is new, so it starts at the group's offsets in topic {} and will not see the earlier rows "
        "of that table; to give it them, run it in another --group, or start this one afresh with `{}`",
        printable(query.name), quote(topic.name), reset_command(options_)));
  }
}

void GroupRecord::warn_of_older_members(const StatefulQuery& query) const {
  if (!has_offsets(wanted_.at(query.name), offsets_)) return;
  if (connection_.cluster.members(options_.group).value_or(std::vector<std::string>()).empty()) return;
  log::warn(fmt::format(
      "query {} is new, and group {} is running: the query misses the records that go to processes "
      "with the earlier script, until all have this one",
      printable(query.name), quote(options_.group)));
}

void GroupRecord::warn_of_leftovers() const {
  for (const std::string& name : manifest_.names()) {
    if (wanted_.contains(name)) continue;
    log::warn(fmt::format(
        "the script no longer has state for query {}, but the group keeps it; delete it with `{}`",
        printable(name), reset_command(options_, name)));
  }
}

std::string GroupRecord::id_of(const std::string& changelog) const {
  for (const auto& [name, record] : wanted_) {
    if (record.changelogs.contains(changelog)) return record.id;
  }
  return {};
}

}  // namespace weir::kafka
