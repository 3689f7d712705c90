#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Lines on standard error, safe to call from any thread. Control characters are escaped.
namespace weir::log {

void info(std::string_view message);
void warn(std::string_view message);
/// Why the process ends. It is never left out.
void error(std::string_view message, std::string_view hint = {});

enum class Format : std::uint8_t { text, json };
/// For the whole process.
void set_format(Format format);
[[nodiscard]] Format format();

struct Entry {
  std::int64_t millis = 0;
  std::string message;
};
/// The last few, oldest first.
[[nodiscard]] std::vector<Entry> recent_warnings();

}  // namespace weir::log
