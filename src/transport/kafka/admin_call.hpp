#pragma once

#include <cstddef>
#include <span>

#include "transport/kafka/rdkafka.hpp"
#include "transport/kafka/timing.hpp"

namespace weir::kafka {

/// One call of librdkafka's asynchronous admin API.
class AdminCall {
 public:
  explicit AdminCall(rd_kafka_t* handle, Millis timeout = timing::request)
      : queue_(rd_kafka_queue_new(handle)),
        options_(rd_kafka_AdminOptions_new(handle, RD_KAFKA_ADMIN_OP_ANY)) {
    ErrorText why{};
    rd_kafka_AdminOptions_set_request_timeout(options(), as_int(timeout), why.data(), why.size());
    patience_ = timeout + timing::request;
  }

  [[nodiscard]] rd_kafka_AdminOptions_t* options() const { return options_.get(); }
  [[nodiscard]] rd_kafka_queue_t* queue() const { return queue_.get(); }

  [[nodiscard]] Attempt<Owned<rd_kafka_event_t>> result() const {
    Owned<rd_kafka_event_t> event(rd_kafka_queue_poll(queue(), as_int(patience_)));
    if (!event) return failed(RD_KAFKA_RESP_ERR__TIMED_OUT);
    if (const rd_kafka_resp_err_t code = rd_kafka_event_error(event.get())) {
      return failed(code, rd_kafka_event_error_string(event.get()));
    }
    return event;
  }

 private:
  Owned<rd_kafka_queue_t> queue_;
  Owned<rd_kafka_AdminOptions_t> options_;
  Millis patience_{};
};

/// The items of one of librdkafka's functions that return an array and write its length.
template <class Item, class Owner>
std::span<Item> items(Item* (*list)(const Owner*, std::size_t*), const Owner* owner) {
  std::size_t count = 0;
  Item* first = list(owner, &count);
  return {first, count};
}

}  // namespace weir::kafka
