#include <set>

#include "transport/kafka/admin_call.hpp"
#include "transport/kafka/cluster.hpp"
#include "transport/kafka/rights.hpp"

// Cluster's requests about consumer groups.

namespace weir::kafka {
namespace {

struct Membership {
  bool is_stable = false;
  std::vector<std::string> names;
  std::set<Partition> assigned;
};

bool is_unknown_group(const rd_kafka_error_t* error) {
  return rd_kafka_error_code(error) == RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND;
}

void add_member(const rd_kafka_MemberDescription_t* member, Membership& membership) {
  const char* name = rd_kafka_MemberDescription_group_instance_id(member);
  membership.names.emplace_back(name != nullptr ? name : rd_kafka_MemberDescription_consumer_id(member));
  const rd_kafka_topic_partition_list_t* list =
      rd_kafka_MemberAssignment_partitions(rd_kafka_MemberDescription_assignment(member));
  if (list == nullptr) return;
  for (const auto& entry : entries(*list)) membership.assigned.insert(partition_of(entry));
}

Attempt<Membership> describe_group(rd_kafka_t* handle, const std::string& group) {
  std::array groups = {group.c_str()};
  const AdminCall call(handle);
  rd_kafka_DescribeConsumerGroups(handle, groups.data(), groups.size(), call.options(), call.queue());
  const auto event = call.result();
  if (!event) return std::unexpected(event.error());

  Membership membership;
  for (const auto* answer : items(rd_kafka_DescribeConsumerGroups_result_groups,
                                  rd_kafka_event_DescribeConsumerGroups_result(event->get()))) {
    if (const rd_kafka_error_t* error = rd_kafka_ConsumerGroupDescription_error(answer)) {
      if (is_unknown_group(error)) continue;
      return std::unexpected(Failure::of(*error));
    }
    membership.is_stable =
        rd_kafka_ConsumerGroupDescription_state(answer) == RD_KAFKA_CONSUMER_GROUP_STATE_STABLE;
    for (std::size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(answer); ++i)
      add_member(rd_kafka_ConsumerGroupDescription_member(answer, i), membership);
  }
  return membership;
}

/// The offsets in the answers. A group or a topic that does not exist has none.
Attempt<Offsets> offsets_in(std::span<const rd_kafka_group_result_t*> answers) {
  Offsets offsets;
  for (const rd_kafka_group_result_t* answer : answers) {
    const rd_kafka_error_t* error = rd_kafka_group_result_error(answer);
    if (error != nullptr && !is_unknown_group(error)) return std::unexpected(Failure::of(*error));
    const rd_kafka_topic_partition_list_t* list = rd_kafka_group_result_partitions(answer);
    if (list == nullptr) continue;
    for (const auto& entry : entries(*list)) {
      if (entry.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) continue;
      if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) return std::unexpected(Failure::of(entry));
      if (entry.offset < 0) continue;
      Position& position = offsets[partition_of(entry)];
      position.offset = entry.offset;
      if (entry.metadata != nullptr)
        position.stamp.assign(static_cast<char*>(entry.metadata), entry.metadata_size);
    }
  }
  return offsets;
}

/// librdkafka tells of an unknown group in the answer or in place of it, by the kind of request.
template <class T>
Attempt<T> unless_unknown_group(const Failure& failure) {
  if (failure.code == RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND) return {};
  return std::unexpected(failure);
}

}  // namespace

Attempt<Partitions> Cluster::unassigned(const std::string& group, Partitions partitions) const {
  const Attempt<Membership> membership = describe_group(client_.get(), group);
  if (!membership) return std::unexpected(membership.error());
  if (!membership->is_stable) return Partitions();
  std::erase_if(partitions, [&](const Partition& it) { return membership->assigned.contains(it); });
  return partitions;
}

Attempt<std::vector<std::string>> Cluster::members(const std::string& group) const {
  return describe_group(client_.get(), group).transform([](Membership it) { return std::move(it.names); });
}

Attempt<Offsets> Cluster::offsets_of(const std::string& group) const {
  const Owned<rd_kafka_ListConsumerGroupOffsets_t> request(
      rd_kafka_ListConsumerGroupOffsets_new(group.c_str(), /*partitions=*/nullptr));
  std::array requests = {request.get()};
  const AdminCall call(client_.get());
  rd_kafka_ListConsumerGroupOffsets(client_.get(), requests.data(), requests.size(), call.options(),
                                    call.queue());
  const auto event = call.result();
  if (!event) return unless_unknown_group<Offsets>(event.error());
  return offsets_in(items(rd_kafka_ListConsumerGroupOffsets_result_groups,
                          rd_kafka_event_ListConsumerGroupOffsets_result(event->get())));
}

Attempt<void> Cluster::delete_offsets(const std::string& group, const Partitions& partitions) const {
  if (partitions.empty()) return {};
  const Owned<rd_kafka_DeleteConsumerGroupOffsets_t> request(
      rd_kafka_DeleteConsumerGroupOffsets_new(group.c_str(), to_list(partitions).get()));
  std::array requests = {request.get()};
  const AdminCall call(client_.get());
  rd_kafka_DeleteConsumerGroupOffsets(client_.get(), requests.data(), requests.size(), call.options(),
                                      call.queue());
  const auto event = call.result();
  if (!event) return unless_unknown_group<void>(on_group(event.error(), "Delete", group));
  return offsets_in(items(rd_kafka_DeleteConsumerGroupOffsets_result_groups,
                          rd_kafka_event_DeleteConsumerGroupOffsets_result(event->get())))
      .transform([](const Offsets&) {})
      .transform_error([&](const Failure& failure) { return on_group(failure, "Delete", group); });
}

Attempt<void> Cluster::delete_group(const std::string& group) const {
  const Owned<rd_kafka_DeleteGroup_t> request(rd_kafka_DeleteGroup_new(group.c_str()));
  std::array requests = {request.get()};
  const AdminCall call(client_.get());
  rd_kafka_DeleteGroups(client_.get(), requests.data(), requests.size(), call.options(), call.queue());
  const auto event = call.result();
  if (!event) return unless_unknown_group<void>(on_group(event.error(), "Delete", group));
  return offsets_in(
             items(rd_kafka_DeleteGroups_result_groups, rd_kafka_event_DeleteGroups_result(event->get())))
      .transform([](const Offsets&) {})
      .transform_error([&](const Failure& failure) { return on_group(failure, "Delete", group); });
}

}  // namespace weir::kafka
