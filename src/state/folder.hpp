#pragma once

#include <filesystem>

#include "base/open_file.hpp"

namespace weir::state {

/// A folder for state, which no other process uses while this lasts.
class Folder {
 public:
  /// Makes the folder if need be, and locks it. Throws RunError if it cannot.
  explicit Folder(std::filesystem::path path);
  /// A new folder under TMPDIR, which is deleted with this.
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// RocksDB has a folder to itself, since it would take a user's 2026.log for its own, and delete it.
  [[nodiscard]] std::filesystem::path database() const { return path_ / "weir.rocksdb"; }

  /// Whether there are tables or write-ahead logs, or something other than a folder in the database's place.
  [[nodiscard]] bool has_data() const;
  void mark_corrupt() const;
  [[nodiscard]] bool is_marked_corrupt() const;
  /// Deletes the database and the mark, and nothing else.
  void discard_state() const;

 private:
  std::filesystem::path path_;
  OpenFile lock_;  // none for a temporary folder
};

}  // namespace weir::state
