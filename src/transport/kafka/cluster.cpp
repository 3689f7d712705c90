#include "transport/kafka/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "transport/kafka/admin_call.hpp"
#include "transport/kafka/rights.hpp"

namespace weir::kafka {
namespace {

Attempt<Owned<const rd_kafka_metadata_t>> metadata(rd_kafka_t* handle, bool all_topics,
                                                   rd_kafka_topic_t* topic, Millis timeout) {
  const rd_kafka_metadata_t* answer = nullptr;
  if (const auto code = rd_kafka_metadata(handle, all_topics ? 1 : 0, topic, &answer, as_int(timeout))) {
    return failed(code);
  }
  return Owned<const rd_kafka_metadata_t>(answer);
}

/// `what` is a timestamp or an rd_kafka_OffsetSpec_t.
Attempt<Offsets> list_offsets(rd_kafka_t* handle, const Partitions& partitions, std::int64_t what,
                              rd_kafka_IsolationLevel_t isolation) {
  if (partitions.empty()) return {};
  const PartitionList list = to_list(partitions);
  for (auto& entry : entries(*list)) entry.offset = what;
  const AdminCall call(handle);
  const Owned<rd_kafka_error_t> error(rd_kafka_AdminOptions_set_isolation_level(call.options(), isolation));
  if (error) return std::unexpected(Failure::of(*error));
  rd_kafka_ListOffsets(handle, list.get(), call.options(), call.queue());
  const auto event = call.result();
  if (!event) return std::unexpected(event.error());

  Offsets offsets;
  for (const auto* info :
       items(rd_kafka_ListOffsets_result_infos, rd_kafka_event_ListOffsets_result(event->get()))) {
    const rd_kafka_topic_partition_t& entry = *rd_kafka_ListOffsetsResultInfo_topic_partition(info);
    if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) return std::unexpected(Failure::of(entry));
    if (entry.offset >= 0) offsets[partition_of(entry)].offset = entry.offset;
  }
  return offsets;
}

std::optional<Rights> rights_in(const rd_kafka_TopicDescription_t* topic) {
  if (const rd_kafka_error_t* error = rd_kafka_TopicDescription_error(topic)) {
    return is_denial(Failure::of(*error)) ? std::optional(Rights()) : std::nullopt;
  }
  const auto allowed = items(rd_kafka_TopicDescription_authorized_operations, topic);
  // The topic has just been described, so a list without that is not to be believed.
  if (!std::ranges::contains(allowed, RD_KAFKA_ACL_OPERATION_DESCRIBE)) return std::nullopt;
  return Rights{.read = std::ranges::contains(allowed, RD_KAFKA_ACL_OPERATION_READ),
                .write = std::ranges::contains(allowed, RD_KAFKA_ACL_OPERATION_WRITE)};
}

}  // namespace

Attempt<void> Cluster::ping(Millis timeout) const {
  const auto answer = metadata(client_.get(), /*all_topics=*/false, nullptr, timeout);
  if (!answer) return std::unexpected(answer.error());
  return {};
}

Attempt<std::vector<std::string>> Cluster::topic_names() const {
  const auto answer = metadata(client_.get(), /*all_topics=*/true, nullptr, timing::request);
  if (!answer) return std::unexpected(answer.error());
  std::vector<std::string> names;
  for (const auto& topic : std::span((*answer)->topics, (*answer)->topic_cnt))
    names.emplace_back(topic.topic);
  return names;
}

Attempt<PartitionCounts> Cluster::partition_counts(const std::vector<std::string>& topics) const {
  // The admin API would ask one broker alone, and go on asking it when it is down.
  PartitionCounts counts;
  for (const std::string& name : topics) {
    const auto refused = [&](rd_kafka_resp_err_t code) {
      return std::unexpected(on_topic(
          Failure{code, fmt::format("topic {}: {}", quote(name), rd_kafka_err2str(code))}, "Describe", name));
    };
    const Owned<rd_kafka_topic_t> handle(rd_kafka_topic_new(client_.get(), name.c_str(), nullptr));
    if (!handle) return refused(rd_kafka_last_error());
    const auto answer = metadata(client_.get(), /*all_topics=*/false, handle.get(), timing::request);
    if (!answer) return std::unexpected(answer.error());
    for (const auto& topic : std::span((*answer)->topics, (*answer)->topic_cnt)) {
      if (topic.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) continue;
      if (topic.err != RD_KAFKA_RESP_ERR_NO_ERROR) return refused(topic.err);
      if (topic.partition_cnt > 0) counts[name] = topic.partition_cnt;
    }
  }
  return counts;
}

