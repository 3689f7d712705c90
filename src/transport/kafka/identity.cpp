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
/// The start of the name of a place for state. A file of that name and this extension is its lock.
constexpr std::string_view place_mark = "state";
constexpr std::string_view lock_extension = ".lock";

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

/// Makes the file and its folder if they are missing. Null if another process has it.
OpenFile lock(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) throw unusable(path.parent_path(), error.value());
  OpenFile file(std::fopen(path.c_str(), "a+e"));
  if (!file) throw unusable(path, errno);
  if (flock(fileno(file.get()), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno != EWOULDBLOCK) throw unusable(path, errno);
  return nullptr;
}

/// Not a reason to go on without the folder, as other errors about a default one are.
class InUse : public RunError {
 public:
  using RunError::RunError;
};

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

Identity::Identity(const Options& options, bool has_state) : name_(options.instance_id.value_or("")) {
  const bool is_named = options.instance_id.has_value();
  if (is_named && !is_name(name_)) {
    throw UsageError(
        fmt::format("--instance-id {} is not a valid name", quote(name_)),
        fmt::format("use 1 to {} letters, digits, dots, dashes and underscores", max_name_length));
  }
  if (is_named && !has_state) return;
  if (options.state_dir) {
    if (has_state) take_store(*options.state_dir / place_mark, options.group);
    if (!is_named) take_slot(*options.state_dir);
    return;
  }
  try {
    const fs::path folder = default_folder(options.group);
    const std::string owner = is_named ? "of-" + name_ : std::to_string(take_slot(folder));
    if (has_state) take_store(folder / fmt::format("{}-{}", place_mark, owner), options.group);
  } catch (const InUse&) {
    throw;
  } catch (const RunError& error) {
    if (name_.empty()) name_ = random_name();
    log::warn(fmt::format("{}; going on {}, so recovery from a crash will be slower. Give --state-dir{}",
                          error.what(), has_state ? "in a temporary folder" : "under a temporary name",
                          has_state ? "" : " or --instance-id"));
  }
}

int Identity::take_slot(const fs::path& folder) {
  for (int number = 0;; ++number) {
    const fs::path path = folder / fmt::format("instance-{}", number);
    OpenFile file = lock(path);
    if (!file) continue;
    const std::optional<std::string> kept = read_slot(file.get(), path);
    name_ = kept ? *kept : fill_slot(file.get(), path);
    slot_ = std::move(file);
    return number;
  }
}

void Identity::take_store(const fs::path& place, std::string_view group) {
  store_lock_ = lock(fs::path(place) += lock_extension);
  if (!store_lock_) {
    throw InUse(fmt::format("the state folder {} is in use by another process", printable(place.string())),
                "stop that process, or give each its own --state-dir and --instance-id, or neither");
  }
  store_ = place / folder_name(group);
}

void visit_free_stores(const Options& options, const std::function<void(const fs::path&)>& visit) {
  const fs::path folder = options.state_dir ? *options.state_dir : default_folder(options.group);
  std::error_code ignored;  // a folder that cannot be listed has nothing that weir could use either
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path& path = entry.path();
    if (!path.filename().string().starts_with(place_mark) || path.extension() != lock_extension) continue;
    const fs::path store = folder / path.stem() / folder_name(options.group);
    if (!fs::is_directory(store, ignored)) continue;
    if (const OpenFile held = lock(path)) visit(store);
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
