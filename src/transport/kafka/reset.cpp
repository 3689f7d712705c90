#include "transport/kafka/reset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <vector>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "state/storage.hpp"
#include "transport/kafka/bookmark.hpp"
#include "transport/kafka/changes.hpp"
#include "transport/kafka/identity.hpp"
#include "transport/kafka/manifest_log.hpp"
#include "transport/kafka/redrive_topic.hpp"

namespace weir::kafka {
namespace {

namespace fs = std::filesystem;

/// The name that is `word`, or else the only one that is so in another letter case.
std::optional<std::string> match(const std::string& word, const std::vector<std::string>& names) {
  if (std::ranges::contains(names, word)) return word;
  const auto is_like = [&](const std::string& name) { return equals_ignoring_case(name, word); };
  if (std::ranges::count_if(names, is_like) != 1) return std::nullopt;
  return *std::ranges::find_if(names, is_like);
}

/// Changelogs go first and the manifest last. A run refuses a query whose topics are missing, so nothing can
/// start from half a reset, and the next reset still knows what to delete.
class Reset {
 public:
  Reset(const Options& options, const StopCheck& stop)
      : options_(options), connection_(options, stop), admin_(connection_.admin), log_(connection_) {
    admin_.connect();
  }

  void of_queries(std::span<const std::string> words) {
    read_manifest(/*is_needed=*/true);
    static_cast<void>(resolve(words));  // a slip is told before any wait
    outwait_members();
    read_manifest(/*is_needed=*/true);

    const std::set<std::string> queries = resolve(words);
    const std::vector<std::string> topics = topics_of(queries);
    for (const std::string& topic : topics) delete_topic(topic);
    delete_offsets(topics);
    std::vector<ManifestEntry> entries;
    entries.reserve(2 * queries.size());
    for (const std::string& query : queries) {
      entries.push_back(ManifestEntry::no_claim(query));
      entries.push_back(ManifestEntry::no_query(query));
    }
    log_.write(entries);
    if (!topics.empty()) sweep_stores(topics);

    for (const std::string& query : queries) {
      log::info(fmt::format("reset query {}: it will start with no state, at the offsets of group {}",
                            printable(query), quote(options_.group)));
    }
    if (queries.empty()) log::info("nothing to delete: that state was reset before");
    if (manifest_.state() == GroupState::open) return;
    log::warn(fmt::format("the group stays closed; to use it again, run `{}`", reset_command(options_)));
  }

  void of_group() {
    outwait_members();
    const bool has_manifest = read_manifest(/*is_needed=*/false);
    const std::size_t offsets = connection_.group_offsets().size();
    const std::vector<std::string> names = manifest_.names();
    for (const std::string& topic : topics_of({names.begin(), names.end()})) delete_topic(topic);
    if (is_visible(bookmark_topic(options_.group))) delete_topic(bookmark_topic(options_.group));
    RedriveTopic redrive(connection_, {});
    redrive.insist();
    if (redrive.extent()) delete_topic(redrive.partition().topic);

    admin_.insist("delete the group's offsets",
                  [&] { return connection_.cluster.delete_group(options_.group); });
    await_offsets_gone([](const std::string&) { return true; });
    if (offsets > 0) note(fmt::format("the group's offsets for {}", count_of(offsets, "partition")));
    if (has_manifest) delete_topic(log_.topic());

    tidy_stores([&](const fs::path& store) {
      fs::remove_all(store);
      note("the state in " + printable(store.string()));
    });
    if (has_deleted_) {
      log::info(
          "the dead letters are kept: empty their topic before the next run, or a redrive may repeat "
          "records");
    }
    const std::string group = quote(options_.group);
    log::info(has_deleted_ ? fmt::format("reset group {}: its next run starts afresh", group)
                           : fmt::format("nothing to delete: group {} has no state and no offsets", group));
  }

 private:
  bool read_manifest(bool is_needed) {
    const bool exists = log_.look_up(is_needed);
    manifest_ = log_.read();
    return exists;
  }

  /// The queries that are meant, without those that are already reset.
  [[nodiscard]] std::set<std::string> resolve(std::span<const std::string> words) const {
    const std::vector<std::string> known = manifest_.names();
    const std::vector<std::string> deleted(manifest_.deleted().begin(), manifest_.deleted().end());
    std::set<std::string> queries;
    for (const std::string& word : words) {
      // A query that was reset must not give way to another whose name differs in case.
      if (std::ranges::contains(deleted, word) && !std::ranges::contains(known, word)) continue;
      if (const std::optional<std::string> name = match(word, known)) {
        queries.insert(*name);
      } else if (!match(word, deleted)) {
        throw UsageError(
            fmt::format("group {} has no state for a query {}", quote(options_.group), quote(word)),
            known.empty() ? "it has none for any query; check --group"
                          : "it has state for " + printable(fmt::to_string(fmt::join(known, ", "))));
      }
    }
    return queries;
  }

