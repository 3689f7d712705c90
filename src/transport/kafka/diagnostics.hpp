#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "transport/kafka/rdkafka.hpp"
#include "transport/kafka/settings.hpp"
#include "transport/kafka/timing.hpp"
#include "transport/kafka/trouble.hpp"

namespace weir::kafka {

/// The log of all clients of a run. Each of them meets an outage many times a second, and this
/// keeps it to a few lines, without secrets. Safe to use from any thread.
class Diagnostics {
 public:
  /// `settings` must outlive this.
  explicit Diagnostics(const Settings& settings) : settings_(settings) {}

  /// Logs unless a line of the same kind was logged in the last timing::repeat_warning.
  void warn(std::string_view kind, std::string_view message);
  /// Deals with a request that failed while doing `action`, such as "read the group's offsets": throws
  /// RunError if it always will, and otherwise says what weir is waiting for.
  void tolerate(std::string_view action, const Failure& failure);
  /// The failure in words, with the right that is missing if it is one to the group.
  [[nodiscard]] std::string explain(const Failure& failure) const;
  /// Takes a line of librdkafka's own log.
  void relay(int level, std::string_view facility, std::string_view message);

  /// Until this is called broken connections are only remembered, for start-up's error message.
  void started();
  /// Why a connection last broke or could not be made; empty if none did.
  [[nodiscard]] std::string connection_trouble() const { return trouble().text; }
  /// The same, with what to do about it.
  [[nodiscard]] Trouble trouble(bool before_any_answer = false) const;
  /// Whether a consumer has lately gone a whole session without an answer from the group's coordinator.
  [[nodiscard]] bool has_session_lapsed() const;
  [[nodiscard]] std::string redact(std::string_view text) const { return settings_.redact(text); }

 private:
  void note_break(int level, std::string message);

  const Settings& settings_;
  mutable std::mutex mutex_;
  bool started_ = false;
  std::string last_break_;  // in librdkafka's words
  Deadline lapse_forgotten_{Millis{0}};
  std::map<std::string, Clock::time_point, std::less<>> quiet_until_;
};

}  // namespace weir::kafka
