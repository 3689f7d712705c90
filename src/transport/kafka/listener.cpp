#include "transport/kafka/listener.hpp"

#include <fmt/format.h>
#include <syslog.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "transport/kafka/rights.hpp"

namespace weir::kafka {

void Listener::listen_to(rd_kafka_conf_t& conf, rd_kafka_type_t type, bool verifies_certificates) {
  rd_kafka_conf_set_opaque(&conf, this);
  rd_kafka_conf_set_log_cb(&conf, on_log);
  rd_kafka_conf_set_error_cb(&conf, on_error);
  if (type == RD_KAFKA_PRODUCER) {
    rd_kafka_conf_set_dr_msg_cb(&conf, on_delivery);
  } else {
    rd_kafka_conf_set_rebalance_cb(&conf, on_rebalance);
  }
  if (verifies_certificates) rd_kafka_conf_set_ssl_cert_verify_cb(&conf, on_certificate);
}

void Listener::mute() {
  const std::scoped_lock lock(mutex_);
  diagnostics_ = nullptr;
}

void Listener::relay(int level, std::string_view facility, std::string_view message) {
  const std::scoped_lock lock(mutex_);
  if (diagnostics_ == nullptr) return;
  if (facility == "FAIL") {
    diagnostics_->relay(level, facility, with_certificate_flaw(message, certificate_flaw_));
  } else {
    diagnostics_->relay(level, facility, message);
  }
}

void Listener::on_log(const rd_kafka_t* handle, int level, const char* facility,
                      const char* message) noexcept {
  auto& self = *static_cast<Listener*>(rd_kafka_opaque(handle));
  const std::string_view kind = facility;
  if (kind == "FAIL" || kind == "REQTMOUT") ++self.disruptions_;
  // The records of such a transaction are only said to be purged.
  if (kind == "TXNERR" &&
      std::string_view(message).contains(rd_kafka_err2str(RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED)))
    self.was_denied_a_topic_ = true;
  self.relay(level, kind, message);
}

/// It only learns OpenSSL's verdict, and leaves it as it is.
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is librdkafka's
int Listener::on_certificate(rd_kafka_t* /*handle*/, const char* /*broker*/, std::int32_t /*broker_id*/,
                             int* x509_error, int /*depth*/, const char* /*certificate*/,
                             std::size_t /*size*/, char* why, std::size_t /*why_size*/, void* self) noexcept {
  if (*x509_error == 0) return 1;
  static_cast<Listener*>(self)->certificate_flaw_ = *x509_error;
  *why = '\0';
  return 0;
}

void Listener::on_error(rd_kafka_t* /*handle*/, int code, const char* reason, void* self) noexcept {
  switch (code) {
    // Those of connections are also in the log, and the owner asks for fatal ones.
    case RD_KAFKA_RESP_ERR__TRANSPORT:
    case RD_KAFKA_RESP_ERR__RESOLVE:
    case RD_KAFKA_RESP_ERR__SSL:
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__TIMED_OUT:
    case RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN:
    case RD_KAFKA_RESP_ERR__FATAL: return;
    case RD_KAFKA_RESP_ERR__AUTHENTICATION:  // a token that could not be had is only told here
      static_cast<Listener*>(self)->relay(LOG_ERR, "FAIL", reason);
      return;
    default: static_cast<Listener*>(self)->relay(LOG_ERR, "ERROR", reason);
  }
}

void Listener::on_delivery(rd_kafka_t* /*handle*/, const rd_kafka_message_t* message, void* self) noexcept {
  if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    if (auto* end = static_cast<std::int64_t*>(message->_private)) *end = std::max(*end, message->offset + 1);
    return;
  }
  std::optional<Failure>& noted = static_cast<Listener*>(self)->notes_.undelivered;
  if (noted && (noted->is_permanent() || !Failure{.code = message->err}.is_permanent())) return;
  const std::string_view topic = rd_kafka_topic_name(message->rkt);
  noted = on_topic(Failure{message->err, fmt::format("topic {} did not take a record: {}", quote(topic),
                                                     rd_kafka_err2str(message->err))},
                   "Write", topic);
}

void Listener::on_rebalance(rd_kafka_t* handle, rd_kafka_resp_err_t event,
                            rd_kafka_topic_partition_list_t* list, void* self) noexcept {
  Rebalance rebalance;
  if (event != RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
    rebalance.kind = rd_kafka_assignment_lost(handle) != 0 ? Rebalance::Kind::lose : Rebalance::Kind::revoke;
  }
  for (const auto& entry : entries(*list)) rebalance.partitions.push_back(partition_of(entry));
  static_cast<Listener*>(self)->notes_.rebalance = std::move(rebalance);
}

}  // namespace weir::kafka
