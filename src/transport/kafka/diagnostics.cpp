#include "transport/kafka/diagnostics.hpp"

#include <fmt/format.h>
#include <syslog.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace weir::kafka {
namespace {

/// What weir reports in its own words, and notes about settings meant for another kind of client.
constexpr auto unrelayed = std::to_array<std::string_view>(
    {"CONFWARN", "TERMINATE", "TXNERR", "FATAL", "COMMITFAIL", "GETPID", "ADDPARTS"});

/// "host:9092/bootstrap: Connect failed (after 0ms in state CONNECT)" loses the part in brackets.
std::string_view without_client_state(std::string_view message) {
  return message.substr(0, message.rfind(" (after "));
}

}  // namespace

void Diagnostics::warn(std::string_view kind, std::string_view message) {
  {
    const std::scoped_lock lock(mutex_);
    Clock::time_point& quiet_until = quiet_until_[std::string(kind)];
    const Clock::time_point now = Clock::now();
    if (now < quiet_until) return;
    quiet_until = now + timing::repeat_warning;
  }
  log::warn(redact(message));
}

void Diagnostics::tolerate(std::string_view action, const Failure& failure) {
  if (failure.is_permanent()) throw RunError(fmt::format("cannot {}: {}", action, printable(failure.text)));
  warn(action, fmt::format("waiting to {}: {}", action, failure.text));
}

void Diagnostics::relay(int level, std::string_view facility, std::string_view message) {
  if (facility == "SESSTMOUT") {
    const std::scoped_lock lock(mutex_);
    lapse_forgotten_ = Deadline(timing::lapse);
  }
  if (level == LOG_DEBUG) {  // asked for with -X debug=...
    log::info(redact(fmt::format("{}: {}", facility, message)));
  } else if (facility == "FAIL") {
    const std::string trouble = redact(without_client_state(message));
    std::unique_lock lock(mutex_);
    connection_trouble_ = trouble;
    // Brokers close idle connections, which librdkafka reports at a lower level.
    if (!started_ || level > LOG_WARNING) return;
    lock.unlock();
    warn(facility, fmt::format("trouble with a broker, retrying: {}", trouble));
  } else if (level > LOG_WARNING || std::ranges::contains(unrelayed, facility)) {
    return;
  } else if (facility == "OFFSET") {  // auto.offset.reset skipped records: every such line counts
    log::warn(redact(message));
  } else {
    warn(facility, message);
  }
}

void Diagnostics::started() {
  const std::scoped_lock lock(mutex_);
  started_ = true;
}

std::string Diagnostics::connection_trouble() const {
  const std::scoped_lock lock(mutex_);
  return connection_trouble_;
}

bool Diagnostics::has_session_lapsed() const {
  const std::scoped_lock lock(mutex_);
  return !lapse_forgotten_.passed();
}

std::string connection_hint(std::string_view trouble) {
  if (trouble.contains("Connection refused")) {
    return "nothing listens there: check the port, that the broker is running, and its advertised.listeners";
  }
  if (trouble.contains("Failed to resolve"))
    return "check the host name, and the broker's advertised.listeners";
  if (trouble.contains("SASL") && !trouble.contains("Disconnected")) {
    return "check sasl.mechanism, sasl.username and sasl.password";
  }
  if (trouble.contains("SSL handshake")) return "check that this port speaks TLS, and the ssl.* settings";
  return "check that this is a Kafka broker's port, that no firewall is in the way, and that "
         "security.protocol matches the listener";
}

}  // namespace weir::kafka
