#include "transport/kafka/rights.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace weir::kafka {
namespace {

constexpr std::string_view lead = "access denied: weir needs ";

}  // namespace

bool is_denial(const Failure& failure) {
  switch (failure.code) {
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED: return true;
    default: return false;
  }
}

std::string access_denied(std::string_view rights) { return fmt::format("{}{}", lead, rights); }

// Names are shown whole, as they are needed for the ACL.

Failure on_topic(Failure failure, std::string_view operation, std::string_view topic) {
  if (failure.code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED)
    failure.text = access_denied(fmt::format(R"({} on topic "{}")", operation, printable(topic)));
  return failure;
}

Failure on_group(Failure failure, std::string_view operation, std::string_view group) {
  if (failure.code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED && !failure.text.starts_with(lead))
    failure.text = access_denied(fmt::format(R"({} on group "{}")", operation, printable(group)));
  return failure;
}

Failure on_producer(Failure failure, std::string_view transactional_id) {
  if (failure.code == RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED) {
    failure.text =
        access_denied(fmt::format(R"(Write on transactional id "{}")", printable(transactional_id)));
  } else if (failure.code == RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED) {
    failure.text = access_denied("Write on a topic, or before Kafka 2.8 IdempotentWrite on the cluster");
  }
  return failure;
}

}  // namespace weir::kafka
