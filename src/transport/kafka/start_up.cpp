#include "transport/kafka/start_up.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "transport/kafka/bookmark.hpp"
#include "transport/kafka/changes.hpp"
#include "transport/kafka/first_offsets.hpp"
#include "transport/kafka/member_names.hpp"
#include "transport/kafka/rights.hpp"
#include "transport/kafka/topic_config.hpp"
#include "transport/kafka/topic_rights.hpp"

namespace weir::kafka {
namespace {

using runtime::StatefulQuery;
using runtime::Topic;
using runtime::TopicId;

constexpr std::size_t bookmark_segment_bytes = 4 * limits::mib;

class StartUp {
 public:
  StartUp(const Connection& connection, const runtime::Pipeline& pipeline,
          std::span<const TopicId> from_files, GroupRecord& record)
      : connection_(connection),
        options_(connection.options),
        admin_(connection.admin),
        pipeline_(pipeline),
        topics_(pipeline.topology().topics),
        record_(record),
        configs_(topics_.size()) {
    for (TopicId id = 0; id < topics_.size(); ++id) {
      const Topic& topic = topics_[id];
      PlacedTopic& placed = layout_.topics.emplace_back();
      placed.name = topic.name;
      if (topic.is_internal()) continue;  // whether it is used depends on the others
      placed.is_loaded = topic.is_literal() || std::ranges::contains(from_files, id);
      placed.is_consumed = topic.is_read && (!placed.is_loaded || topic.is_written());
      placed.is_written = topic.is_written();
      if (placed.is_loaded) check_loadable(id);
    }
    layout_.wiring.topics.resize(topics_.size());
    layout_.manifest = record.topic();
    if (std::ranges::any_of(layout_.topics, &PlacedTopic::is_loaded)) add_bookmarks(pipeline.topology());
  }

  Layout perform() && {
    admin_.connect();
    look_up();
    record_.admit(counts_);
    layout_.is_finished = record_.is_finished();
    if (layout_.is_finished) check_nothing_is_new();
    for (TopicId id = 0; id < topics_.size(); ++id) {
      if (!topics_[id].is_internal()) place_external(id);
    }
    place_stages();
    check_topic_rights(connection_.cluster, layout_);
    if (record_.is_kept()) outwait_other_stages();
    record_.claim(layout_);
    for (TopicId id = 0; id < topics_.size(); ++id) {
      if (topics_[id].is_internal() && layout_.topics[id].is_real()) place_internal(id);
    }
    if (layout_.bookmarks) place_bookmarks();
    if (has_created_) check_topic_rights(connection_.cluster, layout_);
    record_.confirm();

    if (batch_bytes_.empty()) batch_bytes_.push_back(max_batch_bytes({}));
    layout_.batch_limits = {.smallest = std::ranges::min(batch_bytes_),
                            .largest = std::ranges::max(batch_bytes_)};
    if (!options_.start)
      layout_.start_policy = connection_.settings.start_policy(pipeline_.topology().offset_reset);
    layout_.first_offsets = choose_first_offsets(connection_, pipeline_.topology(), layout_);
    return std::move(layout_);
  }

 private:
  /// The first query with state that reads the topic, or that it belongs to. Null if there is none.
  [[nodiscard]] const StatefulQuery* query_of(TopicId id) const {
    for (const StatefulQuery& query : pipeline_.topology().stateful_queries) {
      if (std::ranges::contains(query.sources, id) || std::ranges::contains(query.internal_topics, id))
        return &query;
    }
    return nullptr;
  }

