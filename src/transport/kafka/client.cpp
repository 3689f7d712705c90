#include "transport/kafka/client.hpp"

#include <fmt/format.h>
#include <sasl/sasl.h>
#include <syslog.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <system_error>

#include "base/error.hpp"
#include "base/system_files.hpp"
#include "base/text.hpp"
#include "transport/kafka/rights.hpp"

namespace weir::kafka {
namespace {

/// Kerberos is a plugin of Cyrus SASL, which would look for it where it was built.
void find_sasl_plugins() {
  if (std::getenv("SASL_PATH") != nullptr) return;  // NOLINT(concurrency-mt-unsafe): weir sets no variable
  const auto beside = folder_of_library("libsasl2");
  if (!beside) return;
  std::string plugins = *beside / "sasl2";
  std::error_code error;
  if (std::filesystem::is_directory(plugins, error)) sasl_set_path(SASL_PATH_TYPE_PLUGIN, plugins.data());
}

bool has_value(const rd_kafka_conf_t& conf, const char* key, std::string_view value) {
  ErrorText text{};
  std::size_t size = text.size();
  return rd_kafka_conf_get(&conf, key, text.data(), &size) == RD_KAFKA_CONF_OK && text.data() == value;
}

}  // namespace

Client::Client(rd_kafka_type_t type, const Properties& properties, Diagnostics& diagnostics)
    : diagnostics_(&diagnostics) {
  static std::once_flag once;
  std::call_once(once, find_sasl_plugins);

  ErrorText why{};
  const auto refused = [&] {
    return UsageError(
        fmt::format("librdkafka refuses the settings: {}", printable(diagnostics.redact(why.data()))));
  };
  Owned<rd_kafka_conf_t> conf(rd_kafka_conf_new());
  for (const auto& [key, value] : properties) {
    if (rd_kafka_conf_set(conf.get(), key.c_str(), value.c_str(), why.data(), why.size()) !=
        RD_KAFKA_CONF_OK) {
      throw refused();
    }
  }
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), on_log);
  rd_kafka_conf_set_error_cb(conf.get(), on_error);
  if (type == RD_KAFKA_PRODUCER) {
    rd_kafka_conf_set_dr_msg_cb(conf.get(), on_delivery);
  } else {
    rd_kafka_conf_set_rebalance_cb(conf.get(), on_rebalance);
  }
  if (has_value(*conf, "enable.ssl.certificate.verification", "true"))
    rd_kafka_conf_set_ssl_cert_verify_cb(conf.get(), on_certificate);
  // A token is renewed when a queue is served, and nobody polls an idle producer or a blocked consumer.
  const bool uses_tokens = has_value(*conf, "sasl.mechanisms", "OAUTHBEARER");
  if (uses_tokens) rd_kafka_conf_enable_sasl_queue(conf.get(), 1);
  handle_.reset(rd_kafka_new(type, conf.get(), why.data(), why.size()));
  if (!handle_) throw refused();
  [[maybe_unused]] const auto* owned_by_the_handle = conf.release();
  // It fails only where security.protocol has no SASL, and so no token is needed.
  if (uses_tokens) {
    [[maybe_unused]] const auto enabled = check(rd_kafka_sasl_background_callbacks_enable(get()));
  }
}

std::optional<Failure> Client::fatal_error() const {
  ErrorText why{};
  const rd_kafka_resp_err_t code = rd_kafka_fatal_error(get(), why.data(), why.size());
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return std::nullopt;
  return Failure::of(code, why.data());
}

void Client::mute() {
  const std::scoped_lock lock(mutex_);
  diagnostics_ = nullptr;
}

void Client::relay(int level, std::string_view facility, std::string_view message) {
  const std::scoped_lock lock(mutex_);
  if (diagnostics_ == nullptr) return;
  if (facility == "FAIL") {
    diagnostics_->relay(level, facility, with_certificate_flaw(message, certificate_flaw_));
  } else {
    diagnostics_->relay(level, facility, message);
  }
}

void Client::on_log(const rd_kafka_t* handle, int level, const char* facility, const char* message) noexcept {
  auto& client = *static_cast<Client*>(rd_kafka_opaque(handle));
  const std::string_view kind = facility;
  if (kind == "FAIL" || kind == "REQTMOUT") ++client.disruptions_;
  // The records of such a transaction are only said to be purged.
  if (kind == "TXNERR" &&
      std::string_view(message).contains(rd_kafka_err2str(RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED)))
    client.was_denied_a_topic_ = true;
  client.relay(level, kind, message);
}

/// It only learns OpenSSL's verdict, and leaves it as it is.
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is librdkafka's
int Client::on_certificate(rd_kafka_t* /*handle*/, const char* /*broker*/, std::int32_t /*broker_id*/,
                           int* x509_error, int /*depth*/, const char* /*certificate*/, std::size_t /*size*/,
                           char* why, std::size_t /*why_size*/, void* self) noexcept {
  if (*x509_error == 0) return 1;
  static_cast<Client*>(self)->certificate_flaw_ = *x509_error;
  *why = '\0';
  return 0;
}

void Client::on_error(rd_kafka_t* /*handle*/, int code, const char* reason, void* self) noexcept {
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
      static_cast<Client*>(self)->relay(LOG_ERR, "FAIL", reason);
      return;
    default: static_cast<Client*>(self)->relay(LOG_ERR, "ERROR", reason);
  }
}

void Client::on_delivery(rd_kafka_t* /*handle*/, const rd_kafka_message_t* message, void* self) noexcept {
  if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    if (auto* end = static_cast<std::int64_t*>(message->_private)) *end = std::max(*end, message->offset + 1);
    return;
  }
  std::optional<Failure>& noted = static_cast<Client*>(self)->notes_.undelivered;
  if (noted && (noted->is_permanent() || !Failure{.code = message->err}.is_permanent())) return;
  const std::string_view topic = rd_kafka_topic_name(message->rkt);
  noted = on_topic(Failure{message->err, fmt::format("topic {} did not take a record: {}", quote(topic),
                                                     rd_kafka_err2str(message->err))},
                   "Write", topic);
}

void Client::on_rebalance(rd_kafka_t* handle, rd_kafka_resp_err_t event,
                          rd_kafka_topic_partition_list_t* list, void* self) noexcept {
  Rebalance rebalance;
  if (event != RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
    rebalance.kind = rd_kafka_assignment_lost(handle) != 0 ? Rebalance::Kind::lose : Rebalance::Kind::revoke;
  }
  for (const auto& entry : entries(*list)) rebalance.partitions.push_back(partition_of(entry));
  static_cast<Client*>(self)->notes_.rebalance = std::move(rebalance);
}

}  // namespace weir::kafka
