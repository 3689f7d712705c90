#include "transport/kafka/cluster.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"

namespace weir::kafka {
namespace {

/// One call of librdkafka's asynchronous admin API.
class AdminCall {
 public:
  explicit AdminCall(rd_kafka_t* handle, Millis timeout = timing::request)
      : queue_(rd_kafka_queue_new(handle)),
        options_(rd_kafka_AdminOptions_new(handle, RD_KAFKA_ADMIN_OP_ANY)) {
    ErrorText why{};
    rd_kafka_AdminOptions_set_request_timeout(options(), as_int(timeout), why.data(), why.size());
    patience_ = timeout + timing::request;
  }

  [[nodiscard]] rd_kafka_AdminOptions_t* options() const { return options_.get(); }
  [[nodiscard]] rd_kafka_queue_t* queue() const { return queue_.get(); }

  [[nodiscard]] Attempt<Owned<rd_kafka_event_t>> result() const {
    Owned<rd_kafka_event_t> event(rd_kafka_queue_poll(queue(), as_int(patience_)));
    if (!event) return failed(RD_KAFKA_RESP_ERR__TIMED_OUT);
    if (const rd_kafka_resp_err_t code = rd_kafka_event_error(event.get())) {
      return failed(code, rd_kafka_event_error_string(event.get()));
    }
    return event;
  }

 private:
  Owned<rd_kafka_queue_t> queue_;
  Owned<rd_kafka_AdminOptions_t> options_;
  Millis patience_{};
};

/// The items of one of librdkafka's functions that return an array and write its length.
template <class Item, class Owner>
std::span<Item> items(Item* (*list)(const Owner*, std::size_t*), const Owner* owner) {
  std::size_t count = 0;
  Item* first = list(owner, &count);
  return {first, count};
}

Attempt<Owned<const rd_kafka_metadata_t>> metadata(rd_kafka_t* handle, bool all_topics,
                                                   rd_kafka_topic_t* topic, Millis timeout) {
  const rd_kafka_metadata_t* answer = nullptr;
  if (const auto code = rd_kafka_metadata(handle, all_topics ? 1 : 0, topic, &answer, as_int(timeout))) {
    return failed(code);
  }
  return Owned<const rd_kafka_metadata_t>(answer);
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
      return std::unexpected(Failure{code, fmt::format("topic {}: {}", quote(name), rd_kafka_err2str(code))});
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
      return failed(code, rd_kafka_ConfigResource_error_string(answer));
    }
    for (const auto* entry : items(rd_kafka_ConfigResource_configs, answer)) {
      if (const char* value = rd_kafka_ConfigEntry_value(entry))
        config[rd_kafka_ConfigEntry_name(entry)] = value;
    }
  }
  return config;
}

Attempt<Partitions> Cluster::unassigned(const std::string& group, Partitions partitions) const {
  std::array groups = {group.c_str()};
  const AdminCall call(client_.get());
  rd_kafka_DescribeConsumerGroups(client_.get(), groups.data(), groups.size(), call.options(), call.queue());
  const auto event = call.result();
  if (!event) return std::unexpected(event.error());

  std::set<Partition> assigned;
  for (const auto* answer : items(rd_kafka_DescribeConsumerGroups_result_groups,
                                  rd_kafka_event_DescribeConsumerGroups_result(event->get()))) {
    if (const rd_kafka_error_t* error = rd_kafka_ConsumerGroupDescription_error(answer)) {
      return std::unexpected(Failure::of(*error));
    }
    if (rd_kafka_ConsumerGroupDescription_state(answer) != RD_KAFKA_CONSUMER_GROUP_STATE_STABLE)
      return Partitions();
    for (std::size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(answer); ++i) {
      const auto* share =
          rd_kafka_MemberDescription_assignment(rd_kafka_ConsumerGroupDescription_member(answer, i));
      const rd_kafka_topic_partition_list_t* list = rd_kafka_MemberAssignment_partitions(share);
      if (list == nullptr) continue;
      for (const auto& entry : entries(*list)) assigned.insert(partition_of(entry));
    }
  }
  std::erase_if(partitions, [&](const Partition& partition) { return assigned.contains(partition); });
  return partitions;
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
      return failed(code, rd_kafka_topic_result_error_string(answer));
    }
  }
  return {};
}

Attempt<Offsets> Cluster::offsets_at(Mark mark, const Partitions& partitions) const {
  if (partitions.empty()) return {};
  const PartitionList list = to_list(partitions);
  for (auto& entry : entries(*list)) {
    entry.offset = mark == Mark::start ? RD_KAFKA_OFFSET_SPEC_EARLIEST : RD_KAFKA_OFFSET_SPEC_LATEST;
  }
  const AdminCall call(client_.get());
  const Owned<rd_kafka_error_t> error(rd_kafka_AdminOptions_set_isolation_level(
      call.options(), mark == Mark::stable_end ? RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED
                                               : RD_KAFKA_ISOLATION_LEVEL_READ_UNCOMMITTED));
  if (error) return std::unexpected(Failure::of(*error));
  rd_kafka_ListOffsets(client_.get(), list.get(), call.options(), call.queue());
  const auto event = call.result();
  if (!event) return std::unexpected(event.error());

  Offsets offsets;
  for (const auto* info :
       items(rd_kafka_ListOffsets_result_infos, rd_kafka_event_ListOffsets_result(event->get()))) {
    const rd_kafka_topic_partition_t& entry = *rd_kafka_ListOffsetsResultInfo_topic_partition(info);
    if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) return std::unexpected(Failure::of(entry));
    if (entry.offset >= 0) offsets[partition_of(entry)].offset = entry.offset;
  }
  if (offsets.size() != partitions.size()) return failed(RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE);
  return offsets;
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