Attempt<Properties> Cluster::config_of(const std::string& topic) const {
  const Owned<rd_kafka_ConfigResource_t> resource(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
  std::array resources = {resource.get()};
  const AdminCall call(client_.get());
  rd_kafka_DescribeConfigs(client_.get(), resources.data(), resources.size(), call.options(), call.queue());
  const auto event = call.result();
  if (!event) return std::unexpected(event.error());

  Properties config;
  for (const auto* answer : items(rd_kafka_DescribeConfigs_result_resources,
                                  rd_kafka_event_DescribeConfigs_result(event->get()))) {
    if (const rd_kafka_resp_err_t code = rd_kafka_ConfigResource_error(answer)) {
      return std::unexpected(on_topic(Failure::of(code, rd_kafka_ConfigResource_error_string(answer)),
                                      "DescribeConfigs", topic));
    }
    for (const auto* entry : items(rd_kafka_ConfigResource_configs, answer)) {
      if (const char* value = rd_kafka_ConfigEntry_value(entry))
        config[rd_kafka_ConfigEntry_name(entry)] = value;
    }
  }
  return config;
}

Attempt<void> Cluster::create(const NewTopic& topic) const {
  constexpr int brokers_default = -1;
  ErrorText why{};
  const Owned<rd_kafka_NewTopic_t> request(rd_kafka_NewTopic_new(topic.name.c_str(), topic.partitions,
                                                                 topic.replicas.value_or(brokers_default),
                                                                 why.data(), why.size()));
  if (!request) return failed(RD_KAFKA_RESP_ERR__INVALID_ARG, why.data());
  Properties config = topic.config;
  config.insert(topic.wishes.begin(), topic.wishes.end());
  for (const auto& [key, value] : config) {
    rd_kafka_NewTopic_set_config(request.get(), key.c_str(), value.c_str());
  }
  std::array requests = {request.get()};
  const AdminCall call(client_.get());
  rd_kafka_CreateTopics(client_.get(), requests.data(), requests.size(), call.options(), call.queue());
  const auto event = call.result();
  if (!event) return std::unexpected(event.error());

  for (const auto* answer :
       items(rd_kafka_CreateTopics_result_topics, rd_kafka_event_CreateTopics_result(event->get()))) {
    if (const rd_kafka_resp_err_t code = rd_kafka_topic_result_error(answer)) {
      return std::unexpected(
          on_topic(Failure::of(code, rd_kafka_topic_result_error_string(answer)), "Create", topic.name));
    }
  }
  return {};
}

Attempt<std::string> Cluster::id_of(const std::string& topic) const {
  std::array names = {topic.c_str()};
  const Owned<rd_kafka_TopicCollection_t> request(
      rd_kafka_TopicCollection_of_topic_names(names.data(), names.size()));
  const AdminCall call(client_.get());
  rd_kafka_DescribeTopics(client_.get(), request.get(), call.options(), call.queue());
  const auto event = call.result();
  if (!event) return std::unexpected(event.error());

  const auto answers =
      items(rd_kafka_DescribeTopics_result_topics, rd_kafka_event_DescribeTopics_result(event->get()));
  if (answers.empty()) return failed(RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART);
  if (const rd_kafka_error_t* error = rd_kafka_TopicDescription_error(answers.front())) {
    return std::unexpected(Failure::of(*error));
  }
  const rd_kafka_Uuid_t* id = rd_kafka_TopicDescription_topic_id(answers.front());
  const auto high = static_cast<std::uint64_t>(rd_kafka_Uuid_most_significant_bits(id));
  const auto low = static_cast<std::uint64_t>(rd_kafka_Uuid_least_significant_bits(id));
  return high == 0 && low == 0 ? std::string() : fmt::format("{:016x}{:016x}", high, low);
}

Attempt<TopicRights> Cluster::rights_on(const std::vector<std::string>& topics) const {
  if (topics.empty()) return {};
  std::vector<const char*> names;
  names.reserve(topics.size());
  for (const std::string& topic : topics) names.push_back(topic.c_str());
  const Owned<rd_kafka_TopicCollection_t> request(
      rd_kafka_TopicCollection_of_topic_names(names.data(), names.size()));
  const AdminCall call(client_.get());
  const Owned<rd_kafka_error_t> error(
      rd_kafka_AdminOptions_set_include_authorized_operations(call.options(), 1));
  if (error) return std::unexpected(Failure::of(*error));
  rd_kafka_DescribeTopics(client_.get(), request.get(), call.options(), call.queue());
  const auto event = call.result();
  if (!event) return std::unexpected(event.error());

  TopicRights rights;
  for (const auto* answer :
       items(rd_kafka_DescribeTopics_result_topics, rd_kafka_event_DescribeTopics_result(event->get()))) {
    if (const std::optional<Rights> known = rights_in(answer))
      rights[rd_kafka_TopicDescription_name(answer)] = *known;
  }
  return rights;
}

Attempt<void> Cluster::delete_topic(const std::string& topic) const {
  const Owned<rd_kafka_DeleteTopic_t> request(rd_kafka_DeleteTopic_new(topic.c_str()));
  std::array requests = {request.get()};
  const AdminCall call(client_.get());
  rd_kafka_DeleteTopics(client_.get(), requests.data(), requests.size(), call.options(), call.queue());
  const auto event = call.result();
  if (!event) return std::unexpected(event.error());

  for (const auto* answer :
       items(rd_kafka_DeleteTopics_result_topics, rd_kafka_event_DeleteTopics_result(event->get()))) {
    const rd_kafka_resp_err_t code = rd_kafka_topic_result_error(answer);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR || code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) continue;
    return std::unexpected(
        on_topic(Failure::of(code, rd_kafka_topic_result_error_string(answer)), "Delete", topic));
  }
  return {};
}

