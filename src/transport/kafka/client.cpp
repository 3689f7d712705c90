#include "transport/kafka/client.hpp"

#include <fmt/format.h>
#include <sasl/sasl.h>
#include <syslog.h>

#include <cstdlib>
#include <filesystem>
#include <future>
#include <mutex>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/system_files.hpp"
#include "base/text.hpp"
#include "transport/kafka/timing.hpp"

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
    : listener_(std::make_shared<Listener>(diagnostics)) {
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
  listener_->listen_to(*conf, type, has_value(*conf, "enable.ssl.certificate.verification", "true"));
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

/// librdkafka waits for its threads, and one of them may wait for ever for a reference that was lost when a
/// broker failed. That must hold up neither a stop nor the worker that replaces the client.
Client::~Client() {
  const std::string name = rd_kafka_name(get());
  std::packaged_task<void()> destroy(
      [handle = std::move(handle_), kept = listener_]() mutable { handle.reset(); });
  const std::future<void> destroyed = destroy.get_future();
  try {
    std::thread destroyer(std::move(destroy));
    if (destroyed.wait_for(timing::shutdown_step) == std::future_status::ready) {
      destroyer.join();
      return;
    }
    destroyer.detach();
  } catch (const std::system_error&) {
    return;  // with no thread to be had, the handle goes with the task
  }
  listener_->relay(LOG_WARNING, "CLOSE",
                   fmt::format("Kafka client {} does not close, and is left behind; nothing is lost", name));
  listener_->mute();
}

std::optional<Failure> Client::fatal_error() const {
  ErrorText why{};
  const rd_kafka_resp_err_t code = rd_kafka_fatal_error(get(), why.data(), why.size());
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return std::nullopt;
  return Failure::of(code, why.data());
}

}  // namespace weir::kafka
