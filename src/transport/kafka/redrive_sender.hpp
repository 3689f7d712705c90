#pragma once

#include <memory>
#include <optional>

#include "runtime/output.hpp"
#include "runtime/redelivery.hpp"
#include "transport/kafka/committers.hpp"
#include "transport/kafka/redrive_topic.hpp"

namespace weir::kafka {

/// Writes entries to the redrive topic, which it creates for the first. All senders of a group have one
/// transactional id, so whatever a new one does not find in the topic will never be there.
///
/// It recovers from nothing: a call that fails throws RunError, and the next sender goes on from there.
class RedriveSender {
 public:
  /// Takes the transactional id. Both must outlive this.
  RedriveSender(Connection& connection, RedriveTopic& topic);

  /// False if the entry is too large for the topic.
  [[nodiscard]] bool send(const runtime::Redelivery& again);
  /// Commits the rest, and waits until readers can see it.
  void finish();

 private:
  void commit();

  Connection& connection_;
  RedriveTopic& topic_;
  bool exists_ = false;
  Layout layout_;
  std::optional<RoutedTopics> routed_;
  std::unique_ptr<Committer> committer_;
  runtime::Output batch_;
};

}  // namespace weir::kafka
