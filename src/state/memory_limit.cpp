#include "state/memory_limit.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <limits>
#include <ranges>
#include <string>
#include <string_view>

#include "base/open_file.hpp"
#include "state/storage.hpp"

namespace weir::state {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// Empty if it cannot be read.
std::string read_start_of(const fs::path& path) {
  const OpenFile file(std::fopen(path.c_str(), "re"));
  if (!file) return {};
  std::string text(std::size_t{16} << 10U, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  return text;
}

std::size_t read_limit(const fs::path& path) {
  const std::string text = read_start_of(path);
  std::size_t limit = 0;
  return std::from_chars(text.data(), text.data() + text.size(), limit).ec == std::errc() ? limit : unlimited;
}

/// A container may have its own group at the top, so that the folders on the way down are missing.
std::size_t least_limit(fs::path folder, const fs::path& group, std::string_view file) {
  std::size_t limit = read_limit(folder / file);
  for (const fs::path& step : group.relative_path()) {
    folder /= step;
    limit = std::min(limit, read_limit(folder / file));
  }
  return limit;
}

/// The process's group for a controller, from lines of "number:controllers:group". Version 2 names no
/// controller.
fs::path group_of(std::string_view lines, std::string_view controller) {
  const std::string wanted = "," + std::string(controller) + ",";
  for (const auto part : std::views::split(lines, '\n')) {
    const std::string_view line(part);
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string_view::npos) continue;
    const std::string controllers = "," + std::string(line.substr(first + 1, second - first - 1)) + ",";
    if (controllers.contains(wanted)) return line.substr(second + 1);
  }
  return {};
}

}  // namespace

std::size_t default_memory_bytes(const fs::path& root, std::size_t physical_bytes) {
  const std::string groups = read_start_of(root / "proc/self/cgroup");
  const fs::path top = root / "sys/fs/cgroup";
  const std::size_t allowed =
      std::min({physical_bytes, least_limit(top, group_of(groups, ""), "memory.max"),
                least_limit(top / "memory", group_of(groups, "memory"), "memory.limit_in_bytes")});
  return std::max(allowed / 4, least_memory_bytes);
}

std::size_t default_memory_bytes() {
  const long pages = std::max(::sysconf(_SC_PHYS_PAGES), 0L);
  return default_memory_bytes(
      "/", static_cast<std::size_t>(pages) * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)));
}

}  // namespace weir::state
