#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/transport.hpp"
#include "transport/kafka/row_file.hpp"

namespace weir::kafka {

enum class Guarantee : std::uint8_t { exactly_once, at_least_once };

inline constexpr std::size_t config_file_bytes = std::size_t{1024} * 1024;

/// Where a group begins in a partition for which it has no offset.
struct Start {
  enum class At : std::uint8_t { earliest, latest, time };
  At at = At::earliest;
  /// For `time`: the first record with this timestamp or a later one.
  std::int64_t millis = 0;
};

struct Options {
  std::string brokers;
  std::string group;
  Guarantee guarantee = Guarantee::exactly_once;
  /// Return once the group has committed the end offsets seen at start.
  bool until_end = false;
  /// With `until_end`: time then runs to infinity, and the group is finished.
  bool close = false;
  /// It wins over `auto.offset.reset`.
  std::optional<Start> start;
  /// A librdkafka properties file, and `key=value` settings that override it.
  std::optional<std::filesystem::path> config_file;
  /// What to take the file to hold, if the caller has read it: a pipe can be read only once.
  std::optional<std::string> config_text;
  std::vector<std::string> settings;
  /// Names this process across restarts. Without it, one is made up and kept in `state_dir`.
  std::optional<std::string> instance_id;
  std::optional<std::filesystem::path> state_dir;
  /// For the topics that weir creates.
  std::optional<int> replication_factor;
};

/// Runs a pipeline on Kafka.
class KafkaTransport final : public runtime::Transport {
 public:
  /// Each of `files` feeds a different topic that the pipeline reads.
  explicit KafkaTransport(Options options, RowFiles files = {})
      : options_(std::move(options)), files_(std::move(files)) {}

  void run(const runtime::Pipeline& pipeline, runtime::Run& run) override;

 private:
  Options options_;
  RowFiles files_;
};

}  // namespace weir::kafka