  void check_loadable(TopicId id) const {
    const Topic& topic = topics_[id];
    constexpr const char* hint =
        "load the file into the topic with another script, and leave out this --input";
    if (topic.is_global) {
      throw UsageError(
          fmt::format("--input cannot feed topic {}: it holds a GLOBAL table, which every process "
                      "reads from Kafka",
                      quote(topic.name)),
          hint);
    }
    const StatefulQuery* query = query_of(id);
    if (query == nullptr || !topic.is_written()) return;
    throw UsageError(fmt::format("--input cannot feed topic {}: the script also writes to it, and query {} "
                                 "keeps state of it",
                                 quote(topic.name), printable(query->name)),
                     hint);
  }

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
    Attempt<PartitionCounts> counts = admin_.partition_counts(names);
    if (!counts && is_denial(counts.error())) check_topic_rights(connection_.cluster, layout_);
    counts_ = admin_.require("look up the topics", std::move(counts));
    for (TopicId id = 0; id < topics_.size(); ++id) {
      const Topic& topic = topics_[id];
      if (!topic.is_input() || layout_.topics[id].is_loaded) continue;
      if (topic.partitions || counts_.contains(topic.name)) continue;
      throw admin_.missing("input topic", topic.name,
                           "create it, or declare PARTITIONS on its stream so that weir does");
    }
  }

  /// In a group that is finished.
  void check_nothing_is_new() const {
    const Offsets committed = connection_.group_offsets();
    for (const runtime::Topic& topic : topics_) {
      const auto count = counts_.find(topic.name);
      if (!topic.is_input() || count == counts_.end()) continue;
      const Partitions partitions = partitions_of(count->first, count->second);
      Offsets from = committed;
      from.merge(admin_.require("read the start offsets", admin_.offsets_at(Mark::start, partitions)));
      const Offsets ends = admin_.require("read the end offsets", admin_.offsets_at(Mark::end, partitions));
      if (std::ranges::all_of(
              ends, [&](const auto& end) { return from.at(end.first).offset >= end.second.offset; }))
        continue;
      throw group_is_finished(options_, fmt::format("topic {} has unread records", quote(count->first)));
    }
  }

  /// The external topics whose records may reach the topic.
  [[nodiscard]] std::vector<TopicId> sources_of(TopicId id) const {
    const StatefulQuery* owner = topics_[id].is_internal() ? query_of(id) : nullptr;
    std::vector<TopicId> sources = owner != nullptr ? owner->sources : topics_[id].upstream;
    std::erase_if(sources, [&](TopicId source) { return topics_[source].is_internal(); });
    return sources;
  }

  /// Those of the first source that has any, or that a file stands in for and that declares them.
  [[nodiscard]] int inherited_partitions(TopicId id) const {
    for (const TopicId source : sources_of(id)) {
      if (const auto found = counts_.find(topics_[source].name); found != counts_.end()) return found->second;
      if (const std::optional<int> declared = topics_[source].partitions) return *declared;
    }
    return 1;
  }

  [[nodiscard]] NewTopic recipe_for(TopicId id, int partitions) const {
    const Topic& topic = topics_[id];
    std::vector<Properties> upstream;
    for (const TopicId source : sources_of(id)) upstream.push_back(configs_.at(source));
    NewTopic recipe{.name = topic.name,
                    .partitions = partitions,
                    .replicas = topic.replicas ? topic.replicas : options_.replication_factor,
                    .wishes = config_for_new(topic, upstream)};
    if (topic.retention_millis) recipe.config["retention.ms"] = std::to_string(*topic.retention_millis);
    if (const std::optional<std::string> policy = required_policy(topic))
      recipe.config["cleanup.policy"] = *policy;
    return recipe;
  }

  void place_external(TopicId id) {
    PlacedTopic& placed = layout_.topics[id];
    placed.recipe = recipe_for(id, topics_[id].partitions.value_or(inherited_partitions(id)));
    if (placed.is_real()) configs_[id] = place(placed);
    if (placed.is_written) layout_.wiring.topics[id].rules = rules_of(configs_[id]);
  }

