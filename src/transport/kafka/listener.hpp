#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>

#include "transport/kafka/diagnostics.hpp"
#include "transport/kafka/rdkafka.hpp"

namespace weir::kafka {

/// The group wants this member to take or give up partitions, and waits until it has.
struct Rebalance {
  enum class Kind : std::uint8_t { assign, revoke, lose };
  Kind kind = Kind::assign;
  Partitions partitions;
};

/// The callbacks of one librdkafka handle. They only take notes, so that no work, and no exception, happens
/// inside the library.
///
/// A produced message's opaque, if it has one, is a std::int64_t that its delivery raises to the next offset.
class Listener {
 public:
  /// What the callbacks saw during calls on the polling thread.
  struct Notes {
    std::optional<Rebalance> rebalance;
    /// The first record that was not delivered, or the first that was refused for good.
    std::optional<Failure> undelivered;
  };

  /// `diagnostics` must last until this is muted.
  explicit Listener(Diagnostics& diagnostics) : diagnostics_(&diagnostics) {}

  /// This must outlive the handle that is made of `conf`.
  void listen_to(rd_kafka_conf_t& conf, rd_kafka_type_t type, bool verifies_certificates);

  [[nodiscard]] Notes& notes() { return notes_; }
  /// Grows when a connection breaks or a request times out.
  [[nodiscard]] std::uint64_t disruptions() const { return disruptions_; }
  /// Whether a transaction has failed for want of a right to one of its topics.
  [[nodiscard]] bool was_denied_a_topic() const { return was_denied_a_topic_; }

  /// Logs a line as if it were librdkafka's.
  void relay(int level, std::string_view facility, std::string_view message);
  /// Stops logging.
  void mute();

 private:
  static void on_log(const rd_kafka_t* handle, int level, const char* facility, const char* message) noexcept;
  static int on_certificate(rd_kafka_t* handle, const char* broker, std::int32_t broker_id, int* x509_error,
                            int depth, const char* certificate, std::size_t size, char* why,
                            std::size_t why_size, void* self) noexcept;
  static void on_error(rd_kafka_t* handle, int code, const char* reason, void* self) noexcept;
  static void on_delivery(rd_kafka_t* handle, const rd_kafka_message_t* message, void* self) noexcept;
  static void on_rebalance(rd_kafka_t* handle, rd_kafka_resp_err_t event,
                           rd_kafka_topic_partition_list_t* list, void* self) noexcept;

  std::mutex mutex_;
  Diagnostics* diagnostics_;  // guarded by mutex_; null once muted
  Notes notes_;
  std::atomic<std::uint64_t> disruptions_ = 0;
  std::atomic<bool> was_denied_a_topic_ = false;
  std::atomic<int> certificate_flaw_ = 0;
};

}  // namespace weir::kafka
