#pragma once

#include <sys/stat.h>

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "transport/files/byte_source.hpp"
#include "transport/files/descriptor.hpp"

namespace weir::files {

/// A pipe and what has been read from it, so that it can be read from its start once more.
struct ReadAhead {
  Descriptor pipe;
  std::string bytes;
  bool has_ended = false;
};

/// An open file, pipe or terminal to read from.
class InputFile {
 public:
  /// Does not wait for a FIFO's writer. With `ahead`, that is read instead. Throws RunError.
  InputFile(const std::filesystem::path& path, StopCheck stop, std::shared_ptr<ReadAhead> ahead = nullptr);

  /// For a pipe, before it is read. The result grows as it is.
  std::shared_ptr<ReadAhead> keep_what_is_read();

  /// `act` is called several times a second, by the thread that reads, while it waits for a pipe.
  void when_quiet(std::function<void()> act) { when_quiet_ = std::move(act); }

  /// As the user wrote it.
  [[nodiscard]] const std::string& path() const { return path_; }
  /// For messages.
  [[nodiscard]] std::string name() const { return is_standard_input_ ? "standard input" : path_; }
  [[nodiscard]] bool is_standard_input() const { return is_standard_input_; }
  [[nodiscard]] const struct stat& status() const { return status_; }
  /// Whether it can be read again.
  [[nodiscard]] bool is_regular() const { return S_ISREG(status_.st_mode); }
  /// The bytes to read from a regular file.
  [[nodiscard]] std::uint64_t size() const;

  /// Its raw bytes, which are counted in `progress`. Each call reads a regular file from its start.
  /// The file must outlive the result.
  [[nodiscard]] std::unique_ptr<ByteSource> bytes(std::atomic<std::uint64_t>* progress = nullptr) const;

 private:
  class Reader;

  [[noreturn]] void fail(int code) const;

  std::string path_;
  StopCheck stop_;
  std::function<void()> when_quiet_;
  bool is_standard_input_ = false;
  Descriptor descriptor_;
  struct stat status_{};
  off_t start_ = 0;  // a shell may have read some of standard input already
  std::shared_ptr<ReadAhead> earlier_;
  std::shared_ptr<ReadAhead> kept_;
};

}  // namespace weir::files
