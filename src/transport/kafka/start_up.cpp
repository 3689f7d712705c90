#include "transport/kafka/start_up.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "transport/kafka/bookmark.hpp"
#include "transport/kafka/topic_config.hpp"

namespace weir::kafka {
namespace {

using runtime::Topic;
using runtime::TopicId;

constexpr std::size_t bookmark_segment_bytes = 4 * limits::mib;

class StartUp {
 public:
  StartUp(const Options& options, const runtime::Topology& topology, std::span<const TopicId> from_files,
          const Admin& admin)
      : options_(options), topics_(topology.topics), admin_(admin) {
    for (TopicId id = 0; id < topics_.size(); ++id) {
      const Topic& topic = topics_[id];
      const bool is_loaded = topic.is_literal() || std::ranges::contains(from_files, id);
      layout_.topics.push_back({.name = topic.name,
                                .is_consumed = topic.is_read && (!is_loaded || topic.is_written()),
                                .is_written = topic.is_written(),
                                .is_loaded = is_loaded});
    }
    if (std::ranges::any_of(layout_.topics, &PlacedTopic::is_loaded)) add_bookmarks(topology);
  }

  Layout perform(StartPolicy start_policy) && {
    admin_.connect();
    look_up();
    for (TopicId id = 0; id < topics_.size(); ++id) {
      PlacedTopic& placed = layout_.topics[id];
      placed.recipe = recipe_for(topics_[id]);
      configs_.push_back(placed.is_real() ? place(placed) : Properties());
      runtime::TopicWiring& wiring = layout_.wiring.topics.emplace_back();
      if (placed.is_written) wiring.rules = rules_of(configs_.back());
    }
    if (layout_.bookmarks) place_bookmarks();
    if (batch_bytes_.empty()) batch_bytes_.push_back(max_batch_bytes({}));
    layout_.batch_limits = {.smallest = std::ranges::min(batch_bytes_),
                            .largest = std::ranges::max(batch_bytes_)};
    layout_.start_policy = start_policy;
    if (start_policy == StartPolicy::latest) note_first_ends();
    return std::move(layout_);
  }

 private:
  void add_bookmarks(const runtime::Topology& topology) {
    const std::string name = bookmark_topic(options_.group);
    if (!is_valid_topic_name(name) || topology.find_topic(name)) {
      throw UsageError(
          fmt::format("weir would keep track of loaded rows in topic {}, but {}", quote(name),
                      is_valid_topic_name(name) ? "the script uses it" : "that is not a valid name"),
          "choose another --group");
    }
    // All of it is read at each start, and the segment that is being written is never compacted.
    NewTopic recipe{.name = name,
                    .replicas = options_.replication_factor,
                    .config = Properties{{"cleanup.policy", "compact"}},
                    .wishes = Properties{{"segment.bytes", std::to_string(bookmark_segment_bytes)}}};
    layout_.bookmarks = static_cast<TopicId>(layout_.topics.size());
    layout_.topics.push_back({.name = name, .is_written = true, .recipe = std::move(recipe)});
  }

  void look_up() {
    std::vector<std::string> names;
    for (const PlacedTopic& topic : layout_.topics) {
      if (topic.is_real()) names.push_back(topic.name);
    }
    counts_ = admin_.require("look up the topics", admin_.partition_counts(names));
    for (TopicId id = 0; id < topics_.size(); ++id) {
      const Topic& topic = topics_[id];
      if (!topic.is_input() || layout_.topics[id].is_loaded) continue;
      if (topic.partitions || counts_.contains(topic.name)) continue;
      throw admin_.missing("input topic", topic.name,
                           "create it, or declare PARTITIONS on its stream so that weir does");
    }
  }

  /// Those of the first topic upstream that has any, or that a file stands in for and that declares them.
  [[nodiscard]] int inherited_partitions(const Topic& topic) const {
    for (const TopicId id : topic.upstream) {
      if (const auto found = counts_.find(topics_[id].name); found != counts_.end()) return found->second;
      if (const std::optional<int> declared = topics_[id].partitions) return *declared;
    }
    return 1;
  }

  [[nodiscard]] NewTopic recipe_for(const Topic& topic) const {
    std::vector<Properties> upstream;
    upstream.reserve(topic.upstream.size());
    for (const TopicId id : topic.upstream) upstream.push_back(configs_.at(id));
    NewTopic recipe{.name = topic.name,
                    .partitions = topic.partitions.value_or(inherited_partitions(topic)),
                    .replicas = topic.replicas ? topic.replicas : options_.replication_factor,
                    .wishes = config_for_new(topic, upstream)};
    if (topic.retention_millis) recipe.config["retention.ms"] = std::to_string(*topic.retention_millis);
    return recipe;
  }

  /// Creates the topic if it is missing, and gives its configuration.
  Properties place(PlacedTopic& topic) {
    const std::string shown = quote(topic.name);
    if (!counts_.contains(topic.name))
      counts_[topic.name] = admin_.require("create topic " + shown, admin_.create(topic.recipe));
    topic.recipe.partitions = counts_.at(topic.name);
    topic.partitions = partitions_of(topic.name, topic.recipe.partitions);

    Properties config = admin_.require("read the configuration of topic " + shown,
                                       admin_.config_of(topic.name, topic.is_written));
    topic.retention_millis = retention_of(config);
    if (topic.is_written) batch_bytes_.push_back(max_batch_bytes(config));
    return config;
  }

  void place_bookmarks() {
    PlacedTopic& topic = layout_.topics.back();
    const Properties config = place(topic);
    const auto policy = config.find("cleanup.policy");
    if (topic.partitions.size() == 1 && (policy == config.end() || policy->second == "compact")) return;
    throw RunError(fmt::format("topic {} cannot keep track of loaded rows", quote(topic.name)),
                   "it needs one partition and cleanup.policy=compact");
  }

  void note_first_ends() {
    Partitions fed;
    for (const PlacedTopic& topic : layout_.topics) {
      if (topic.is_consumed && topic.is_written)
        fed.insert(fed.end(), topic.partitions.begin(), topic.partitions.end());
    }
    layout_.first_ends = admin_.require("read the end offsets", admin_.offsets_at(Mark::stable_end, fed));
  }

  const Options& options_;
  const std::vector<Topic>& topics_;
  const Admin& admin_;
  Layout layout_;
  PartitionCounts counts_;
  std::vector<Properties> configs_;  // by TopicId
  std::vector<std::size_t> batch_bytes_;
};

}  // namespace

Layout start_up(const Options& options, const Settings& settings, const runtime::Topology& topology,
                std::span<const TopicId> from_files, const Admin& admin) {
  return StartUp(options, topology, from_files, admin).perform(settings.start_policy(topology.offset_reset));
}

}  // namespace weir::kafka
