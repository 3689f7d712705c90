#pragma once

#include <string>
#include <vector>

#include "transport/kafka/connection.hpp"
#include "transport/kafka/manifest.hpp"

namespace weir::kafka {

/// The topic that holds a group's Manifest. Every call may throw RunError.
class ManifestLog {
 public:
  /// `connection` must outlive this.
  explicit ManifestLog(Connection& connection)
      : connection_(connection), topic_(manifest_topic(connection.options.group)) {}

  [[nodiscard]] const std::string& topic() const { return topic_; }

  /// Whether the topic exists. Unless it `is_needed`, one that weir may not see counts as missing.
  bool look_up(bool is_needed);
  /// Creates the topic, unless look_up() has found it.
  void create();
  /// Empty while the topic is not known to exist.
  [[nodiscard]] Manifest read() const;
  /// Returns once the brokers have the entries, in this order.
  void write(const std::vector<ManifestEntry>& entries) const;

 private:
  void check_fitness(int partitions) const;

  Connection& connection_;
  std::string topic_;
  bool exists_ = false;
};

}  // namespace weir::kafka