  void outwait_members() const {
    const std::optional<std::string> member =
        admin_.outwait_members(connection_.settings.session(), [](std::string_view) { return true; });
    if (!member) return;
    throw RunError(
        fmt::format("group {} is running: it has the member {}", quote(options_.group), quote(*member)),
        "stop all its processes first; one that was killed stays a member until its "
        "session.timeout.ms has passed");
  }

  /// Their internal topics, changelogs first, but for any that another query has too.
  [[nodiscard]] std::vector<std::string> topics_of(const std::set<std::string>& queries) const {
    std::set<std::string> changelogs;
    std::set<std::string> repartitions;
    std::set<std::string> kept;
    for (const std::string& name : manifest_.names()) {
      const QueryRecord& record = *manifest_.find(name);
      for (const auto& [topic, partitions] : record.internal_topics()) {
        std::set<std::string>& kind = record.changelogs.contains(topic) ? changelogs : repartitions;
        (queries.contains(name) ? kind : kept).insert(topic);
      }
    }
    std::vector<std::string> topics(changelogs.begin(), changelogs.end());
    topics.insert(topics.end(), repartitions.begin(), repartitions.end());
    std::erase_if(topics, [&](const std::string& topic) { return kept.contains(topic); });
    return topics;
  }

  /// A group that may not see a topic has not used it.
  [[nodiscard]] bool is_visible(const std::string& topic) const {
    if (!is_valid_topic_name(topic)) return false;
    const Attempt<PartitionCounts> counts = admin_.partition_counts({topic});
    return counts || !counts.error().is_permanent();
  }

  void delete_topic(const std::string& topic) {
    const Cluster& cluster = connection_.cluster;
    const std::string action = "delete topic " + quote(topic);
    if (admin_.require(action, admin_.partition_counts({topic})).empty()) return;
    admin_.insist(action, [&] { return cluster.delete_topic(topic); });
    admin_.insist(action, [&] {
      return cluster.partition_counts({topic}).and_then([](const PartitionCounts& counts) -> Attempt<void> {
        if (counts.empty()) return {};
        return failed(RD_KAFKA_RESP_ERR__TIMED_OUT, "the brokers still list it");
      });
    });
    note("topic " + quote(topic));
  }

  /// Brokers drop a deleted topic's offsets by themselves, but not at once.
  void delete_offsets(const std::vector<std::string>& topics) const {
    const auto is_deleted = [&](const std::string& topic) { return std::ranges::contains(topics, topic); };
    Partitions partitions;
    for (const auto& [partition, position] : connection_.group_offsets()) {
      if (is_deleted(partition.topic)) partitions.push_back(partition);
    }
    admin_.insist("delete the group's offsets",
                  [&] { return connection_.cluster.delete_offsets(options_.group, partitions); });
    await_offsets_gone(is_deleted);
  }

  void await_offsets_gone(const std::function<bool(const std::string& topic)>& is_deleted) const {
    admin_.insist("delete the group's offsets", [&] {
      return connection_.cluster.offsets_of(options_.group)
          .and_then([&](const Offsets& left) -> Attempt<void> {
            if (std::ranges::none_of(left, [&](const auto& at) { return is_deleted(at.first.topic); }))
              return {};
            return failed(RD_KAFKA_RESP_ERR__TIMED_OUT, "the brokers still list them");
          });
    });
  }

  void sweep_stores(const std::vector<std::string>& deleted) const {
    tidy_stores([&](const fs::path& store) {
      state::open_folder(store, state::least_memory_bytes)->sweep([&](std::string_view name) {
        return !std::ranges::contains(deleted, name);
      });
    });
  }

  /// What stays is only wasted space: a run sees that it belongs to an earlier changelog.
  void tidy_stores(const std::function<void(const fs::path&)>& tidy) const {
    try {
      visit_free_stores(options_, tidy);
    } catch (const std::runtime_error& error) {
      log::warn(fmt::format("local state is left in place, and will not be used: {}", error.what()));
    }
  }

  void note(std::string_view what) {
    has_deleted_ = true;
    log::info(fmt::format("deleted {}", what));
  }

  const Options& options_;
  Connection connection_;
  const Admin& admin_;
  ManifestLog log_;
  Manifest manifest_;
  bool has_deleted_ = false;
};

}  // namespace

void reset(const Options& options, std::span<const std::string> queries, const std::function<bool()>& stop) {
  if (options.group.empty()) throw UsageError("--group is empty", "it names the application to reset");
  try {
    Reset reset(options, stop);
    if (queries.empty()) {
      reset.of_group();
    } else {
      reset.of_queries(queries);
    }
  } catch (const Stopped&) {
    throw RunError("stopped before the reset was complete", "run the same command again");
  }
}

}  // namespace weir::kafka
