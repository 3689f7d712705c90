#include "transport/kafka/diagnostics.hpp"

#include <fmt/format.h>
#include <syslog.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/log_control.hpp"
#include "base/text.hpp"
#include "transport/kafka/rights.hpp"

namespace weir::kafka {
namespace {

/// What weir reports in its own words, and notes about settings meant for another kind of client.
constexpr auto unrelayed = std::to_array<std::string_view>(
    {"CONFWARN", "TERMINATE", "TXNERR", "FATAL", "COMMITFAIL", "GETPID", "ADDPARTS", "SSLCERTVRFY"});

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
  if (is_denial(failure)) throw Denied(fmt::format("cannot {}: {}", action, explain(failure)));
  if (failure.is_permanent()) throw RunError(fmt::format("cannot {}: {}", action, explain(failure)));
  warn(action, fmt::format("waiting to {}: {}", action, failure.text));
}

std::string Diagnostics::explain(const Failure& failure) const {
  return printable(on_group(failure, "Read", settings_.group()).text);
}

void Diagnostics::relay(int level, std::string_view facility, std::string_view message) {
  if (facility == "SESSTMOUT") {
    const std::scoped_lock lock(mutex_);
    lapse_forgotten_ = Deadline(timing::lapse);
  }
  if (level == LOG_DEBUG) {  // asked for with -X debug=...
    log::debug(redact(fmt::format("{}: {}", facility, message)));
  } else if (facility == "FAIL") {
    note_break(level, redact(message));
  } else if (level > LOG_WARNING || std::ranges::contains(unrelayed, facility)) {
    return;
  } else if (facility == "OFFSET") {  // auto.offset.reset skipped records: every such line counts
    log::warn(redact(message));
  } else {
    warn(facility, message);
  }
}

void Diagnostics::note_break(int level, std::string message) {
  const Trouble trouble = diagnose(message, /*before_any_answer=*/false);
  {
    const std::scoped_lock lock(mutex_);
    // Other attempts of the same start may end in a mere hang-up, which says less.
    if (started_ || trouble.is_refusal || !diagnose(last_break_, /*before_any_answer=*/false).is_refusal)
      last_break_ = std::move(message);
    // Brokers close idle connections, which librdkafka reports at a lower level.
    if (!started_ || level > LOG_WARNING) return;
  }
  warn(trouble.is_refusal ? "refusal" : "break", "trouble with a broker, retrying: " + trouble.text);
}

void Diagnostics::started() {
  const std::scoped_lock lock(mutex_);
  started_ = true;
}

Trouble Diagnostics::trouble(bool before_any_answer) const {
  const std::scoped_lock lock(mutex_);
  return diagnose(last_break_, before_any_answer);
}

bool Diagnostics::has_session_lapsed() const {
  const std::scoped_lock lock(mutex_);
  return !lapse_forgotten_.passed();
}

}  // namespace weir::kafka
