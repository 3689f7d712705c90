#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "transport/kafka/rdkafka.hpp"

// Brokers say only that an authorization failed. These say which right, on what, weir lacks.

namespace weir::kafka {

/// A run ends for want of an ACL.
class Denied : public RunError {
 public:
  explicit Denied(const std::string& message)
      : RunError(message, "grant that with kafka-acls.sh; docs/security.md lists the ACLs that weir needs") {}
};

[[nodiscard]] bool is_denial(const Failure& failure);

/// `rights` is such as `Read on topic "t"`.
[[nodiscard]] std::string access_denied(std::string_view rights);

// Each gives the failure back, with a better text if it is a denial for that kind of resource.
[[nodiscard]] Failure on_topic(Failure failure, std::string_view operation, std::string_view topic);
/// It leaves alone a text that it has made before.
[[nodiscard]] Failure on_group(Failure failure, std::string_view operation, std::string_view group);
[[nodiscard]] Failure on_producer(Failure failure, std::string_view transactional_id);

template <class T>
[[nodiscard]] Attempt<T> on_topic(Attempt<T> attempt, std::string_view operation, std::string_view topic) {
  if (!attempt) attempt.error() = on_topic(attempt.error(), operation, topic);
  return attempt;
}

}  // namespace weir::kafka
