// What every baseline shares: lines in, results and rejects out, all through large buffers.
#pragma once

#include <simdjson.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace baseline {

/// Large enough to make system calls rare, small enough to stay in the processor's cache.
inline constexpr std::size_t buffer_bytes = 128 * 1024;

class File {
 public:
  File(const char* path, const char* mode) : path_(path), file_(std::fopen(path, mode)) {
    if (!file_) fail();
    std::setvbuf(file_.get(), nullptr, _IONBF, 0);  // callers buffer, so stdio would only copy
  }

  std::size_t read(char* into, std::size_t room) {
    const std::size_t got = std::fread(into, 1, room, file_.get());
    if (std::ferror(file_.get()) != 0) fail();
    return got;
  }

  void write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  [[noreturn]] void fail() const { throw std::system_error(errno, std::generic_category(), path_); }

  const char* path_;
  std::unique_ptr<std::FILE, Close> file_;
};

class Output {
 public:
  explicit Output(const char* path) : file_(path, "wb") { buffer_.reserve(2 * buffer_bytes); }

  template <class... Parts>
  void write_line(const Parts&... parts) {
    (buffer_.append(parts), ...);
    buffer_.push_back('\n');
    if (buffer_.size() >= buffer_bytes) flush();
  }

  void flush() {
    file_.write(buffer_);
    buffer_.clear();
  }

 private:
  File file_;
  std::string buffer_;
};

/// The lines of a file that are not empty. Each has simdjson's padding behind it, so it is parsed where it
/// lies.
///
/// They are parsed one by one because simdjson's document streams cannot go on after a line that is cut
/// short.
class Lines {
 public:
  explicit Lines(const char* path) : file_(path, "rb"), buffer_(buffer_bytes + simdjson::SIMDJSON_PADDING) {}

  /// The line lasts until the next call. False at the end.
  bool next(std::string_view& line) {
    while (true) {
      const std::size_t end = rest_.find('\n');
      if (end != std::string_view::npos) {
        line = rest_.substr(0, end);
        rest_.remove_prefix(end + 1);
        if (end > 0) return true;
      } else if (!fill()) {
        line = std::exchange(rest_, {});
        return !line.empty();
      }
    }
  }

 private:
  bool fill() {
    const std::size_t kept = rest_.size();
    if (kept > 0) std::memmove(buffer_.data(), rest_.data(), kept);
    if (kept + simdjson::SIMDJSON_PADDING == buffer_.size()) buffer_.resize(2 * buffer_.size());
    const std::size_t got = file_.read(&buffer_[kept], buffer_.size() - simdjson::SIMDJSON_PADDING - kept);
    rest_ = {buffer_.data(), kept + got};
    return got > 0;
  }

  File file_;
  std::vector<char> buffer_;
  std::string_view rest_;
};

class Rejects {
 public:
  explicit Rejects(const char* path) : output_(path) {}

  void add(std::string_view line, std::string_view reason) {
    text_.clear();
    text_.escape_and_append_with_quotes(reason);
    text_.append_raw(R"(,"payload":)");
    text_.escape_and_append_with_quotes(line);
    output_.write_line(R"({"error":)", text_.view().value(), "}");
  }

  void flush() { output_.flush(); }

 private:
  Output output_;
  simdjson::builder::string_builder text_;
};

/// The whole of main(), where `job(results, rejects)` reads the files that the first `inputs` arguments name.
template <class Job>
int run_job(int argc, char** argv, int inputs, Job job) try {
  if (argc != 3 + inputs) {
    std::fprintf(stderr, "usage: %s INPUT... RESULTS REJECTS\n", argv[0]);
    return 2;
  }
  Output results(argv[argc - 2]);
  Rejects rejects(argv[argc - 1]);
  job(results, rejects);
  results.flush();
  rejects.flush();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

/// The whole of main(), where one input is read after another. Each has its own `process(line, results)`,
/// which returns null, or why it rejects the line.
template <class... Process>
int run(int argc, char** argv, Process... processes) {
  return run_job(argc, argv, sizeof...(Process), [&](Output& results, Rejects& rejects) {
    const auto read = [&](const char* path, auto& process) {
      Lines input(path);
      for (std::string_view line; input.next(line);) {
        if (const char* reason = process(line, results)) rejects.add(line, reason);
      }
    };
    int next = 1;
    (read(argv[next++], processes), ...);
  });
}

}  // namespace baseline
