#pragma once

#include <memory>
#include <optional>

#include "transport/kafka/diagnostics.hpp"
#include "transport/kafka/listener.hpp"
#include "transport/kafka/rdkafka.hpp"
#include "transport/kafka/settings.hpp"

namespace weir::kafka {

/// A librdkafka handle. Whatever was made from it must be destroyed before it.
class Client {
 public:
  /// Throws UsageError if librdkafka refuses the properties. `diagnostics` must outlive this, unless the
  /// listener is muted.
  Client(rd_kafka_type_t type, const Properties& properties, Diagnostics& diagnostics);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  Client(Client&&) = delete;
  Client& operator=(Client&&) = delete;
  /// Waits for librdkafka for at most timing::shutdown_step.
  ~Client();

  [[nodiscard]] rd_kafka_t* get() const { return handle_.get(); }
  [[nodiscard]] Listener& listener() { return *listener_; }
  /// After one of these the handle is of no more use.
  [[nodiscard]] std::optional<Failure> fatal_error() const;

 private:
  std::shared_ptr<Listener> listener_;
  Owned<rd_kafka_t> handle_;
};

}  // namespace weir::kafka
