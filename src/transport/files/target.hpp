#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <string>

#include "transport/files/descriptor.hpp"

namespace weir::files {

/// What the name of an output stands for. Finding out changes nothing.
struct Target {
  /// Throws RunError if the name cannot be that of a file.
  static Target locate(const std::filesystem::path& path);

  std::filesystem::path path;  ///< As the user wrote it.
  /// Set for standard output and the like.
  std::optional<int> inherited;
  /// For a regular file, present or to come: its absolute path with every link followed.
  std::filesystem::path resolved;
  /// Set if it exists.
  std::optional<struct stat> status;

  /// For messages.
  [[nodiscard]] std::string name() const;
  /// Whether it is a named regular file or will be one, and not a stream or a device.
  [[nodiscard]] bool is_file() const { return !resolved.empty(); }
  [[nodiscard]] bool is(const struct stat& other) const {
    return status && FileId::of(*status) == FileId::of(other);
  }
  [[nodiscard]] bool is(const Target& other) const {
    return other.status ? is(*other.status) : resolved == other.resolved;
  }

  [[noreturn]] void fail(int code) const;
};

}  // namespace weir::files
