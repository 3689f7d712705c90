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
  handle_.reset(rd_kafka_new(type, conf.get(), why.data(), why.size()));
  if (!handle_) throw refused();
  [[maybe_unused]] const auto* owned_by_the_handle = conf.release();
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
  if (diagnostics_ != nullptr) diagnostics_->relay(level, facility, message);
}

void Client::on_log(const rd_kafka_t* handle, int level, const char* facility, const char* message) noexcept {
  auto& client = *static_cast<Client*>(rd_kafka_opaque(handle));
  const std::string_view kind = facility;
  if (kind == "FAIL" || kind == "REQTMOUT") ++client.disruptions_;
  client.relay(level, kind, message);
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
  noted = Failure{message->err,
                  fmt::format("topic {} did not take a record: {}", quote(rd_kafka_topic_name(message->rkt)),
                              rd_kafka_err2str(message->err))};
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
