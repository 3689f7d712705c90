#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include "base/text.hpp"

namespace weir::log {
namespace {

spdlog::logger make_logger() {
  spdlog::logger logger("weir", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  // On a terminal a line first wipes the progress bar. Elsewhere it is a service's log, and needs a time.
  const bool terminal = isatty(STDERR_FILENO) != 0;
  logger.set_pattern(terminal ? "\r\x1b[K%l: %v" : "%Y-%m-%dT%H:%M:%S.%eZ %l: %v",
                     spdlog::pattern_time_type::utc);
  return logger;
}

void write(spdlog::level::level_enum level, std::string_view message) {
  static spdlog::logger logger = make_logger();
  logger.log(level, printable(message));
}

}  // namespace

void info(std::string_view message) { write(spdlog::level::info, message); }
void warn(std::string_view message) { write(spdlog::level::warn, message); }

}  // namespace weir::log
