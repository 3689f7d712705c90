#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "transport/files/compression.hpp"
#include "transport/files/descriptor.hpp"
#include "transport/files/target.hpp"

namespace weir::files {

/// The folders that a run made for its outputs. Those still empty at its end are removed again.
class NewFolders {
 public:
  NewFolders() = default;
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;
  NewFolders(NewFolders&&) = delete;
  NewFolders& operator=(NewFolders&&) = delete;
  ~NewFolders();

  /// Makes the folder and its missing parents. Throws RunError.
  void ensure(const std::filesystem::path& folder);

 private:
  std::vector<std::filesystem::path> made_;
};

/// A file or stream to write to. The calls come in the order below, and each may throw RunError.
/// A file is unchanged until begin() or, if it is staged, until publish().
class OutputFile {
 public:
  struct Mode {
    /// Write beside the target and then take its place.
    bool staged = false;
    /// Without a line there is no file, not even one from an earlier run.
    bool only_if_needed = false;
  };

  /// `folders` must outlive this.
  OutputFile(Target target, Mode mode, NewFolders& folders, StopCheck stop);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  void begin();
  void write(std::string_view bytes);
  void write_line(std::string_view line) {
    if (buffer_.size() + line.size() >= chunk_bytes) return write_long(line);
    buffer_.append(line).push_back('\n');
  }
  /// Lets readers see every line so far.
  void flush();
  void close();
  void publish();

  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] bool is_staged() const { return mode_.staged; }
  /// Whether it can take more: it is not closed, and no write has failed.
  [[nodiscard]] bool is_sound() const { return sound_; }
  /// Whether the target holds what this run wrote.
  [[nodiscard]] bool is_in_place() const {
    return opened_ && !failed_ && (mode_.staged ? published_ : begun_);
  }

 private:
  void open();
  void open_stream();
  void open_staged();
  /// Tries unused names beside the target until `create` does not fail with EEXIST.
  void name_temporary(const std::function<bool(const char*)>& create);
  void remove_stale() const;
  void write_long(std::string_view line);
  void send(std::string_view bytes, Flush flush);
  void write_all(std::string_view bytes) const;

  Target target_;
  Mode mode_;
  NewFolders& folders_;
  StopCheck stop_;
  std::unique_ptr<Compressor> compressor_;
  Descriptor descriptor_;
  std::filesystem::path temporary_;  // removed unless the run gets far enough to keep it
  std::string buffer_;
  std::string compressed_;
  bool opened_ = false;
  bool sound_ = true;
  bool begun_ = false;
  bool failed_ = false;
  bool unflushed_ = false;
  bool published_ = false;
};

}  // namespace weir::files
