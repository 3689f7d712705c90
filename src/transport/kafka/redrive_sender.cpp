#include "transport/kafka/redrive_sender.hpp"

#include <fmt/format.h>

#include "base/limits.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "runtime/topic_rules.hpp"
#include "transport/kafka/topic_config.hpp"

namespace weir::kafka {
namespace {

/// Of one transaction. Entries are gathered first, so that none is open while letters are looked for.
constexpr std::size_t batch_entries = 1000;
constexpr std::size_t batch_bytes = 4 * limits::mib;

NewTopic recipe_for(const std::string& name, const Options& options) {
  constexpr std::size_t largest_entry_bytes = 96 * limits::mib;
  return {
      .name = name,
      .replicas = options.replication_factor,
      .config = Properties{{"cleanup.policy", "delete"}, {"retention.ms", "-1"}, {"retention.bytes", "-1"}},
      .wishes = Properties{{"max.message.bytes", std::to_string(largest_entry_bytes)}}};
}

}  // namespace

RedriveSender::RedriveSender(Connection& connection, RedriveTopic& topic)
    : connection_(connection), topic_(topic) {
  const Admin& admin = connection.admin;
  const std::string& name = topic.partition().topic;
  const std::string action = "look up topic " + quote(name);
  if (!topic.is_possible()) {
    throw UsageError(
        fmt::format("redriven records would go to topic {}, but the script uses it or that is "
                    "not a valid name",
                    quote(name)));
  }
  exists_ = !admin.require(action, admin.partition_counts({name})).empty();
  topic.insist();
  topic.require_usable();

  NewTopic recipe = recipe_for(name, connection.options);
  const Properties config =
      exists_ ? admin.require(action, admin.config_of(name, /*is_written=*/true)) : recipe.wishes;
  if (retention_of(config)) {
    log::warn(
        fmt::format("topic {} does not keep its records for ever, so a letter may be sent again once "
                    "they are gone; set its retention.ms to -1",
                    quote(name)));
  }
  layout_.topics.push_back(
      {.name = name, .partitions = {topic.partition()}, .is_written = true, .recipe = std::move(recipe)});
  layout_.wiring.topics.push_back({.rules = rules_of(config)});
  layout_.batch_limits = {.smallest = max_batch_bytes(config), .largest = max_batch_bytes(config)};
  routed_.emplace(layout_, admin, connection.diagnostics);
  committer_ = make_committer(
      Guarantee::exactly_once,
      {.settings = connection.settings, .layout = layout_, .routed = *routed_, .member = "redrive"},
      /*consumer=*/nullptr, connection.diagnostics);
  for (const Deadline deadline(timing::start_up_step); !committer_->prepare(); admin.pause()) {
    if (deadline.passed()) throw RunError("cannot begin a transaction, so nothing was sent");
  }
}

bool RedriveSender::send(const runtime::Redelivery& again) {
  const std::string key = redrive::entry_key(again);
  runtime::OutputRecord entry{.partition = 0, .key = key, .value = again.record.value};
  if (!runtime::accepts_size(layout_.wiring.topics.front().rules, entry)) return false;
  entry.key = batch_.arena.copy(key);
  if (entry.value) entry.value = batch_.arena.copy(*entry.value);
  batch_.records.push_back(entry);
  if (batch_.records.size() >= batch_entries || batch_.arena.used() >= batch_bytes) commit();
  return true;
}

void RedriveSender::commit() {
  if (batch_.records.empty()) return;
  if (!exists_) {
    const NewTopic& recipe = layout_.topics.front().recipe;
    exists_ =
        connection_.admin.require("create topic " + quote(recipe.name), connection_.admin.create(recipe)) > 0;
  }
  if (!committer_->send(batch_.records) || committer_->commit({}) != Outcome::committed) {
    throw RunError("the sending was cut short, by trouble with Kafka or by another redrive of the group",
                   "run the same command again: it sends nothing twice");
  }
  batch_.clear();
}

void RedriveSender::finish() {
  commit();
  if (!exists_) return;
  const Admin& admin = connection_.admin;
  const Partition& partition = topic_.partition();
  const auto offset_at = [&](Mark mark) {
    return admin
        .require("read the end of topic " + quote(partition.topic), admin.offsets_at(mark, {partition}))
        .at(partition)
        .offset;
  };
  // The brokers write a transaction's marker a moment after they have answered.
  const std::int64_t end = offset_at(Mark::end);
  for (const Deadline deadline(timing::start_up_step);
       offset_at(Mark::stable_end) < end && !deadline.passed();)
    admin.pause();
}

}  // namespace weir::kafka
