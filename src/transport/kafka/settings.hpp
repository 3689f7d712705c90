#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "transport/kafka/kafka_transport.hpp"
#include "transport/kafka/timing.hpp"

namespace weir::kafka {

using Properties = std::map<std::string, std::string, std::less<>>;

/// The value of a property, if it is there and is a whole number.
std::optional<std::int64_t> find_number(const Properties& properties, std::string_view key);

/// Where to start on a partition for which the group has no offset.
enum class StartPolicy : std::uint8_t { earliest, latest, refuse };

/// What the written topics accept, in bytes of one record batch.
struct BatchLimits {
  std::size_t smallest = 0;
  std::size_t largest = 0;

  bool operator==(const BatchLimits&) const = default;
};

/// The configuration of each librdkafka client: weir's defaults, then the user's settings, then
/// those on which the guarantee rests.
class Settings {
 public:
  /// Reads and checks the user's settings. Throws UsageError, which never holds a secret.
  /// With `worker_bytes`, each worker's share of the memory budget, the clients' buffers are sized to fit it.
  explicit Settings(const Options& options, std::optional<std::size_t> worker_bytes = {});

  /// What one queue of a worker may take, if there is a budget.
  [[nodiscard]] std::optional<std::size_t> queue_bytes() const { return queue_bytes_; }

  /// For the client that looks at topics and offsets. It never joins the group.
  [[nodiscard]] Properties for_cluster() const;
  /// For a consumer that reads outside any group.
  [[nodiscard]] Properties for_reader() const;
  /// `member` names one worker of one process, across restarts.
  [[nodiscard]] Properties for_consumer(std::string_view member) const;
  [[nodiscard]] Properties for_producer(std::string_view member, BatchLimits batches) const;
  /// For a producer of a few records that may be repeated, outside any transaction.
  [[nodiscard]] Properties for_writer() const;

  [[nodiscard]] const std::string& group() const { return group_; }
  [[nodiscard]] std::string transactional_id(std::string_view member) const;

  /// How long a dead process stays in the group.
  [[nodiscard]] Millis session() const;

  /// The user's settings win over what the script says.
  [[nodiscard]] StartPolicy start_policy(const std::optional<std::string>& from_script = {}) const;
  /// `text` without the user's passwords, keys and tokens.
  [[nodiscard]] std::string redact(std::string_view text) const;

 private:
  /// `origin` says where the line was written.
  void add(std::string_view line, std::string_view origin);
  [[nodiscard]] Properties over(Properties defaults) const;
  [[nodiscard]] Properties fetch_defaults() const;

  std::string brokers_;
  std::string group_;
  Guarantee guarantee_;
  /// What one client's queue may take.
  std::optional<std::size_t> queue_bytes_;
  Properties user_;
  std::vector<std::string> secrets_;
};

}  // namespace weir::kafka
