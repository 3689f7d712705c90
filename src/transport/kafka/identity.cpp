#include "transport/kafka/identity.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/topic_name.hpp"

namespace weir::kafka {
namespace {

namespace fs = std::filesystem;

/// Kafka allows 249 for a member's name, to which weir adds the inputs' fingerprint and the worker.
constexpr std::size_t max_name_length = 200;
/// A slot is one line: this, the format's version, a space and the name.
constexpr std::string_view slot_mark = "weir-instance ";
constexpr std::string_view slot_version = "1 ";

bool is_name(std::string_view name) {
  return !name.empty() && name.size() <= max_name_length && std::ranges::all_of(name, is_topic_character);
}

std::optional<fs::path> folder_from_environment(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): weir never sets variables
  if (value == nullptr || *value != '/') return std::nullopt;
  return value;
}

fs::path default_folder(std::string_view group) {
  if (const auto state = folder_from_environment("XDG_STATE_HOME"))
    return *state / "weir" / folder_name(group);
  if (const auto home = folder_from_environment("HOME"))
    return *home / ".local/state/weir" / folder_name(group);
  throw RunError("there is no state folder, since neither XDG_STATE_HOME nor HOME is set");
}

RunError unusable(const fs::path& path, int code) {
  return RunError(fmt::format("cannot keep state in {}: {}", printable(path.string()), describe_errno(code)),
                  "give --state-dir a folder that weir may write to");
}

/// Nothing if the slot is new, or a crash tore it.
std::optional<std::string> read_slot(std::FILE* file, const fs::path& path) {
  std::array<char, 512> buffer{};
  if (std::fseek(file, 0, SEEK_SET) != 0) throw unusable(path, errno);
  std::string_view text(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file));
  if (!text.starts_with(slot_mark) || !text.ends_with('\n')) return std::nullopt;
  text.remove_prefix(slot_mark.size());
  if (!text.starts_with(slot_version)) {
    throw RunError(fmt::format("{} was written by a newer weir", printable(path.string())),
                   "upgrade, or use another --state-dir");
  }
  const std::string_view name = trim(text.substr(slot_version.size()));
  return is_name(name) ? std::optional<std::string>(name) : std::nullopt;
}

std::string fill_slot(std::FILE* file, const fs::path& path) {
  std::string name = random_name();
  const std::string line = fmt::format("{}{}{}\n", slot_mark, slot_version, name);
  const int descriptor = fileno(file);
  if (ftruncate(descriptor, 0) != 0) throw unusable(path, errno);
  const ssize_t written = write(descriptor, line.data(), line.size());
  if (written != std::ssize(line)) throw unusable(path, written < 0 ? errno : ENOSPC);
  if (fsync(descriptor) != 0) throw unusable(path, errno);
  return name;
}

}  // namespace

Identity::Identity(const Options& options) {
  if (options.instance_id) {
    name_ = *options.instance_id;
    if (is_name(name_)) return;
    throw UsageError(
        fmt::format("--instance-id {} is not a valid name", quote(name_)),
        fmt::format("use 1 to {} letters, digits, dots, dashes and underscores", max_name_length));
  }
  if (options.state_dir) {
    take_slot(*options.state_dir);
    return;
  }
  try {
    take_slot(default_folder(options.group));
  } catch (const RunError& error) {
    name_ = random_name();
    log::warn(
        fmt::format("{}; going on under a temporary name, so recovery from a crash will be slower. "
                    "Give --state-dir or --instance-id",
                    error.what()));
  }
}

void Identity::take_slot(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw unusable(folder, error.value());
  for (int number = 0;; ++number) {
    const fs::path path = folder / fmt::format("instance-{}", number);
    OpenFile file(std::fopen(path.c_str(), "a+e"));
    if (!file) throw unusable(path, errno);
    if (flock(fileno(file.get()), LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK) continue;
      throw unusable(path, errno);
    }
    const std::optional<std::string> kept = read_slot(file.get(), path);
    name_ = kept ? *kept : fill_slot(file.get(), path);
    slot_ = std::move(file);
    return;
  }
}

std::string random_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

std::string folder_name(std::string_view group) {
  std::string name;
  for (const char c : group) {
    const bool plain = is_topic_character(c) && (c != '.' || !name.empty());
    name += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return name;
}

}  // namespace weir::kafka