Attempt<void> Cluster::delete_records(const Offsets& before) const {
  if (before.empty()) return {};
  const Owned<rd_kafka_DeleteRecords_t> request(rd_kafka_DeleteRecords_new(to_list(before).get()));
  std::array requests = {request.get()};
  const AdminCall call(client_.get());
  rd_kafka_DeleteRecords(client_.get(), requests.data(), requests.size(), call.options(), call.queue());
  const auto event = call.result();
  if (!event) return std::unexpected(event.error());
  const rd_kafka_topic_partition_list_t* results =
      rd_kafka_DeleteRecords_result_offsets(rd_kafka_event_DeleteRecords_result(event->get()));
  if (results == nullptr) return {};
  for (const auto& entry : entries(*results)) {
    if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR)
      return std::unexpected(on_topic(Failure::of(entry), "Delete", entry.topic));
  }
  return {};
}

Attempt<Offsets> Cluster::offsets_at(Mark mark, const Partitions& partitions) const {
  Attempt<Offsets> offsets =
      list_offsets(client_.get(), partitions,
                   mark == Mark::start ? RD_KAFKA_OFFSET_SPEC_EARLIEST : RD_KAFKA_OFFSET_SPEC_LATEST,
                   mark == Mark::stable_end ? RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED
                                            : RD_KAFKA_ISOLATION_LEVEL_READ_UNCOMMITTED);
  if (offsets && offsets->size() != partitions.size()) return failed(RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE);
  return offsets;
}

Attempt<Offsets> Cluster::offsets_since(std::int64_t millis, const Partitions& partitions) const {
  return list_offsets(client_.get(), partitions, millis, RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED);
}

Attempt<Offsets> Cluster::committed(const Partitions& partitions) const {
  if (partitions.empty()) return {};
  const PartitionList list = to_list(partitions);
  if (const auto code = rd_kafka_committed(client_.get(), list.get(), as_int(timing::request))) {
    if (code != RD_KAFKA_RESP_ERR__TIMED_OUT) return failed(code);
    return failed(code,
                  "the group's coordinator does not answer, or a transaction that holds offsets is open");
  }
  if (const auto checked = check_entries(*list); !checked) return std::unexpected(checked.error());

  Offsets offsets;
  for (const auto& entry : entries(*list)) {
    if (entry.offset < 0) continue;
    Position& position = offsets[partition_of(entry)];
    position.offset = entry.offset;
    position.leader_epoch = rd_kafka_topic_partition_get_leader_epoch(&entry);
    if (entry.metadata != nullptr)
      position.stamp.assign(static_cast<char*>(entry.metadata), entry.metadata_size);
  }
  return offsets;
}

}  // namespace weir::kafka
