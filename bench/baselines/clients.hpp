#pragma once

// The little that the copy loop and the latency probe need around librdkafka. Any error ends them.

#include <librdkafka/rdkafka.h>

#include <array>
#include <chrono>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace baseline {

using Clock = std::chrono::steady_clock;

template <auto destroy>
struct Destroy {
  void operator()(auto* pointer) const { destroy(pointer); }
};

using Client = std::unique_ptr<rd_kafka_t, Destroy<rd_kafka_destroy>>;
using Topic = std::unique_ptr<rd_kafka_topic_t, Destroy<rd_kafka_topic_destroy>>;
using Partitions =
    std::unique_ptr<rd_kafka_topic_partition_list_t, Destroy<rd_kafka_topic_partition_list_destroy>>;

inline void check(rd_kafka_resp_err_t code) {
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) throw std::runtime_error(rd_kafka_err2str(code));
}

inline void check(rd_kafka_error_t* error) {
  const std::unique_ptr<rd_kafka_error_t, Destroy<rd_kafka_error_destroy>> owned(error);
  if (owned) throw std::runtime_error(rd_kafka_error_string(error));
}

/// Takes those of the settings that read `consumer.NAME=VALUE`, or `producer.NAME=VALUE`.
inline Client make_client(rd_kafka_type_t type, std::span<char* const> settings) {
  const std::string_view prefix = type == RD_KAFKA_CONSUMER ? "consumer." : "producer.";
  std::unique_ptr<rd_kafka_conf_t, Destroy<rd_kafka_conf_destroy>> conf(rd_kafka_conf_new());
  std::array<char, 512> why{};
  for (std::string_view setting : settings) {
    if (!setting.starts_with(prefix)) continue;
    setting.remove_prefix(prefix.size());
    const std::size_t equals = setting.find('=');
    const std::string name(setting.substr(0, equals));
    const std::string value(setting.substr(equals + 1));
    if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), why.data(), why.size()) !=
        RD_KAFKA_CONF_OK)
      throw std::runtime_error(why.data());
  }
  Client client(rd_kafka_new(type, conf.get(), why.data(), why.size()));
  if (!client) throw std::runtime_error(why.data());
  [[maybe_unused]] const auto* owned_by_the_client = conf.release();
  return client;
}

/// Takes what a consumer has fetched, a batch at a time.
class Batches {
 public:
  explicit Batches(rd_kafka_t* consumer) {
    rd_kafka_poll_set_consumer(consumer);
    queue_.reset(rd_kafka_queue_get_consumer(consumer));
  }

  /// Waits for the first record only. With a timeout, librdkafka would wait for the whole array to fill.
  void take(int wait_ms, auto use) {
    ssize_t count = rd_kafka_consume_batch_queue(queue_.get(), 0, batch_.data(), batch_.size());
    if (count == 0) count = rd_kafka_consume_batch_queue(queue_.get(), wait_ms, batch_.data(), 1);
    if (count < 0) check(rd_kafka_last_error());
    for (rd_kafka_message_t* message : std::span(batch_).first(static_cast<std::size_t>(count))) {
      const std::unique_ptr<rd_kafka_message_t, Destroy<rd_kafka_message_destroy>> owned(message);
      check(message->err);
      use(*message);
    }
  }

 private:
  std::unique_ptr<rd_kafka_queue_t, Destroy<rd_kafka_queue_destroy>> queue_;
  std::array<rd_kafka_message_t*, 1024> batch_{};
};

}  // namespace baseline
