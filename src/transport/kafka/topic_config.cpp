#include "transport/kafka/topic_config.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "base/limits.hpp"

namespace weir::kafka {
namespace {

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

// Kafka 4's defaults.
constexpr std::int64_t default_batch_bytes = 1'048'588;
constexpr std::int64_t default_millis_ahead = 3'600'000;
constexpr std::int64_t default_retention_millis = 604'800'000;
constexpr std::int64_t default_tombstone_millis = 86'400'000;

/// Brokers drop the connection at a request of 100 MiB, whatever the topic allows.
constexpr std::size_t request_bytes = 96 * limits::mib;
/// More than the rules hold back from a record with several hundred headers.
constexpr std::size_t sink_slack_bytes = 4 * limits::kib;
/// JSON spells a control character in six bytes.
constexpr std::size_t dead_letter_growth = 6;
constexpr std::size_t dead_letter_slack_bytes = 64 * limits::kib;
/// A topic's limit is on compressed batches, so any input may hold the largest record that weir reads.
constexpr std::size_t any_record_bytes = limits::record_bytes + limits::mib;

/// Brokers neither compact nor delete the segment that is being written.
constexpr std::size_t internal_segment_bytes = 50 * limits::mib;
/// A row in an internal topic carries its origin, and is not always as compact as its source.
constexpr std::size_t internal_slack_bytes = limits::mib;

// The broker judges a timestamp later than the task does, and by another clock.
constexpr std::int64_t margin_millis_ahead = 1'000;
constexpr std::int64_t margin_millis_behind = 30'000;

constexpr std::string_view ahead_key = "message.timestamp.after.max.ms";
constexpr std::string_view behind_key = "message.timestamp.before.max.ms";
constexpr std::string_view either_way_key = "message.timestamp.difference.max.ms";  // before Kafka 4

std::string_view text_of(const Properties& config, std::string_view key) {
  const auto found = config.find(key);
  return found == config.end() ? std::string_view() : found->second;
}

std::optional<std::int64_t> time_limit(const Properties& config, std::string_view key, std::int64_t fallback,
                                       std::int64_t margin) {
  std::int64_t limit = find_number(config, key).value_or(fallback);
  if (limit == unlimited) limit = find_number(config, either_way_key).value_or(unlimited);
  if (limit == unlimited) return std::nullopt;
  return limit - std::min(margin, limit / 2);
}

/// Whether the broker unpacks each batch and builds it again.
bool is_repacked(const Properties& config) {
  const std::string_view codec = text_of(config, "compression.type");
  return !codec.empty() && codec != "producer";
}

std::size_t room_for(const runtime::Topic& topic, std::size_t largest_upstream) {
  std::size_t bytes = largest_upstream + sink_slack_bytes;
  if (topic.takes_dead_letters) bytes = largest_upstream * dead_letter_growth + dead_letter_slack_bytes;
  if (topic.is_internal()) bytes = std::max(largest_upstream, any_record_bytes) + internal_slack_bytes;
  return std::clamp(bytes, any_record_bytes, request_bytes);
}

}  // namespace

std::size_t max_batch_bytes(const Properties& config) {
  std::int64_t bytes = std::min(find_number(config, "max.message.bytes").value_or(default_batch_bytes),
                                find_number(config, "segment.bytes").value_or(unlimited));
  if (is_repacked(config)) bytes -= bytes / 100;  // what does not compress grows a little
  return std::clamp(static_cast<std::size_t>(bytes), batch_overhead_bytes, request_bytes);
}

runtime::TopicRules rules_of(const Properties& config) {
  runtime::TopicRules rules{.max_record_bytes = max_batch_bytes(config) - batch_overhead_bytes,
                            .needs_key = text_of(config, "cleanup.policy").contains("compact"),
                            .refuses_times_before_1970 = is_repacked(config)};
  if (text_of(config, "message.timestamp.type") == "LogAppendTime") return rules;
  rules.max_millis_ahead =
      time_limit(config, ahead_key, config.empty() ? default_millis_ahead : unlimited, margin_millis_ahead);
  rules.max_millis_behind = time_limit(config, behind_key, unlimited, margin_millis_behind);
  return rules;
}

std::optional<std::int64_t> retention_of(const Properties& config) {
  const std::int64_t millis = find_number(config, "retention.ms").value_or(-1);
  if (millis < 0 || !text_of(config, "cleanup.policy").contains("delete")) return std::nullopt;
  if (text_of(config, "message.timestamp.type") == "LogAppendTime") return std::nullopt;
  return millis;
}

Properties config_for_new(const runtime::Topic& topic, std::span<const Properties> upstream) {
  if (upstream.empty() && !topic.is_internal()) return {};
  Properties config = {{"message.timestamp.type", "CreateTime"}, {"cleanup.policy", "delete"}};
  std::size_t largest = 0;
  std::int64_t retention = 0;
  for (const Properties& source : upstream) {
    largest = std::max(largest, max_batch_bytes(source));
    const std::int64_t kept = find_number(source, "retention.ms").value_or(0);
    const bool never_expires = kept < 0 || (topic.is_table && text_of(source, "cleanup.policy") == "compact");
    retention = std::max(retention, never_expires ? unlimited : kept);
    // Records have aged since the source judged them, and its limits may have changed. The source's
    // configuration also shows which of these names the cluster knows.
    const auto keys = source.contains(ahead_key) ? std::array{ahead_key, behind_key}
                                                 : std::array{either_way_key, either_way_key};
    for (const std::string_view key : keys) {
      if (source.contains(key)) config[std::string(key)] = std::to_string(unlimited);
    }
  }
  const std::size_t bytes = room_for(topic, largest);
  config["max.message.bytes"] = std::to_string(bytes);
  if (topic.is_internal()) {
    config["segment.bytes"] = std::to_string(std::max(internal_segment_bytes, bytes));
    config["retention.ms"] = "-1";
    config["retention.bytes"] = "-1";
  } else if (retention > default_retention_millis) {
    // Retention goes by the records' timestamps, so a shorter one would delete old records as they arrive.
    config["retention.ms"] = std::to_string(retention == unlimited ? -1 : retention);
  }
  return config;
}

std::optional<std::string> required_policy(const runtime::Topic& topic) {
  switch (topic.role) {
    case runtime::Topic::Role::changelog: return "compact";
    case runtime::Topic::Role::repartition: return "delete";
    case runtime::Topic::Role::external: break;
  }
  if (!topic.is_table || topic.takes_dead_letters) return std::nullopt;
  return topic.is_windowed ? "compact,delete" : "compact";
}

bool keeps_enough(runtime::Topic::Role role, const Properties& config) {
  const std::string_view policy = text_of(config, "cleanup.policy");
  return !policy.contains(role == runtime::Topic::Role::changelog ? "delete" : "compact");
}

std::int64_t tombstone_millis(const Properties& config) {
  return find_number(config, "delete.retention.ms").value_or(default_tombstone_millis);
}

}  // namespace weir::kafka