  /// Decides which internal topics are in use, and which topics the group hands out.
  void place_stages() {
    std::vector<runtime::Partitioning> partitionings(topics_.size());
    for (TopicId id = 0; id < topics_.size(); ++id) {
      const PlacedTopic& placed = layout_.topics[id];
      partitionings[id] = {.count = placed.recipe.partitions, .is_loaded = placed.is_loaded};
    }
    layout_.wiring.placement = pipeline_.place(partitionings);
    const runtime::Placement& placement = layout_.wiring.placement;

    for (TopicId id = 0; id < topics_.size(); ++id) {
      if (!topics_[id].is_internal() || placement.partitions[id] == 0) continue;
      layout_.topics[id].is_written = true;
      layout_.topics[id].is_consumed = topics_[id].role == Topic::Role::repartition;
    }
    for (const runtime::Stage& stage : placement.stages) {
      // By name, so that the order of the script's statements makes no difference.
      PlacedTopic* lead = nullptr;
      for (const TopicId id : stage.inputs) {
        PlacedTopic& input = layout_.topics[id];
        if (input.is_consumed && (lead == nullptr || input.name < lead->name)) lead = &input;
      }
      if (lead != nullptr) lead->is_lead = true;
    }
  }

  void outwait_other_stages() const {
    const std::optional<std::string> rival = admin_.outwait_members(
        connection_.settings.session(), [&](std::string_view name) { return !shares_stages(name, layout_); });
    if (rival) throw joins_other_topics(*rival, options_.group);
  }

  void place_internal(TopicId id) {
    PlacedTopic& placed = layout_.topics[id];
    const Topic::Role role = topics_[id].role;
    const int wanted = layout_.wiring.placement.partitions[id];
    const std::string shown = quote(placed.name);
    counts_.merge(admin_.require("look up topic " + shown, admin_.partition_counts({placed.name})));
    placed.recipe = recipe_for(id, wanted);
    const Properties config = place(placed);

    const StatefulQuery* query = query_of(id);
    const std::string name = query != nullptr ? query->name : "";
    if (placed.recipe.partitions != wanted) {
      throw RunError(
          fmt::format("the internal topic {} has {}, but query {} needs a partition count of {}", shown,
                      count_of(placed.partitions.size(), "partition"), printable(name), wanted),
          way_out(options_, name));
    }
    if (!keeps_enough(role, config)) {
      throw RunError(
          fmt::format("the internal topic {} has cleanup.policy={}, which would lose state of query {}",
                      shown, printable(config.at("cleanup.policy")), printable(name)),
          fmt::format("set it to {}, or {}", placed.recipe.config.at("cleanup.policy"),
                      way_out(options_, name)));
    }
    layout_.wiring.topics[id].rules = rules_of(config);
    placed.retention_millis.reset();  // its records bear the time of writing
    if (role != Topic::Role::changelog) return;
    placed.tombstone_millis = tombstone_millis(config);
    placed.log_id = admin_.insist("read the id of topic " + shown,
                                  [&] { return connection_.cluster.id_of(placed.name); });
    if (placed.log_id.empty()) placed.log_id = record_.id_of(placed.name);
  }

  /// Creates the topic if it is missing, and gives its configuration.
  Properties place(PlacedTopic& topic) {
    const std::string shown = quote(topic.name);
    if (!counts_.contains(topic.name)) {
      counts_[topic.name] = admin_.require("create topic " + shown, admin_.create(topic.recipe));
      has_created_ = true;
    }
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

  const Connection& connection_;
  const Options& options_;
  const Admin& admin_;
  const runtime::Pipeline& pipeline_;
  const std::vector<Topic>& topics_;
  GroupRecord& record_;
  Layout layout_;
  PartitionCounts counts_;
  bool has_created_ = false;
  std::vector<Properties> configs_;  // by TopicId
  std::vector<std::size_t> batch_bytes_;
};

}  // namespace

Layout start_up(const Connection& connection, const runtime::Pipeline& pipeline,
                std::span<const TopicId> from_files, GroupRecord& record) {
  return StartUp(connection, pipeline, from_files, record).perform();
}

}  // namespace weir::kafka
