#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <utility>

namespace weir::files {

/// Whether to give up waiting. Called from any thread.
using StopCheck = std::function<bool()>;

/// How long a wait for a pipe lasts before the StopCheck is asked again.
inline constexpr int stop_check_millis = 50;

/// Owns a file descriptor, or none.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  /// False, with errno set, if the system reports a write that failed late.
  bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_ = -1;
};

/// Tells files apart, whatever they are called.
struct FileId {
  dev_t device = 0;
  ino_t inode = 0;

  static FileId of(const struct stat& status) { return {.device = status.st_dev, .inode = status.st_ino}; }
  bool operator==(const FileId&) const = default;
};

/// The descriptor that a name such as /dev/stdout or /dev/fd/3 stands for; `dash` for "-".
std::optional<int> inherited_descriptor(const std::filesystem::path& path, int dash);

}  // namespace weir::files
