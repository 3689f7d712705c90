#include "transport/kafka/admin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/rights.hpp"

namespace weir::kafka {

void Admin::pause() const {
  cluster_.serve_events();
  if (stop_()) throw Stopped();
  std::this_thread::sleep_for(timing::tick);
}

void Admin::connect() const {
  const Deadline deadline(timing::connect);
  for (Millis wait = timing::first_ping; !cluster_.ping(wait);
       wait = std::min(timing::request, deadline.left())) {
    pause();
    const Trouble trouble = diagnostics_.trouble(/*before_any_answer=*/true);
    // Of several brokers, another may yet accept us.
    const bool is_final = trouble.is_refusal && !options_.brokers.contains(',');
    if (!is_final && !deadline.passed()) continue;
    throw RunError(
        fmt::format("cannot reach Kafka at {}: {}", printable(options_.brokers), printable(trouble.text)),
        trouble.hint);
  }
}

Attempt<PartitionCounts> Admin::partition_counts(const std::vector<std::string>& topics) const {
  return persist([&] { return cluster_.partition_counts(topics); });
}

Attempt<Offsets> Admin::offsets_at(Mark mark, const Partitions& partitions) const {
  return persist([&] { return cluster_.offsets_at(mark, partitions); });
}

Attempt<void> Admin::request_creation(const NewTopic& topic) const {
  return persist([&]() -> Attempt<void> {
    Attempt<void> created = cluster_.create(topic);
    if (created) {
      log::info(fmt::format("created topic {} with {}", quote(topic.name),
                            count_of(topic.partitions, "partition")));
    }
    if (created || created.error().code == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) return {};
    return created;
  });
}

Attempt<int> Admin::create(NewTopic topic) const {
  Attempt<void> created = request_creation(topic);
  if (!created && !topic.wishes.empty() &&
      (created.error().code == RD_KAFKA_RESP_ERR_POLICY_VIOLATION ||
       created.error().code == RD_KAFKA_RESP_ERR_INVALID_CONFIG)) {
    const std::string refusal = created.error().text;
    topic.wishes.clear();
    created = request_creation(topic);
    if (created) {
      log::warn(fmt::format("the cluster refuses weir's settings for topic {}, so it gets the defaults: {}",
                            quote(topic.name), refusal));
    }
  }
  if (!created) return std::unexpected(created.error());
  return persist([&]() -> Attempt<int> {
    const Attempt<PartitionCounts> counts = cluster_.partition_counts({topic.name});
    if (!counts) return std::unexpected(counts.error());
    if (counts->empty()) return failed(RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART);
    return counts->begin()->second;
  });
}

Attempt<Properties> Admin::config_of(const std::string& topic, bool is_written) const {
  Attempt<Properties> config = persist([&] { return cluster_.config_of(topic); });
  if (config || !config.error().is_permanent()) return config;
  const auto say = is_written ? log::warn : log::info;
  say(fmt::format("cannot read the configuration of topic {}, so Kafka's default limits are assumed: {}",
                  quote(topic), config.error().text));
  return Properties();
}

std::optional<std::string> Admin::outwait_members(
    Millis session, const std::function<bool(std::string_view name)>& matter) const {
  const Deadline deadline(session + timing::request);
  for (bool is_first = true;; is_first = false) {
    const std::vector<std::string> members =
        insist("list the group's members", [&] { return cluster_.members(options_.group); });
    const auto found = std::ranges::find_if(members, matter);
    if (found == members.end()) return std::nullopt;
    if (deadline.passed()) return *found;
    if (is_first) {
      log::info(fmt::format("waiting up to {} s for member {} to leave group {}",
                            std::chrono::ceil<std::chrono::seconds>(deadline.left()).count(), quote(*found),
                            quote(options_.group)));
    }
    for (const Deadline next(timing::tick * 5); !next.passed();) pause();
  }
}

void Admin::fail(std::string_view action, const Failure& failure) const {
  const std::string message = fmt::format("cannot {}: {}", action, diagnostics_.explain(failure));
  if (is_denial(failure)) throw Denied(message);
  const Trouble trouble = diagnostics_.trouble();
  if (failure.is_permanent() || trouble.text.empty()) throw RunError(message);
  throw RunError(fmt::format("{} ({})", message, printable(trouble.text)), trouble.hint);
}

RunError Admin::missing(std::string_view what, const std::string& topic, std::string hint) const {
  std::string similar = suggest(topic, cluster_.topic_names().value_or(std::vector<std::string>{}));
  return RunError(
      fmt::format("the {} {} does not exist on {}", what, quote(topic), printable(options_.brokers)),
      similar.empty() ? std::move(hint) : std::move(similar));
}

}  // namespace weir::kafka
