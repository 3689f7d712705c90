#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/clock.hpp"
#include "runtime/transport.hpp"

namespace weir::memory {

/// A record that owns its bytes.
struct Message {
  std::string topic;
  std::int32_t partition = 0;
  std::int64_t timestamp = 0;
  std::optional<std::string> key;
  std::optional<std::string> value;
  std::vector<std::pair<std::string, std::optional<std::string>>> headers;
  /// If a TOPIC_COLUMN chose the topic, the topic of the sink that wrote it.
  std::string routed_from;

  bool operator==(const Message&) const = default;
};

struct Options {
  std::size_t batch_records = 1024;
  /// By topic, to stand in for a broker's configuration.
  std::map<std::string, runtime::TopicRules> rules;
  runtime::Ending ending = runtime::Ending::leave_open;
  /// For state, in place of the run's own figure.
  std::optional<std::size_t> memory_bytes;
  std::int64_t (*wall_clock)() = wall_clock_millis;
};

/// Runs a pipeline on a list of messages, on the calling thread, and keeps what it writes.
class MemoryTransport final : public runtime::Transport {
 public:
  /// The script's own rows are fed, then the messages of topics that load first, then the others, each in
  /// order. A topic has the partitions that its messages show, and offsets count from 0 in each.
  /// A message on a topic that the script does not read stays unread, as it would on Kafka.
  explicit MemoryTransport(std::vector<Message> input, Options options = {})
      : input_(std::move(input)), options_(std::move(options)) {}

  void run(const runtime::Pipeline& pipeline, runtime::Run& run) override;

  /// Every sink record and dead letter, in the order written.
  [[nodiscard]] const std::vector<Message>& output() const { return output_; }

 private:
  [[nodiscard]] runtime::Wiring wire(const runtime::Pipeline& pipeline, bool fail_on_error) const;
  void deliver(const runtime::Topology& topology, runtime::Output& batch, runtime::Run& run);

  std::vector<Message> input_;
  Options options_;
  std::vector<Message> output_;
};

}  // namespace weir::memory
