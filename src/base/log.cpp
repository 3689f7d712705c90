#include "base/log.hpp"

#include <fmt/format.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <mutex>

#include "base/clock.hpp"
#include "base/log_budget.hpp"
#include "base/log_control.hpp"
#include "base/text.hpp"

namespace weir::log {
namespace {

constexpr std::size_t kept_warnings = 50;
/// No pattern adds more to a line.
constexpr std::size_t frame_bytes = 56;
constexpr std::string_view masked = "[redacted]";

Budget::Time now() { return std::chrono::steady_clock::now(); }

spdlog::logger make_logger(const std::string& pattern) {
  spdlog::logger logger("weir", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger.set_pattern(pattern, spdlog::pattern_time_type::utc);
  logger.set_level(spdlog::level::debug);
  return logger;
}

spdlog::level::level_enum spdlog_level(Level level) {
  switch (level) {
    case Level::debug: return spdlog::level::debug;
    case Level::info: return spdlog::level::info;
    case Level::warning: return spdlog::level::warn;
    default: return spdlog::level::err;
  }
}

/// Takes out the middle, since a cause tends to come last. `text` is UTF-8, and stays so.
std::string shortened(std::string text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  constexpr std::string_view gap = " ... ";
  const auto is_inside = [&](std::size_t at) { return (static_cast<unsigned char>(text[at]) >> 6U) == 2; };
  std::size_t from = (max_bytes - gap.size()) / 2;
  std::size_t to = text.size() - from;
  while (is_inside(from)) --from;
  while (is_inside(to)) ++to;
  text.replace(from, to - from, gap);
  return text;
}

/// `shown` has no control characters.
std::string in_json_quotes(std::string_view shown) {
  std::string out = "\"";
  for (const char c : shown) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out + '"';
}

/// All of it is guarded by `mutex`, except `format` and `warnings`.
class Log {
 public:
  std::mutex mutex;
  std::atomic<Format> format = Format::text;
  std::vector<std::string> secrets;  // longest first, as one may hold another
  /// Not held during a write, so they can be read while standard error is blocked.
  std::mutex warnings_mutex;
  std::deque<Entry> warnings;

  [[nodiscard]] std::string show(std::string_view message, std::size_t max_bytes) const {
    std::string text(message);
    for (const std::string& secret : secrets) mask(text, secret);
    return shortened(printable(text), max_bytes);
  }

  /// Gives the bytes that the line took, or a few more.
  std::size_t write(Level level, std::string_view shown, std::string_view members = {}) {
    if (level == Level::warning) remember(shown);
    if (format == Format::text) {
      (level == Level::error ? bare_ : text_).log(spdlog_level(level), shown);
      return frame_bytes + shown.size();
    }
    const std::string body = fmt::format(R"("message":{}{})", in_json_quotes(shown), members);
    json_.log(spdlog_level(level), body);
    return frame_bytes + body.size();
  }

  void write_within_budget(Level level, std::string_view message) {
    Budget& budget = budget_of(level);
    if (budget.owes_notice(now())) tell_left_out(level);
    if (budget.admits(now())) budget.spend(write(level, show(message, message_bytes)));
  }

  void catch_up(bool at_once) {
    for (const Level level : {Level::info, Level::warning}) {
      if (at_once || budget_of(level).owes_notice(now())) tell_left_out(level);
    }
  }

 private:
  Budget& budget_of(Level level) { return level == Level::warning ? for_warnings_ : for_info_; }

  void tell_left_out(Level level) {
    Budget& budget = budget_of(level);
    const std::uint64_t count = budget.take_left_out();
    if (count == 0) return;
    const std::string lines = count_of(count, level == Level::warning ? "warning" : "info line");
    budget.spend(write(level, fmt::format("left out {}, to keep the log small", lines),
                       fmt::format(R"(,"left_out":{})", count)));
  }

  void remember(std::string_view shown) {
    const std::scoped_lock lock(warnings_mutex);
    if (warnings.size() == kept_warnings) warnings.pop_front();
    warnings.push_back({.millis = wall_clock_millis(), .message = std::string(shown)});
  }

  // On a terminal a line first wipes the progress bar. Elsewhere it is a service's log, and needs a time.
  spdlog::logger text_ =
      make_logger(isatty(STDERR_FILENO) != 0 ? "\r\x1b[K%l: %v" : "%Y-%m-%dT%H:%M:%S.%eZ %l: %v");
  spdlog::logger bare_ = make_logger("%l: %v");
  spdlog::logger json_ = make_logger(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})");
  Budget for_info_{now()};
  Budget for_warnings_{now()};
};

Log& the_log() {
  static Log log;
  return log;
}

template <class Use>
auto with_log(Use use) {
  Log& log = the_log();
  const std::scoped_lock lock(log.mutex);
  return use(log);
}

}  // namespace

void debug(std::string_view message) {
  with_log([&](Log& log) { log.write(Level::debug, log.show(message, message_bytes)); });
}

void info(std::string_view message) {
  with_log([&](Log& log) { log.write_within_budget(Level::info, message); });
}

void warn(std::string_view message) {
  with_log([&](Log& log) { log.write_within_budget(Level::warning, message); });
}

void error(std::string_view message, std::string_view hint) {
  with_log([&](Log& log) {
    log.catch_up(/*at_once=*/true);
    std::string shown = log.show(message, error_bytes);
    std::string members;
    if (!hint.empty() && log.format == Format::text) {
      shown += "\n  hint: " + log.show(hint, message_bytes);
    } else if (!hint.empty()) {
      members = R"(,"hint":)" + in_json_quotes(log.show(hint, message_bytes));
    }
    log.write(Level::error, shown, members);
  });
}

void write_json(Level level, std::string_view message, std::string_view members) {
  with_log([&](Log& log) { log.write(level, log.show(message, error_bytes), members); });
}

std::string json_string(std::string_view text) {
  return with_log([&](const Log& log) { return in_json_quotes(log.show(text, message_bytes)); });
}

void set_format(Format format) { the_log().format = format; }
Format format() { return the_log().format; }

std::vector<Entry> recent_warnings() {
  Log& log = the_log();
  const std::scoped_lock lock(log.warnings_mutex);
  return {log.warnings.begin(), log.warnings.end()};
}

void hide(std::string_view secret) {
  if (secret.size() < least_hidden_bytes) return;
  with_log([&](Log& log) {
    if (std::ranges::contains(log.secrets, secret)) return;
    log.secrets.emplace_back(secret);
    // A message may have been made printable before it comes here.
    if (std::string shown = printable(secret); shown != secret) log.secrets.push_back(std::move(shown));
    std::ranges::sort(log.secrets, std::greater{}, [](const std::string& it) { return it.size(); });
  });
}

void mask(std::string& text, std::string_view secret) {
  if (secret.empty()) return;
  for (std::size_t at = text.find(secret); at != std::string::npos;
       at = text.find(secret, at + masked.size())) {
    text.replace(at, secret.size(), masked);
  }
}

void catch_up() {
  with_log([](Log& log) { log.catch_up(/*at_once=*/false); });
}

void finish() {
  with_log([](Log& log) { log.catch_up(/*at_once=*/true); });
}

}  // namespace weir::log
