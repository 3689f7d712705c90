#include "transport/kafka/start_up.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <thread>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/topic_config.hpp"

namespace weir::kafka {
namespace {

using runtime::Topic;
using runtime::TopicId;

struct Stopped : std::exception {};

class StartUp {
 public:
  StartUp(const Options& options, const runtime::Topology& topology, const runtime::Run& run,
          const Cluster& cluster, Diagnostics& diagnostics)
      : options_(options),
        topics_(topology.topics),
        run_(run),
        cluster_(cluster),
        diagnostics_(diagnostics) {}

  Layout perform() {
    connect();
    std::vector<std::string> names;
    names.reserve(topics_.size());
    for (const Topic& topic : topics_) names.push_back(topic.name);
    counts_ = require("look up the topics",
                      persist<PartitionCounts>([&] { return cluster_.partition_counts(names); }));
    for (const Topic& topic : topics_) {
      if (topic.is_input() && !topic.partitions && !counts_.contains(topic.name)) throw missing(topic);
    }
    for (const Topic& topic : topics_) {
      if (!counts_.contains(topic.name)) create(topic);
      configs_.push_back(config_of(topic));
    }
    return layout();
  }

 private:
  void pause() const {
    cluster_.serve_events();
    if (run_.stop_requested()) throw Stopped();
    std::this_thread::sleep_for(timing::tick);
  }

  void connect() const {
    const Deadline deadline(timing::connect);
    while (!cluster_.ping(std::min(timing::request, deadline.left()))) {
      pause();
      if (!deadline.passed()) continue;
      std::string trouble = diagnostics_.connection_trouble();
      if (trouble.empty()) trouble = "nothing there answered as a broker does";
      // librdkafka takes the first bytes of any answer for a length, and advises a higher limit.
      if (trouble.contains("Invalid response size"))
        trouble = "what answers there does not speak Kafka's protocol";
      throw RunError(
          fmt::format("cannot reach Kafka at {}: {}", printable(options_.brokers), printable(trouble)),
          connection_hint(trouble));
    }
  }

  /// Repeats a request while it fails for reasons that pass, such as a topic that is still being created.
  template <class T>
  [[nodiscard]] Attempt<T> persist(const std::function<Attempt<T>()>& request) const {
    const Deadline deadline(timing::start_up_step);
    while (true) {
      Attempt<T> answer = request();
      if (answer || answer.error().is_permanent() || deadline.passed()) return answer;
      pause();
    }
  }

  template <class T>
  T require(std::string_view action, Attempt<T> answer) const {
    if (answer) return *std::move(answer);
    const std::string message = fmt::format("cannot {}: {}", action, printable(answer.error().text));
    const std::string trouble = diagnostics_.connection_trouble();
    if (answer.error().is_permanent() || trouble.empty()) throw RunError(message);
    throw RunError(fmt::format("{} ({})", message, printable(trouble)), connection_hint(trouble));
  }

  [[nodiscard]] RunError missing(const Topic& topic) const {
    std::string hint = suggest(topic.name, cluster_.topic_names().value_or(std::vector<std::string>{}));
    if (hint.empty()) hint = "create it, or declare PARTITIONS on its stream so that weir does";
    return RunError(fmt::format("the input topic {} does not exist on {}", quote(topic.name),
                                printable(options_.brokers)),
                    hint);
  }

  /// Succeeds too if another process got there first.
  [[nodiscard]] Attempt<void> request_creation(const NewTopic& request) const {
    return persist<void>([&]() -> Attempt<void> {
      Attempt<void> created = cluster_.create(request);
      if (created) {
        log::info(fmt::format("created topic {} with {}", quote(request.name),
                              count_of(request.partitions, "partition")));
      }
      if (created || created.error().code == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) return {};
      return created;
    });
  }

  void create(const Topic& topic) {
    std::vector<Properties> upstream;
    upstream.reserve(topic.upstream.size());
    for (const TopicId id : topic.upstream) upstream.push_back(configs_.at(id));
    const int inherited = topic.upstream.empty() ? 1 : counts_.at(topics_[topic.upstream.front()].name);
    NewTopic request{.name = topic.name,
                     .partitions = topic.partitions.value_or(inherited),
                     .replicas = topic.replicas ? topic.replicas : options_.replication_factor,
                     .config = config_for_new(topic, upstream)};

    Attempt<void> created = request_creation(request);
    if (!created && !request.config.empty() &&
        (created.error().code == RD_KAFKA_RESP_ERR_POLICY_VIOLATION ||
         created.error().code == RD_KAFKA_RESP_ERR_INVALID_CONFIG)) {
      log::warn(fmt::format("the cluster refuses weir's settings for topic {}, so it gets the defaults: {}",
                            quote(topic.name), created.error().text));
      request.config.clear();
      created = request_creation(request);
    }
    const std::string action = fmt::format("create topic {}", quote(topic.name));
    require(action, std::move(created));

    counts_[topic.name] = require(action, persist<int>([&]() -> Attempt<int> {
                                    const auto counts = cluster_.partition_counts({topic.name});
                                    if (!counts) return std::unexpected(counts.error());
                                    if (counts->empty())
                                      return failed(RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART);
                                    return counts->begin()->second;
                                  }));
  }

  [[nodiscard]] Properties config_of(const Topic& topic) const {
    Attempt<Properties> config = persist<Properties>([&] { return cluster_.config_of(topic.name); });
    if (config || !config.error().is_permanent()) {
      return require(fmt::format("read the configuration of topic {}", quote(topic.name)), std::move(config));
    }
    if (topic.is_written()) {
      log::warn(
          fmt::format("cannot read the configuration of topic {}, so Kafka's default limits are assumed: {}",
                      quote(topic.name), config.error().text));
    }
    return {};
  }

  [[nodiscard]] Layout layout() const {
    Layout layout{.wiring = {.fail_on_error = run_.options().fail_on_error}};
    std::vector<std::size_t> batch_bytes;
    for (TopicId id = 0; id < topics_.size(); ++id) {
      layout.partitions.push_back(counts_.at(topics_[id].name));
      runtime::TopicWiring& wiring = layout.wiring.topics.emplace_back();
      if (!topics_[id].is_written()) continue;
      wiring.rules = rules_of(configs_[id]);
      batch_bytes.push_back(max_batch_bytes(configs_[id]));
    }
    if (batch_bytes.empty()) batch_bytes.push_back(max_batch_bytes({}));
    layout.batch_limits = {.smallest = std::ranges::min(batch_bytes),
                           .largest = std::ranges::max(batch_bytes)};
    return layout;
  }

  const Options& options_;
  const std::vector<Topic>& topics_;
  const runtime::Run& run_;
  const Cluster& cluster_;
  Diagnostics& diagnostics_;
  PartitionCounts counts_;
  std::vector<Properties> configs_;  // by TopicId
};

}  // namespace

std::optional<Layout> start_up(const Options& options, const runtime::Topology& topology,
                               const runtime::Run& run, const Cluster& cluster, Diagnostics& diagnostics) {
  try {
    return StartUp(options, topology, run, cluster, diagnostics).perform();
  } catch (const Stopped&) {
    return std::nullopt;
  }
}

}  // namespace weir::kafka
