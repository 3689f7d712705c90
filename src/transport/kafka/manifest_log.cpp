#include "transport/kafka/manifest_log.hpp"

#include <fmt/format.h>

#include <array>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "transport/kafka/log_reader.hpp"
#include "transport/kafka/rights.hpp"
#include "transport/kafka/topic_config.hpp"

namespace weir::kafka {
namespace {

/// All of it is read at each start, and the segment that is being written is never compacted.
constexpr std::size_t segment_bytes = 4 * limits::mib;

Attempt<void> enqueue(const Client& producer, const std::string& topic, ManifestEntry entry) {
  char* value = entry.value ? entry.value->data() : nullptr;
  const auto fields = std::to_array<rd_kafka_vu_t>({
      {RD_KAFKA_VTYPE_TOPIC, {.cstr = topic.c_str()}},
      {RD_KAFKA_VTYPE_PARTITION, {.i32 = 0}},
      {RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY}},
      {RD_KAFKA_VTYPE_KEY, {.mem = {entry.key.data(), entry.key.size()}}},
      {RD_KAFKA_VTYPE_VALUE, {.mem = {value, entry.value ? entry.value->size() : 0}}},
  });
  return check(rd_kafka_produceva(producer.get(), fields.data(), fields.size()));
}

}  // namespace

bool ManifestLog::look_up(bool is_needed) {
  if (!is_valid_topic_name(topic_)) return false;
  const Admin& admin = connection_.admin;
  Attempt<PartitionCounts> answer = on_topic(admin.partition_counts({topic_}), "Read and Write", topic_);
  if (!answer && !is_needed && answer.error().is_permanent()) return false;
  const PartitionCounts counts = admin.require("look up the group's manifest", std::move(answer));
  exists_ = !counts.empty();
  if (exists_) check_fitness(counts.at(topic_));
  return exists_;
}

void ManifestLog::create() {
  if (exists_) return;
  const Admin& admin = connection_.admin;
  NewTopic recipe{.name = topic_,
                  .replicas = connection_.options.replication_factor,
                  .config = Properties{{"cleanup.policy", "compact"}},
                  .wishes = Properties{{"segment.bytes", std::to_string(segment_bytes)}}};
  check_fitness(admin.require("create topic " + quote(topic_), admin.create(std::move(recipe))));
  exists_ = true;
}

void ManifestLog::check_fitness(int partitions) const {
  const Admin& admin = connection_.admin;
  const Properties config = admin.require("read the configuration of topic " + quote(topic_),
                                          admin.config_of(topic_, /*is_written=*/false));
  if (partitions == 1 && keeps_enough(runtime::Topic::Role::changelog, config)) return;
  throw RunError(fmt::format("topic {} cannot keep track of the group's queries", quote(topic_)),
                 "it needs one partition and cleanup.policy=compact");
}

Manifest ManifestLog::read() const {
  Manifest manifest;
  if (!exists_) return manifest;
  const Admin& admin = connection_.admin;
  const Partition partition{topic_, 0};
  const std::string action = "read topic " + quote(topic_);
  const std::int64_t end =
      admin.require(action, admin.offsets_at(Mark::end, {partition})).at(partition).offset;
  if (end == 0) return manifest;

  LogReader reader(connection_.settings, connection_.diagnostics, connection_.stop);
  admin.require(action, reader.read(partition, end, [&](const Record& record) {
    manifest.take(record.key.value_or(""), record.value);
    return true;
  }));
  if (manifest.flaws().empty()) return manifest;
  const auto& [key, flaw] = *manifest.flaws().begin();
  const bool is_newer = flaw == Manifest::Flaw::newer;
  throw RunError(fmt::format("the record with key {} in topic {} was {}", quote(key), quote(topic_),
                             is_newer ? "written by a newer weir" : "not written by weir"),
                 is_newer ? "upgrade, or use another --group"
                          : "write a tombstone for that key, or use another --group");
}

void ManifestLog::write(const std::vector<ManifestEntry>& entries) const {
  if (entries.empty()) return;
  const Admin& admin = connection_.admin;
  const std::string action = "write to topic " + quote(topic_);
  Client producer(RD_KAFKA_PRODUCER, connection_.settings.for_writer(), connection_.diagnostics);
  for (const ManifestEntry& entry : entries) admin.require(action, enqueue(producer, topic_, entry));
  // A request to stop does not end this wait: the end of a run is recorded after one.
  if (const auto code = rd_kafka_flush(producer.get(), as_int(timing::start_up_step)))
    admin.require(action, Attempt<void>(failed(code)));
  if (const std::optional<Failure>& failure = producer.listener().notes().undelivered)
    admin.require(action, Attempt<void>(std::unexpect, *failure));
}

}  // namespace weir::kafka
